#include "engine/study/fabric/fabric_findings.hpp"

#include "engine/study/fabric/collective_study.hpp"
#include "engine/study/stage_inputs.hpp"
#include "models/collectives/process_groups.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fabrics.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using Settings = std::initializer_list<std::string>;

Scenario h100_cluster(Settings settings) {
  return scenario_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 1024}})", settings);
}

std::string codes(Settings settings, decltype(design_findings) findings = design_findings) {
  const Cluster cluster = h100_cluster(settings).cluster;
  std::string all;
  for (const Finding& finding : findings(cluster, fabric_of(cluster))) all += finding.code;
  return all;
}

TEST_CASE("a fabric that cannot be built as asked says so", "[fabric]") {
  CHECK(codes({"cluster.fabric.oversubscription=4"}).empty());
  CHECK(codes({"cluster.fabric.oversubscription=[1, 7]"}) == "oversubscription_unused");
  CHECK(codes({"cluster.fabric.oversubscription=32", "cluster.gpus=72"}) == "oversubscription_rounded");
  CHECK(codes({"cluster.fabric.nic_gbps=800"}) == "nics_outrun_host");
  CHECK(codes({"cluster.scale_up_domain=256"}) == "domain_not_priced");
  CHECK(codes({"cluster.gpu=gb200"}).empty());
}

TEST_CASE("a buyer is told of a lone spine, and of a fabric that one rack does not use", "[fabric]") {
  CHECK(codes({}, fabric_caveats).empty());
  CHECK(codes({"cluster.fabric.oversubscription=32", "cluster.gpus=72"}, fabric_caveats) == "single_top_switch");
  CHECK(codes({"cluster.gpu=gb200", "cluster.gpus=72"}, fabric_caveats) == "fabric_unused");
  CHECK(codes({"cluster.gpu=gb200", "cluster.gpus=144"}, fabric_caveats).empty());
  CHECK(codes({"cluster.gpus=8"}, fabric_caveats).empty());
}

TEST_CASE("a slow NIC makes no collective faster", "[fabric]") {
  const auto times = [](const std::string& speed) {
    Context context;
    const Scenario scenario = h100_cluster({"cluster.fabric.oversubscription=4", "training.placement=random",
                                            R"(cluster.faults={"kind": "nic", "speed": )" + speed + "}"});
    return study_collective(fabric_input(scenario), {.sizes = usual_sizes(16), .rows_only = true}, context).rows;
  };
  const auto healthy = times("1"), faulty = times("0.25");
  for (std::size_t i = 0; i < healthy.size(); ++i) CHECK(faulty.at(i).time >= healthy[i].time);
  CHECK(faulty.back().time > 1.2 * healthy.back().time);
}

TEST_CASE("a job takes a spare node rather than part of a broken one", "[fabric]") {
  const Cluster cluster =
      h100_cluster({"cluster.gpus=24", R"(cluster.faults={"kind": "gpu", "node": 1, "gpu": 7})"}).cluster;
  CHECK(place_ranks(topology_spec(cluster), 16, 1, Placement::packed, 1).at(8) == 16);
  CHECK(place_ranks(topology_spec(cluster), 23, 1, Placement::packed, 1).at(8) == 8);
}

}  // namespace
}  // namespace flopcast::core
