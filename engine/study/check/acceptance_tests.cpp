#include "engine/study/check/acceptance_tests.hpp"

#include <algorithm>
#include <optional>

#include "engine/study/check/allowance.hpp"
#include "engine/study/check/as_tested.hpp"
#include "engine/study/check/test_command.hpp"

namespace flopcast::core {

std::vector<AcceptanceTest> acceptance_tests(const Resolved& resolved, Context& context) {
  const Cluster& cluster = resolved.scenario.cluster;
  const std::vector<MeasuredPoint> largest = {{8 * units::gib, units::second}};
  ModelError error(*resolved.library, context);
  std::vector<AcceptanceTest> tests;
  const auto add = [&](const char* purpose, Collective collective, int ranks) {
    if (ranks < 2) return;
    const Resolved tested = resolve(as_tested(resolved, {.ranks = ranks}), *resolved.library);
    std::optional<TestModel> model;
    try {
      model.emplace(tested, collective, Tuning{}, largest, context);
    } catch (const Partitioned&) {
      return;  // the scenario's faults leave only the smaller tests
    }
    const CheckedTest test = model->checked();
    const char* environment = test.algorithm == Algorithm::in_network ? "NCCL_COLLNET_ENABLE=1" : "";
    tests.push_back({purpose, test_command(test, environment, "-b 8 -e 8G -f 2 -g 1"), ranks,
                     test.points.front().predicted_bus, error.allowance(*model, test)});
  };
  add("Each scale-up domain", Collective::all_reduce, std::min(cluster.gpus, cluster.scale_up_domain));
  if (cluster.gpus <= cluster.scale_up_domain) return tests;
  // Two nodes can beat their NICs' rate in all_reduce, so it would hide a slow one.
  add("Each pair, for every NIC", Collective::all_gather,
      std::min(cluster.gpus, 2 * std::max(cluster.gpus_per_node, cluster.scale_up_domain)));
  add("The whole cluster", Collective::all_reduce, cluster.gpus);
  add("The spines", Collective::all_to_all, cluster.gpus);
  return tests;
}

}  // namespace flopcast::core
