#include "engine/study/training/layout_search.hpp"

#include <algorithm>
#include <queue>
#include <set>

#include "engine/sim/step/folded_step.hpp"
#include "engine/sim/step/step.hpp"
#include "engine/study/training/layout_bounds.hpp"

namespace flopcast::core {
namespace {

// What is known of a candidate's time. Each is a lower bound on the next, and costs more to work out. Up to `split`, a
// candidate stands for all the layouts that fill in its other fields.
enum class Knowledge { layer_split, pipeline, bubble, split, variant, even_links, routed, simulated };

// Effort is counted in the flow solver's steps, and not in seconds, so that every machine gives the same answer. About
// 1e8 take a second.
struct Effort {
  double bounding = 0, programs = 0, routing = 0, simulating = 0;

  double total() const { return bounding + programs + routing + simulating; }
};
constexpr Effort most_effort{6e7, 4e7, 3e7, 5e7};
constexpr double effort_for_runners_up = 6e6;
constexpr double split_effort = 1e3, variant_effort = 3e2, program_effort = 1e4, chunk_effort = 3e2;
// After this much, near ties are no longer told apart.
constexpr double effort_for_ties = 8e6, near_tie = 0.003;

struct Candidate {
  Seconds time;
  int order;  // breaks ties in favour of the plainer layout
  Knowledge knowledge;
  Layout layout;
  Bytes memory;

  bool operator<(const Candidate& other) const { return time != other.time ? time > other.time : order > other.order; }
};

bool same_degrees(const Layout& a, const Layout& b) {
  return a.tp == b.tp && a.cp == b.cp && a.pp == b.pp && a.ep == b.ep;
}

// Best first: the candidate with the lowest bound is looked at more closely, so a simulated one that no bound is below
// beats all the rest.
class Search {
 public:
  Search(const LayoutSpace& space, Knowledge enough, std::uint64_t seed, Context& context)
      : space_(space), bounds_(space, context), enough_(enough), seed_(seed), context_(context) {
    for (const Layout& layout : space.layer_splits())
      add(bounds_.of_layer_split(layout), Knowledge::layer_split, layout);
  }

  LayoutRanking run(int count) {
    while (count_of(ranking_.best) < count && !(open_.empty() && known_.empty())) {
      context_.throw_if_cancelled();
      const bool settled = !known_.empty() && (open_.empty() || beats_all(known_.top()));
      std::priority_queue<Candidate>& queue = settled ? known_ : open_;
      const Candidate candidate = queue.top();
      queue.pop();
      if (is_ranked(candidate)) continue;
      if (settled) {
        rank(candidate);
      } else if (can_afford(candidate.knowledge)) {
        look_closer(candidate);
      } else if (ranking_.best.empty()) {
        ranking_.unexplored = std::min(candidate.time, ranking_.unexplored.value_or(candidate.time));
      }
    }
    return ranking_;
  }

 private:
  using Meshes = std::set<std::array<int, 6>>;

  bool beats_all(const Candidate& known) const {
    const bool exacting = enough_ == Knowledge::simulated && spent_.total() < effort_for_ties;
    return known.time * (exacting ? 1 : 1 - near_tie) < open_.top().time;
  }

  bool is_ranked(const Candidate& candidate) const {
    return candidate.knowledge != Knowledge::layer_split &&
           std::ranges::any_of(ranking_.best,
                               [&](const RankedLayout& each) { return same_degrees(each.layout, candidate.layout); });
  }

  // The winner is settled before any runner-up, and so is the same however many are asked for.
  void rank(const Candidate& candidate) {
    if (!ranking_.best.empty() && candidate.time < ranking_.best.back().time) return;
    ranking_.best.push_back({candidate.layout, candidate.time, candidate.memory});
    const auto allow = [&](double Effort::* kind) {
      allowed_.*kind = std::min(most_effort.*kind, spent_.*kind + effort_for_runners_up);
    };
    for (const auto kind : {&Effort::bounding, &Effort::programs, &Effort::routing, &Effort::simulating}) allow(kind);
  }

  // Where traffic contends in ways that no bound sees, little can be pruned. Each kind of work then stops in turn, and
  // with it those that feed it.
  bool can_afford(Knowledge known) const {
    if (known_.empty() && ranking_.best.empty() && known >= furthest_) return true;
    if (spent_.simulating >= allowed_.simulating) return false;
    if (known == Knowledge::routed) return true;
    if (spent_.routing >= allowed_.routing) return false;
    if (known == Knowledge::even_links) return true;
    if (spent_.programs >= allowed_.programs) return false;
    return known == Knowledge::variant || spent_.bounding < allowed_.bounding || furthest_ < Knowledge::variant;
  }

  void add(Seconds time, Knowledge knowledge, const Layout& layout, Bytes memory = {}) {
    advance({time, order_++, knowledge, layout, memory}, time, knowledge);
  }

  void advance(Candidate candidate, Seconds time, Knowledge knowledge) {
    candidate.time = knowledge == enough_ ? time : std::max(time, candidate.time);
    candidate.knowledge = knowledge;
    furthest_ = std::max(furthest_, knowledge);
    (knowledge == enough_ ? known_ : open_).push(candidate);
  }

