#include "engine/study/check/as_tested.hpp"

#include <algorithm>

#include "engine/study/check/nccl_settings.hpp"

namespace flopcast::core {
namespace {

// Of the counts that the rows allow, the nearest to the cluster's own, in whole nodes if it can be.
int likely_ranks(const Cluster& cluster, const MeasuredSweep& sweep) {
  const int nearest = std::clamp(std::max(cluster.gpus, 2), sweep.fewest_ranks, sweep.most_ranks);
  const int below = nearest / cluster.gpus_per_node * cluster.gpus_per_node, above = below + cluster.gpus_per_node;
  if (nearest == cluster.gpus) return nearest;
  return below >= std::max(sweep.fewest_ranks, 2) ? below : above <= sweep.most_ranks ? above : nearest;
}

}  // namespace

Document as_tested(const Resolved& resolved, const MeasuredSweep& sweep) {
  const Scenario& scenario = resolved.scenario;
  const Cluster& cluster = scenario.cluster;
  const int ranks = sweep.ranks.value_or(likely_ranks(cluster, sweep));
  const int per_node = sweep.nodes ? ceil_div(ranks, *sweep.nodes) : cluster.gpus_per_node;
  Value merged = resolved.document.merged();
  Document document{Value::object(), Value::object(), resolved.document.path};
  for (const char* key : {"catalog", "seed", "cluster"}) {
    if (const Value* section = merged.find(key)) document.own.set(key, *section);
  }
  document.set("training.placement", name_of(scenario.training.placement));
  document.set("cluster.gpus", ranks);
  if (ranks != cluster.gpus) document.set("cluster.faults", {});
  if (per_node != cluster.gpus_per_node && ranks > per_node) {
    // A test on some of each node's GPUs drives only their NICs.
    document.set("cluster.gpus_per_node", per_node);
    document.set("cluster.scale_up_domain", per_node * std::max(1, cluster.scale_up_domain / cluster.gpus_per_node));
    document.set("cluster.fabric.nics_per_node",
                 std::min(cluster.fabric.nics_per_node,
                          ceil_div(cluster.fabric.nics_per_node * per_node, cluster.gpus_per_node)));
  }
  // A job may have only some of each rack's nodes.
  if (const int clique = sweep.hints.clique.value_or(0);
      clique > per_node && clique < std::min(ranks, cluster.scale_up_domain) && clique % per_node == 0)
    document.set("cluster.scale_up_domain", clique);
  if (is_set(sweep.settings, "NCCL_PXN_DISABLE", "1")) document.set("cluster.fabric.pxn", false);
  return document;
}

}  // namespace flopcast::core
