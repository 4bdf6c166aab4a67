#include "engine/search/plan/plan_trials.hpp"

namespace flopcast::core {
namespace {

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

}  // namespace

Trials::Trials(const PlanSpace& space, int fabric, const Library& library, Context& context)
    : space_(&space),
      document_(edited(space.document, space.fabrics[fabric])),
      library_(&library),
      context_(&context) {}

Scenario Trials::scenario_of(int site, int nodes) const {
  context_->throw_if_cancelled();
  Document document = edited(document_, space_->sites[site]);
  document.set("cluster.gpus", nodes * space_->gpus_per_node);
  return resolve(document, *library_);
}

const Metrics* Trials::price(int site, int nodes) {
  return remembered(prices_, {site, nodes}, last_refusal_,
                    [&] { return priced(scenario_of(site, nodes), *context_).metrics; });
}

TrainingResult Trials::training_of(const Scenario& scenario) {
  const int nodes = scenario.cluster.nodes();
  const Seconds input = input_time_per_step(scenario);
  if (const auto known = steps_.find(nodes); known != steps_.end() && input < known->second->step.time) {
    return *known->second;
  }
  try {
    TrainingResult training = study_training(scenario.cluster, *scenario.model, scenario.training, scenario.seed, input,
                                             {Depth::figures}, *context_);
    if (training.step.breakdown.of(Activity::input) == Seconds{}) steps_.emplace(nodes, training);
    return training;
  } catch (const InputError&) {
    steps_.emplace(nodes, std::nullopt);
    throw;
  }
}

const Candidate* Trials::simulate(int site, int nodes) {
  if (!space_->may_divide(nodes)) return nullptr;
  if (const auto known = steps_.find(nodes); known != steps_.end() && !known->second) return nullptr;
  return remembered(candidates_, {site, nodes}, last_refusal_, [&] {
    auto design = std::make_shared<Design>(Design{scenario_of(site, nodes)});
    const Scenario& scenario = design->scenario;
    design->report = simulate_after(scenario, scenario.model ? std::optional(training_of(scenario)) : std::nullopt,
                                    {Depth::figures}, *context_);
    return candidate_of(std::move(design));
  });
}

std::vector<int> Trials::sizes_searched() const {
  std::vector<int> sizes;
  for (const auto& [nodes, step] : steps_) {
    if (step) sizes.push_back(nodes);
  }
  return sizes;
}

std::vector<std::pair<Trials::Key, const Candidate*>> Trials::candidates() const {
  std::vector<std::pair<Key, const Candidate*>> all;
  for (const auto& [key, candidate] : candidates_) {
    if (candidate) all.emplace_back(key, &*candidate);
  }
  return all;
}

}  // namespace flopcast::core
