#include "tests/support/fabrics.hpp"

#include <fmt/core.h>

#include "models/scenario/scenario.hpp"

namespace flopcast::core {

std::string random_small_cluster(RandomStream& random, int gpus) {
  const auto pick = [&random](std::initializer_list<const char*> options) {
    return options.begin()[random.below(static_cast<int>(options.size()))];
  };
  const char* gpu = pick({"h100-sxm", "h100-sxm", "a100-sxm-80gb", "mi300x"});
  const char* shape =
      pick({R"("switch_ports": 4, "oversubscription": [1, 2])", R"("switch_ports": 6, "oversubscription": 2)",
            R"("switch_ports": 8, "oversubscription": [3, 3])",
            R"("switch_ports": 16, "pod_gpus": 16, "oversubscription": [2, 7])",
            R"("switch_ports": 16, "topology": "dragonfly", "oversubscription": 2)"});
  const char* routing = pick({R"("infiniband")", R"("roce", "queue_pairs": 1)", R"("roce", "queue_pairs": 4)"});
  const char* rails = pick({"true", "false"});
  const char* nics = pick({"2", "4", "4"});
  const char* fault =
      pick({"", "", R"({"kind": "nic", "node": 1, "speed": 0.5})", R"({"kind": "nic", "node": 2, "nic": 1})",
            R"({"kind": "cable", "switch": 1, "speed": 0.3})", R"({"kind": "gpu", "node": 3, "speed": 0.9})"});
  return fmt::format(R"({{"gpu": "{}", "gpus": {}, "gpus_per_node": 4, "faults": [{}],
                         "fabric": {{{}, "transport": {}, "rail_optimized": {}, "nics_per_node": {}, "nic_gbps": 100}}}})",
                     gpu, gpus, fault, shape, routing, rails, nics);
}

FabricSummary fabric_of(const Cluster& cluster, const std::optional<StorageTraffic>& storage) {
  return summarize_fabric(Floor({cluster, cluster.facility, 0, {1, 2}, storage}));
}

}  // namespace flopcast::core
