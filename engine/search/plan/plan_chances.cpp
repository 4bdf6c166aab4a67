#include "engine/search/plan/plan_chances.hpp"

#include <tuple>

#include "engine/study/run/run_detail.hpp"

namespace flopcast::core {
namespace {

// What each draw multiplies the candidate's time and pace by.
std::vector<double> slowness_drawn(const Candidate& candidate, std::uint64_t seed) {
  const Design& design = *candidate.design;
  const Report& report = design.report;
  if (design.reference) return error_factors(design.reference->errors, seed);
  if (!design.finishes()) return error_factors(report.serving ? report.serving->errors : Errors(), seed);
  std::vector<double> factors;
  for (const Seconds time : report.run->detail->times) factors.push_back(time / report.run->p50);
  return factors;
}

std::vector<Metrics> metrics_drawn(const Candidate& candidate, std::uint64_t seed) {
  const Report& report = candidate.design->report;
  const std::vector<double> slowness = slowness_drawn(candidate, seed);
  const std::vector<double> prices = error_factors(price_errors(report.bill(), report.cost.estimated_share), seed);
  // A candidate's own time is at the plan's confidence.
  const double median = candidate.design->finishes() ? report.run->p50 / report.run->planned : 1;
  std::vector<Metrics> draws(error_draw_count, candidate.metrics);
  for (int draw = 0; draw < error_draw_count; ++draw) {
    draws[draw][Metric::time] *= median * slowness[draw];
    draws[draw][Metric::pace] *= slowness[draw];
    draws[draw][Metric::cost] *= prices[draw];
  }
  return draws;
}

}  // namespace

std::vector<double> chances_best(const std::vector<Candidate>& designs, const Goal& goal) {
  std::vector<std::vector<Metrics>> drawn;
  drawn.reserve(designs.size());
  for (const Candidate& each : designs) drawn.push_back(metrics_drawn(each, designs.front().design->scenario.seed));
  std::vector<double> chances(designs.size());
  for (int draw = 0; draw < error_draw_count; ++draw) {
    const auto standing = [&](const std::vector<Metrics>& of_design) {
      const Metrics& metrics = of_design[draw];
      const bool late = metrics[Metric::time] > goal.most[Metric::time];
      return std::tuple(late, metrics[late ? Metric::time : goal.least], metrics[Metric::cost]);
    };
    chances[std::ranges::min_element(drawn, {}, standing) - drawn.begin()] += 1.0 / error_draw_count;
  }
  return chances;
}

}  // namespace flopcast::core
