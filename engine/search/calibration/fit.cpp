#include "engine/search/calibration/fit.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/search/calibration/serving_calibration.hpp"
#include "engine/sim/core/parallel.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

// About how far two sources disagree on the same figure, by metric.
constexpr std::array noise = {0.03, 0.03, 0.03, 0.04, 0.03, 0.08, 0.15, 0.05, 0.05, 0.25, 0.05, 0.02, 0.08};
constexpr std::array fit_stages = {FitStage::collectives, FitStage::steps, FitStage::serving};
constexpr double lone_datum_weight = 2;
// With fewer sources than this, the fit is for those very clusters, and their quirks are wanted.
constexpr int many_sources = 10;
// Among many sources, a step, kernel or test this many times its noise away is taken for its own source's quirk.
constexpr double outlier_noises = 3;
constexpr double one_source_spread = 0.5;
constexpr double nudge = 0.02, least_slope = 0.02;
constexpr int most_iterations = 12;
constexpr double least_cost_gain = 0.002;

FitStage stage_of(const Measurement& measurement) {
  if (measurement.data.front().of_serving()) return FitStage::serving;
  return std::holds_alternative<Call>(measurement.data.front().probe) ? FitStage::collectives : FitStage::steps;
}

// Rows that share their software and its faults. A tester of inference servers sets up each engine on each GPU apart.
std::string setup_of(const Measurement& measurement, const Scenario& scenario) {
  if (stage_of(measurement) != FitStage::serving) return measurement.source;
  return measurement.source + scenario.cluster.gpu.architecture.id + scenario.serving->engine.id;
}

double standardised(const Datum& datum, double predicted) {
  return std::log(predicted / datum.measured) / noise[static_cast<std::size_t>(datum.metric)];
}

}  // namespace

struct Fit::Case {
  const Measurement* measurement;
  Resolved resolved;
  std::vector<int> constants;
  std::vector<double> weights;
};

Fit::Fit(const std::vector<Measurement>& measurements, const Library& library, Context& context) : context_(context) {
  std::map<std::pair<std::string, Measured>, int> counts;
  for (const Measurement& measurement : measurements) {
    Case one{&measurement, resolve(measurement.scenario, library)};
    const Catalog& catalog = one.resolved.library->catalog;
    for (const FitStage stage : fit_stages) {
      for (const Constant& constant : constants_of(one.resolved, stage)) {
        one.constants.push_back(static_cast<int>(std::ranges::find(constants_, constant) - constants_.begin()));
        if (one.constants.back() < count_of(constants_)) continue;
        constants_.push_back(constant);
        priors_.push_back(constant.value_in(catalog));
      }
    }
    for (const Datum& datum : measurement.data)
      counts[{setup_of(measurement, one.resolved.scenario), datum.metric}] += measurement.guessed ? 0 : 1;
    cases_.push_back(std::move(one));
  }
  // n rows of one set-up are worth about the root of n.
  for (Case& one : cases_) {
    const std::string setup = setup_of(*one.measurement, one.resolved.scenario);
    for (const Datum& datum : one.measurement->data)
      one.weights.push_back(one.measurement->guessed ? 0
                                                     : lone_datum_weight / std::sqrt(counts[{setup, datum.metric}]));
  }
  values_ = priors_;
  sources_.resize(values_.size());
  std::set<std::string> sources;
  for (const Measurement& measurement : measurements) {
    if (!measurement.guessed) sources.insert(measurement.source);
  }
  source_count_ = count_of(sources);
}

Fit::~Fit() = default;

const Scenario& Fit::scenario(int measurement) const { return cases_[measurement].resolved.scenario; }

bool Fit::rests_on_one_source(int constant) const {
  return source_count_ >= many_sources && sources_[constant].size() == 1;
}

void Fit::start_from(const Catalog& catalog) {
  for (std::size_t i = 0; i < constants_.size(); ++i) values_[i] = constants_[i].value_in(catalog);
}

std::vector<double> Fit::predict_case(const Case& one, const std::vector<double>& values, bool for_slopes) const {
  Resolved resolved = one.resolved;
  if (for_slopes && stage_of(*one.measurement) == FitStage::steps) {
    resolved.scenario.training.draws = 1;
    resolved.scenario.cluster.fabric.routing = Routing::adaptive;
  }
  for (const int i : one.constants) constants_[i].set_in(resolved, values[i]);
  if (for_slopes && stage_of(*one.measurement) == FitStage::serving)
    return predict_serving(resolved, one.measurement->data, true, context_);
  return predict(resolved, one.measurement->data, context_);
}

Predictions Fit::predictions() const {
  Predictions result(cases_.size());
  for_each_index(count_of(cases_), [&](int i) { result[i] = predict_case(cases_[i], values_); });
  return result;
}