  void look_closer(const Candidate& candidate) {
    switch (candidate.knowledge) {
      case Knowledge::layer_split:
        for (const Layout& layout : space_.pipelines(candidate.layout))
          add(bounds_.of_pipeline(layout), Knowledge::pipeline, layout);
        return;
      case Knowledge::pipeline:
        return add_splits(candidate.layout);
      case Knowledge::bubble:
        spent_.bounding += split_effort;
        if (!space_.accepts(candidate.layout) || !space_.might_fit(candidate.layout)) return;
        return advance(candidate, bounds_.of_split(space_.job(candidate.layout)), Knowledge::split);
      case Knowledge::split:
        return add_variants(candidate.layout);
      case Knowledge::variant:
        return bound(candidate, Fidelity::even, Knowledge::even_links);
      case Knowledge::even_links:
        if (worth_routing_first(candidate.layout)) return bound(candidate, Fidelity::alone, Knowledge::routed);
        [[fallthrough]];
      default:
        simulate(candidate);
    }
  }

  // On a slow fabric, fewer replicas can be quicker. They never need less memory, and nor does a larger micro batch.
  void add_splits(const Layout& pipeline) {
    spent_.bounding += variant_effort;
    if (!space_.might_fit(pipeline)) return;
    if (const auto narrower = space_.narrower(pipeline))
      add(bounds_.of_pipeline(*narrower), Knowledge::pipeline, *narrower);
    for (const Layout& split : space_.batchings(pipeline)) add(bounds_.of_bubble(split), Knowledge::bubble, split);
  }

  void add_variants(const Layout& split) {
    const Bytes capacity = space_.machine.gpu.memory;
    const SplitTraffic traffic = bounds_.traffic_of(space_.job(split));
    std::optional<Layout> fitting;  // with no recomputation
    for (const Layout& layout : space_.variants(split)) {
      // Variants come with ever more recomputation, which only helps one that does not fit without.
      if (fitting) fitting->recompute = layout.recompute;
      if (fitting == layout) continue;
      spent_.bounding += variant_effort;
      const TrainingJob job = space_.job(layout);
      const Bytes memory = memory_needed(job, capacity);
      if (memory > capacity) continue;
      if (layout.recompute == Recompute::none) fitting = layout;
      if (layout.recompute != Recompute::full || space_.training.layout.recompute) {
        add(bounds_.of_variant(job, traffic), Knowledge::variant, layout, memory);
        continue;
      }
      spent_.bounding += 4 * variant_effort;
      const TrainingJob partial = space_.job(space_.least_recomputed(job));
      add(bounds_.of_variant(partial, traffic), Knowledge::variant, partial.layout, memory_needed(partial));
    }
  }

  // Elsewhere routing finds little that even loads have not, or costs far more than the events that it might save.
  bool worth_routing_first(const Layout& layout) const {
    const bool uneven = space_.machine.fabric.routing == Routing::ecmp ||
                        space_.training.placement == Placement::random || !space_.machine.faults.empty();
    return uneven && routing_effort(space_.job(layout)) < most_effort.routing / 8;
  }

  static double effort_to_program(const Layout& layout) {
    return program_effort + chunk_effort * layout.pp * layout.vpp;
  }

  // Layouts with the same degrees share their routes.
  double effort_to_route(const Layout& l, Meshes& known) const {
    return known.insert({l.tp, l.cp, l.pp, l.dp, l.ep, l.etp}).second ? routing_effort(space_.job(l)) : 0;
  }

  void bound(const Candidate& candidate, Fidelity fidelity, Knowledge knowledge) {
    const StepEstimate least = least_step_time(space_.job(candidate.layout), fidelity, seed_, context_);
    if (fidelity == Fidelity::alone) spent_.routing += effort_to_route(candidate.layout, routed_);
    (fidelity == Fidelity::even ? spent_.programs : spent_.routing) +=
        least.effort + effort_to_program(candidate.layout);
    advance(candidate, least.time, knowledge);
  }

  void simulate(const Candidate& candidate) {
    const Layout& l = candidate.layout;
    const StepEstimate estimate = estimate_step(space_.job(l), seed_, context_);
    spent_.simulating += estimate.effort + effort_to_program(l) + effort_to_route(l, folded_);
    advance(candidate, estimate.time, Knowledge::simulated);
  }

  const LayoutSpace& space_;
  LayoutBounds bounds_;
  Knowledge enough_, furthest_ = Knowledge::layer_split;
  std::uint64_t seed_;
  Context& context_;
  std::priority_queue<Candidate> open_, known_;
  Meshes routed_, folded_;
  LayoutRanking ranking_;
  int order_ = 0;
  Effort spent_, allowed_ = most_effort;
};

}  // namespace

LayoutRanking fastest_layouts(const LayoutSpace& space, int count, std::uint64_t seed, Context& context) {
  return Search(space, Knowledge::simulated, seed, context).run(count);
}

LayoutRanking fastest_unrouted(const LayoutSpace& space, Context& context) {
  return Search(space, Knowledge::even_links, 0, context).run(1);
}

RankedLayout leanest_layout(const LayoutSpace& space) {
  std::optional<RankedLayout> leanest;
  space.any_split([&](const Layout& split) {
    for (const Layout& layout : space.variants(split)) {
      const Bytes memory =
          memory_needed(space.job(layout), leanest ? std::optional(leanest->memory_needed) : std::nullopt);
      if (!leanest || memory < leanest->memory_needed) leanest = {layout, {}, memory};
    }
    return false;
  });
  return *leanest;
}

}  // namespace flopcast::core
