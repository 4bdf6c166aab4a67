#include <algorithm>

#include "engine/io/deploy/order_files.hpp"
#include "engine/io/deploy/slurm_files.hpp"
#include "engine/io/json/json.hpp"
#include "engine/io/writers/chrome_trace.hpp"
#include "engine/io/writers/fabric_exports.hpp"
#include "engine/sim/step/step.hpp"
#include "engine/study/stage_inputs.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

int occurrences(const std::string& text, const std::string& word) {
  int count = 0;
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

TEST_CASE("every export has each cable of a 64-node SuperPOD", "[exports]") {
  const Scenario scenario = scenario_of(R"({"cluster": {"gpu": "b200", "gpus": 512}})");
  const Cluster& cluster = scenario.cluster;
  const auto installed = installed_pool(scenario, 0);
  const CableList list = installed->fabric_plane();
  const std::string cables = cables_csv(*installed, true);
  CHECK(occurrences(cables, "\n") == 1 + 512 + 512);
  CHECK(contains(cables, "\nnode33,2,leaf10,1,400,"));  // rail 2 of the second unit
  CHECK(occurrences(graphml(cluster, list), "<edge ") == 1024);
  CHECK(occurrences(graphml(cluster, list), "<node ") == 64 + 16 + 8);
  CHECK(occurrences(graphviz_dot(list), " -- ") == 1024);
  CHECK(contains(topology_conf({installed}),
                 "SwitchName=leaf0 Nodes=node[0-31]\nSwitchName=leaf1 Nodes=node[32-63]\nSwitchName=tier1-0 "
                 "Switches=leaf[0-1]\n"));
}

TEST_CASE("the timeline has a span for every pass, and ends with the step", "[exports]") {
  const Scenario scenario = scenario_of(
      R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "model": "llama3-8b", "training": {"global_batch": 32}})");
  Context context;
  const StepResult step =
      simulate_step({scenario.cluster, *scenario.model, scenario.training, {.pp = 4, .vpp = 2, .dp = 4}}, 1,
                    {.timeline = true}, context);
  const Value trace = parse_json(chrome_trace(step), "trace.json");
  int forward = 0;
  double end = 0;
  for (const Value& event : trace.find("traceEvents")->items()) {
    if (event.find("ph")->text() != "X") continue;
    forward += event.find("name")->text() == "forward" ? 1 : 0;
    end = std::max(end, event.find("ts")->number() + event.find("dur")->number());
  }
  CHECK(forward == 4 * 2 * 8);
  CHECK(end == Approx(step.time / units::microsecond));
}

}  // namespace
}  // namespace flopcast::core