// A step's slopes hardly depend on hashing, which is most of what it costs to simulate, so they are taken without.
void Fit::add_slopes(const Case& one, FitStage stage, const std::vector<double>& values,
                     std::vector<Residual>& residuals) const {
  const std::vector<Datum>& data = one.measurement->data;
  const std::vector<double> here = predict_case(one, values, true);
  for (const int i : one.constants) {
    if (constants_[i].what->stage != stage) continue;
    const double step = values[i] * std::exp(nudge) > constants_[i].what->max ? -nudge : nudge;
    std::vector<double> nudged = values;
    nudged[i] *= std::exp(step);
    const std::vector<double> moved = predict_case(one, nudged, true);
    for (std::size_t d = 0; d < data.size(); ++d) {
      const double slope = (standardised(data[d], moved[d]) - standardised(data[d], here[d])) / step;
      if (std::abs(slope) > least_slope) residuals[d].slopes.emplace_back(i, slope);
    }
  }
}

// In the order of the stage's measurements and their data.
std::vector<Residual> Fit::residuals(FitStage stage, const std::vector<double>& values, bool with_slopes) {
  std::vector<std::vector<Residual>> by_case(cases_.size());
  for_each_index(count_of(cases_), [&](int index) {
    const Case& one = cases_[index];
    if (stage_of(*one.measurement) != stage) return;
    const std::vector<Datum>& data = one.measurement->data;
    std::vector<Residual>& own = by_case[index];
    if (one.measurement->guessed) return own.resize(data.size(), {.weight = 0});
    const std::vector<double> predicted = predict_case(one, values);
    for (std::size_t d = 0; d < data.size(); ++d) own.push_back({standardised(data[d], predicted[d]), one.weights[d]});
    if (stage != FitStage::collectives && source_count_ >= many_sources) {
      for (Residual& residual : own) residual.outlier = outlier_noises;
    }
    if (with_slopes) add_slopes(one, stage, values, own);
  });
  std::vector<Residual> all;
  for (const std::vector<Residual>& own : by_case) all.insert(all.end(), own.begin(), own.end());
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    for (const Residual& residual : by_case[index]) {
      for (const auto& [i, slope] : residual.slopes) sources_[i].insert(cases_[index].measurement->source);
    }
  }
  return all;
}

// The other stage's constants are held where they are.
std::vector<Unknown> Fit::unknowns(FitStage stage) const {
  std::vector<Unknown> result;
  for (std::size_t i = 0; i < constants_.size(); ++i) {
    const Adjustable& what = *constants_[i].what;
    result.push_back({what.stage == stage ? priors_[i] : values_[i], what.min, what.max,
                      what.spread * (rests_on_one_source(static_cast<int>(i)) ? one_source_spread : 1)});
  }
  return result;
}

void Fit::solve_stage(FitStage stage) {
  double damping = 4;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    context_.progress(std::array{"Fitting collectives", "Fitting steps", "Fitting serving"}[index_of(stage)],
                      1.0 * iteration / most_iterations);
    const std::vector<Residual> here = residuals(stage, values_, true);
    const std::vector<Unknown> free = unknowns(stage);
    const double cost = fit_cost(free, values_, here);
    double new_cost = cost;
    for (int attempt = 0; attempt < 5 && new_cost >= cost; ++attempt) {
      const std::vector<double> trial = solve_linearised(free, values_, here, damping);
      new_cost = fit_cost(free, trial, residuals(stage, trial, false));
      if (new_cost < cost) values_ = trial;
      damping = new_cost < cost ? damping / 3 : 4 * damping + 1;
    }
    if (new_cost >= cost * (1 - least_cost_gain)) return;
  }
}

void Fit::solve() {
  for (const FitStage stage : fit_stages) solve_stage(stage);
}

Predictions Fit::held_out() {
  Predictions result(cases_.size());
  for (const FitStage stage : fit_stages) {
    context_.progress("Leaving each source out", std::array{0.0, 0.2, 0.8}[index_of(stage)]);
    const std::vector<Residual> all = residuals(stage, values_, true);
    std::vector<const std::string*> source_of;
    for (const Case& one : cases_) {
      if (stage_of(*one.measurement) == stage)
        source_of.insert(source_of.end(), one.weights.size(), &one.measurement->source);
    }
    std::map<std::string, std::vector<double>> refitted;
    for (const std::string* source : source_of) {
      if (refitted.contains(*source)) continue;
      std::vector<Residual> others = all;
      for (std::size_t i = 0; i < all.size(); ++i) others[i].weight *= *source_of[i] == *source ? 0 : 1;
      refitted[*source] = solve_linearised(unknowns(stage), values_, others, 0);
    }
    for_each_index(count_of(cases_), [&](int i) {
      if (stage_of(*cases_[i].measurement) == stage)
        result[i] = predict_case(cases_[i], refitted.at(cases_[i].measurement->source));
    });
  }
  return result;
}

}  // namespace flopcast::core
