#include "engine/search/plan/plan_trials.hpp"

#include <fmt/core.h>

#include "engine/study/training/layout_space.hpp"
#include "models/base/format.hpp"
#include "models/collectives/process_groups.hpp"
#include "models/training/training_job.hpp"

namespace flopcast::core {
namespace {

// Another size may lose this much less to what screening does not see.
constexpr double correction_margin = 0.995;

// Remembers a refusal as an empty entry. Nothing is kept if `make` is cancelled.
template <class T, class Make>
const T* remembered(std::map<Trials::Key, std::optional<T>>& known, Trials::Key key, std::string& refusal, Make make) {
  if (!known.contains(key)) {
    try {
      known.emplace(key, make());
    } catch (const InputError& error) {
      known.emplace(key, std::nullopt);
      refusal = reason_for(error);
    }
  }
  const std::optional<T>& entry = known.at(key);
  return entry ? &*entry : nullptr;
}

void slow_down(Metrics& metrics, double factor) {
  metrics[Metric::time] *= factor;
  metrics[Metric::pace] *= factor;
}

}  // namespace

Trials::Trials(const PlanSpace& space, int fabric, const Library& library, Context& context)
    : space_(&space),
      document_(edited(space.document, space.fabrics[fabric].settings)),
      library_(&library),
      context_(&context) {}

Resolved Trials::scenario_of(int site, int size) const {
  context_->throw_if_cancelled();
  Resolved resolved = resolve(edited(edited(document_, space_->sites[site]), space_->order_of(size)), *library_);
  const Cluster& cluster = resolved.scenario.cluster;
  if (space_->picks_storage && !cluster.storage.suits(cluster.gpus)) {
    throw InputError("cluster.storage.kind",
                     fmt::format("{} is too slow for {} GPUs.", cluster.storage.kind->name, with_commas(cluster.gpus)));
  }
  return resolved;
}

const Metrics* Trials::price(int site, int size) {
  return remembered(prices_, {site, size}, last_refusal_,
                    [&] { return priced(scenario_of(site, size), *context_).metrics; });
}

// A layout may want its racks part filled, so that no expert group is split. The job then gets what the racks that are
// bought hold of it.
Resolved Trials::within_its_racks(Resolved resolved, const Options& options) const {
  while (space_->in_racks() && space_->job_grows) {
    const Scenario& scenario = resolved.scenario;
    const Cluster& cluster = scenario.cluster;
    TrainingInput job = training_input(scenario);
    if (options.scattered) job.work.training.placement = Placement::random;
    const Layout layout = study_training(job, options, *context_).layout;
    const int filled = racked_domain(cluster, TrainingJob(cluster, *scenario.model, scenario.training, layout).mesh);
    const int room = space_->job_gpus_within(cluster.gpus / cluster.scale_up_domain * filled);
    if (room >= layout.gpus() || room == 0) break;
    resolved = resolve(edited(resolved.document, {{"training.gpus", room}}), *library_);
  }
  return resolved;
}

Candidate Trials::simulated(Resolved resolved, const Options& options) const {
  const SharedDesign design = simulate_design(std::move(resolved), options, *context_);
  return candidate_of(design->scenario.model ? design : with_reference(design, *context_));
}

Candidate Trials::screened(int site, int size) {
  Resolved resolved = scenario_of(site, size);
  if (!resolved.scenario.trains()) return simulated(std::move(resolved), {Depth::figures});
  const Options options{.depth = Depth::figures, .unrouted = true, .scattered = space_->scatters};
  try {
    const TrainingInput job = training_input(resolved.scenario);
    const LayoutSpace divides(job.machine, job.work.model, job.work.training);
  } catch (const InputError&) {
    indivisible_.insert(size);
    throw;
  }
  Candidate candidate = simulated(within_its_racks(std::move(resolved), options), options);
  if (candidate.design->report.training->step.breakdown.of(Activity::input) == Seconds{}) searched_.insert(size);
  candidate.evidence = Evidence::screened;
  slow_down(candidate.metrics, correction_);
  return candidate;
}

const Candidate* Trials::screen(int site, int size) {
  if (space_->job_gpus(size) == 0 || indivisible_.contains(size)) return nullptr;
  return remembered(candidates_, {site, size}, last_refusal_, [&] {
    Candidate candidate = screened(site, size);
    if (on_tried) on_tried(candidate, {site, size});
    return candidate;
  });
}

// Scattered first, since that is what a design usually fails.
void Trials::refine(int site, int size, Evidence evidence, const Goal& goal) {
  Candidate& known = *candidates_.at({site, size});
  if (known.evidence >= evidence) return;
  const Options packed{Depth::figures}, scattered{.depth = Depth::figures, .scattered = true};
  const bool scatters = space_->scatters && evidence == Evidence::full;
  const Resolved resolved = within_its_racks(*known.design, scatters ? scattered : packed);
  const bool was_screened = known.evidence == Evidence::screened;
  const double expected = known.metrics[Metric::time];

  Candidate found = simulated(resolved, scatters ? scattered : packed);
  const Metrics own = found.metrics;
  if (!scatters) {
    found.evidence = evidence;
    if (space_->scatters) found.take_slower(known.metrics);
  } else if (goal.met_by(found)) {
    found = simulated(within_its_racks(resolved, packed), packed);
    found.take_slower(own);
  } else {
    found.evidence = Evidence::scattered;
  }
  if (scatters && size > 1 && own.has(Metric::time)) found.scattered_time = Seconds(own[Metric::time]);
  known = std::move(found);
  if (on_tried) on_tried(known, {site, size});
  if (was_screened && evidence == Evidence::full && own.has(Metric::time) && std::isfinite(expected))
    correct_screening(own[Metric::time] / expected);
}

void Trials::correct_screening(double shortfall) {
  const double correction = std::max(1.0, correction_ * shortfall * correction_margin);
  for (auto& [key, candidate] : candidates_) {
    if (candidate && candidate->evidence == Evidence::screened) slow_down(candidate->metrics, correction / correction_);
  }
  correction_ = correction;
}

std::vector<std::pair<Trials::Key, const Candidate*>> Trials::candidates() const {
  std::vector<std::pair<Key, const Candidate*>> all;
  for (const auto& [key, candidate] : candidates_) {
    if (candidate) all.emplace_back(key, &*candidate);
  }
  return all;
}

}  // namespace flopcast::core
