#include "engine/study/layout_search.hpp"

#include <algorithm>
#include <queue>

#include "engine/sim/step.hpp"
#include "models/workload/layer_cost.hpp"

namespace flopcast::core {
namespace {

// What is known of a candidate's time. Each is a lower bound on the next, and costs more to work out.
enum class Knowledge { split, kernels, routed, simulated };

struct Candidate {
  Seconds time;
  int order;  // breaks ties in favour of the plainer layout
  Knowledge knowledge;
  Layout layout;
  Bytes memory;

  bool operator<(const Candidate& other) const { return time != other.time ? time > other.time : order > other.order; }
};

// Products and attention alone, spread evenly over the stages: no variant of the split can do less.
Seconds split_bound(const Job& job) {
  const auto arithmetic = [](const LayerCost& cost) { return cost.products() + cost.attention; };
  Seconds model_time;
  for (const Pass pass : {Pass::forward, Pass::backward}) {
    const int moe = job.model.moe_layers(), dense = job.model.layers - moe;
    model_time += arithmetic(head_cost(job, pass));
    if (dense > 0) model_time += dense * arithmetic(layer_cost(job, false, pass));
    if (moe > 0) model_time += moe * arithmetic(layer_cost(job, true, pass));
  }
  return model_time * std::max(1.0, 1.0 * job.micro_batches() / job.layout.pp);
}

// Every kernel, with the time that the pipeline takes to fill and drain.
Seconds kernel_bound(const Job& job) {
  const auto both_ways = [&job](bool moe) {
    const LayerCost forward = layer_cost(job, moe, Pass::forward);
    return forward.total() + recomputed(job, forward).total() + layer_cost(job, moe, Pass::backward).total();
  };
  const Seconds dense = job.model.moe_layers() < job.model.layers ? both_ways(false) : Seconds{};
  const Seconds moe = job.model.moe_layers() > 0 ? both_ways(true) : Seconds{};
  const Seconds head = head_cost(job, Pass::forward).total() + head_cost(job, Pass::backward).total();
  const auto time_of = [&](const Chunk& chunk) {
    return chunk.dense_layers * dense + chunk.moe_layers * moe + (chunk.head ? head : Seconds{});
  };
  Seconds least, lead;
  for (int stage = 0; stage < job.layout.pp; ++stage) {
    Seconds work;
    for (int index = 0; index < job.layout.vpp; ++index) work += time_of(job.chunk(stage, index));
    least = std::max(least, lead + job.micro_batches() * work);
    lead += time_of(job.chunk(stage, 0));
  }
  return least + optimizer_time(job, job.stage_parameters(0));
}

bool same_degrees(const Layout& a, const Layout& b) {
  return a.tp == b.tp && a.cp == b.cp && a.pp == b.pp && a.ep == b.ep;
}

}  // namespace

// Best first: the candidate with the lowest bound is looked at more closely, so one that comes to the top already
// simulated beats all the rest.
std::vector<RankedLayout> fastest_layouts(const LayoutSpace& space, int count, std::uint64_t seed, Context& context) {
  std::priority_queue<Candidate> queue;
  int order = 0;
  for (Layout split : space.splits()) {
    Layout cheapest = split;
    cheapest.sequence_parallel = true;
    queue.push({split_bound(space.job(cheapest)), order++, Knowledge::split, split});
  }
  std::vector<RankedLayout> best;
  while (!queue.empty() && count_of(best) < count) {
    context.throw_if_cancelled();
    Candidate candidate = queue.top();
    queue.pop();
    if (std::ranges::any_of(best,
                            [&](const RankedLayout& known) { return same_degrees(known.layout, candidate.layout); }))
      continue;
    if (candidate.knowledge == Knowledge::simulated) {
      best.push_back({candidate.layout, candidate.time, candidate.memory});
    } else if (candidate.knowledge == Knowledge::split) {
      for (const Layout& layout : space.variants(candidate.layout)) {
        const Job job = space.job(layout);
        if (memory_of_stage(job, 0).needed > space.machine.gpu.memory) continue;
        const Bytes memory = memory_needed(job);
        if (memory <= space.machine.gpu.memory)
          queue.push({kernel_bound(job), order++, Knowledge::kernels, layout, memory});
      }
    } else {
      const Job job = space.job(candidate.layout);
      const bool routed = candidate.knowledge == Knowledge::routed;
      candidate.time = routed ? simulate_step(job, seed, {}, context).time : least_step_time(job, seed, context);
      candidate.knowledge = routed ? Knowledge::simulated : Knowledge::routed;
      queue.push(candidate);
    }
  }
  return best;
}

RankedLayout leanest_layout(const LayoutSpace& space) {
  std::optional<RankedLayout> leanest;
  for (const Layout& split : space.splits()) {
    if (split.micro_batch > space.training.layout.micro_batch.value_or(1)) continue;
    for (const Layout& layout : space.variants(split)) {
      const Job job = space.job(layout);
      if (leanest && memory_of_stage(job, 0).needed >= leanest->memory_needed) continue;
      const Bytes memory = memory_needed(job);
      if (!leanest || memory < leanest->memory_needed) leanest = {layout, {}, memory};
    }
  }
  return *leanest;
}

}  // namespace flopcast::core
