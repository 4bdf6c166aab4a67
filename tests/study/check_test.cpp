#include "engine/study/check/check.hpp"

#include <fmt/core.h>

#include "engine/io/files/text_file.hpp"
#include "engine/io/readers/nccl_log.hpp"
#include "engine/study/check/allowance.hpp"
#include "engine/study/check/diagnosis.hpp"
#include "engine/study/check/logged_gpu.hpp"
#include "engine/study/check/nccl_settings.hpp"
#include "models/collectives/published_sweep.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using Kinds = std::vector<CauseKind>;

// Eight 400G NICs have been measured at 388 GB/s in a ring.
constexpr double healthy_ring = 388;

struct Checked : CheckResult {
  bool passed() const { return workable(findings); }
  std::string message(const std::string& code) const {
    const auto found = std::ranges::find(findings, code, &Finding::code);
    return found == findings.end() ? "" : found->message;
  }
  // Of the last test.
  Kinds kinds() const {
    Kinds all;
    for (const Cause& cause : tests.back().causes) {
      CHECK(contains(message("slow_collective"), cause.command));
      all.push_back(cause.kind);
    }
    return all;
  }
  bool suspects(CauseKind kind) const { return std::ranges::count(kinds(), kind) > 0; }
};

Resolved cluster_of(std::string_view gpu, int gpus, std::string_view fabric = "") {
  return resolved_of(fmt::format(R"({{"cluster": {{"gpu": "{}", "gpus": {}, "fabric": {{{}}}}}}})", gpu, gpus, fabric));
}

Checked check_of(const Resolved& resolved, const std::string& log) {
  Context context;
  return {study_check(resolved, parse_nccl_log(log, "log"), context)};
}

std::string saved_log(const std::string& name) {
  return read_text(FLOPCAST_SOURCE_DIR "/tests/study/logs/" + name + ".log");
}

struct MadeLog {
  Collective collective = Collective::all_reduce;
  int nodes = 8, per_node = 8, first_node = 0;
  std::string gpu = "NVIDIA H100 80GB HBM3";
  std::string info;                          // one of NCCL's messages
  std::vector<double> bus = {healthy_ring};  // GB/s, from 1 GiB up; the last repeats to 8 GiB
  double first_gib = 1;
};

std::string text_of(const MadeLog& log) {
  const int ranks = log.nodes * log.per_node;
  std::string text = fmt::format("# Collective test starting: {}_perf\n", name_of(log.collective));
  for (int rank = 0; rank < ranks; ++rank) {
    text += fmt::format("#  Rank {} Group 0 Pid 1 on n{} device 0 [0x1] {}\n", rank,
                        log.first_node + rank / log.per_node, log.gpu);
  }
  if (!log.info.empty()) text += "n0:1:1 [0] NCCL INFO " + log.info + "\n";
  for (std::size_t i = 0; i < std::max<std::size_t>(4, log.bus.size()); ++i) {
    const double bytes = log.first_gib * (1 << i) * (1 << 30), bus = log.bus[std::min(i, log.bus.size() - 1)];
    const double rate = bus / bus_factor(log.collective, ranks);
    text +=
        fmt::format("{:.0f} {:.0f} float sum -1 {:.1f} {:.2f} {:.2f} 0\n", bytes,
                    bytes / 4 / (log.collective == Collective::all_reduce ? 1 : ranks), bytes / rate / 1e3, rate, bus);
  }
  return text;
}

Checked on_h100s(const MadeLog& log) { return check_of(cluster_of("h100-sxm", 512), text_of(log)); }

TEST_CASE("check predicts a test with the algorithm and protocol that were forced", "[check]") {
  const Checked ring =
      check_of(cluster_of("a100-sxm-80gb", 16, R"("nic_gbps": 200, "nics_per_node": 2)"), saved_log("forced-ring"));
  CHECK(ring.passed());
  CHECK(ring.tests[0].share == Approx(48.0 / 50).epsilon(0.1));  // a ring runs at the two NICs' rate
  CHECK(contains(ring.message("forced_algorithm"), "NCCL_ALGO=RING"));

  // Published: 192 GB/s for a tree on these B200s.
  MadeLog tree{.gpu = "NVIDIA B200", .info = "NCCL_ALGO set by environment to ring;allreduce:tree", .bus = {192}};
  CHECK(check_of(cluster_of("b200", 64), text_of(tree)).passed());
  tree.bus = {90};
  CHECK_FALSE(check_of(cluster_of("b200", 64), text_of(tree)).passed());
  // Half of what LL sends is flags.
  CHECK(on_h100s({.info = "NCCL_PROTO set by environment to LL", .bus = {100}}).passed());
  CHECK_FALSE(on_h100s({.info = "NCCL_PROTO set by environment to ^LL", .bus = {100}}).passed());
  // A tree cannot gather, so NCCL runs a ring.
  CHECK(on_h100s({.collective = Collective::all_gather, .info = "NCCL_ALGO set by environment to Tree"}).passed());
}

TEST_CASE("check says what the log states before it guesses", "[check]") {
  const Checked nvls = check_of(cluster_of("h100-sxm", 8), saved_log("nvls-off"));
  CHECK(nvls.passed());
  CHECK(contains(nvls.message("nvls_off"), "NVLS is off"));

  // With no message, a ring's rate gives it away.
  const Checked unsaid = on_h100s({.nodes = 1, .bus = {365}});
  CHECK(contains(unsaid.message("nvls_off") + unsaid.message("slow_collective"), "NVLS"));

  const Checked hca =
      check_of(cluster_of("a100-sxm-80gb", 16, R"("transport": "roce", "nic_gbps": 200, "nics_per_node": 4)"),
               saved_log("one-hca"));
  CHECK(contains(hca.message("slow_collective"), "only 1 of each node's 4 NICs is in use"));
  CHECK(hca.kinds().at(0) == CauseKind::few_nics);
  CHECK(hca.kinds().size() > 1);  // one NIC would still give 25 GB/s, not 10
  CHECK_FALSE(hca.suspects(CauseKind::sockets));

  for (const auto& [info, kind] : std::vector<std::pair<std::string, CauseKind>>{
           {"NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1:1/IB ; OOB eth0", CauseKind::few_nics},
           {"NCCL_IB_HCA set to mlx5_0,mlx5_1", CauseKind::few_nics},
           {"Using network Socket", CauseKind::sockets},
           {"GPU Direct RDMA Disabled for GPU 0 / HCA 0 (distance 6 > 4)", CauseKind::gpudirect_off},
           {"Channel 00 : 0[0] -> 1[1] via SHM/direct/direct", CauseKind::p2p_off},
           {"NCCL_P2P_DISABLE set by environment to 1.", CauseKind::p2p_off},
           {"NCCL_MAX_NCHANNELS set by environment to 4.", CauseKind::few_channels}}) {
    CAPTURE(info);
    CHECK(on_h100s({.info = info, .bus = {healthy_ring / 4}}).kinds() == Kinds{kind});
  }
}

TEST_CASE("check guesses only at what fits the rate and the log", "[check]") {
  CHECK(on_h100s({}).findings.empty());
  CHECK(on_h100s({.bus = {3}}).kinds() == Kinds{CauseKind::sockets});
  CHECK_FALSE(on_h100s({.info = "Using network IB", .bus = {3}}).suspects(CauseKind::sockets));

  CHECK(check_of(cluster_of("h100-sxm", 64, R"("switch": "qm9700")"), text_of({.bus = {3}})).kinds() ==
        Kinds{CauseKind::sockets});
  CHECK(check_of(cluster_of("h100-sxm", 64, R"("transport": "tcp")"), text_of({.bus = {1}})).kinds().at(0) ==
        CauseKind::socket_threads);

  const Checked quarter = on_h100s({.collective = Collective::all_gather, .bus = {healthy_ring / 4}});
  CHECK(contains(quarter.message("slow_collective"), "2 of each node's 8 NICs"));
  CHECK(quarter.suspects(CauseKind::gpudirect_off));
  const Checked marked =
      on_h100s({.info = "Channel 00/0 : 0[0] -> 8[0] [send] via NET/IB/0/GDRDMA", .bus = {healthy_ring / 4}});
  CHECK_FALSE(marked.suspects(CauseKind::gpudirect_off));
  CHECK(marked.suspects(CauseKind::gpudirect_throttled));
  CHECK(on_h100s({.collective = Collective::all_gather, .bus = {healthy_ring / 2}}).kinds().at(0) ==
        CauseKind::slow_link);
  // Two nodes share a switch.
  CHECK_FALSE(on_h100s({.nodes = 2, .bus = {100}}).suspects(CauseKind::uplinks));
}

TEST_CASE("check takes whole nodes where a log leaves its ranks open", "[check]") {
  // 2 (n - 1) / n, as rounded here, allows 15 to 17 ranks.
  CHECK(check_of(cluster_of("h100-sxm", 64), "1073741824 268435456 float sum -1 639132 1.68 3.15 0\n")
            .tests.at(0)
            .ranks == 16);
  CHECK(check_of(cluster_of("h100-sxm", 1), "1073741824 268435456 float none 0 10000 107.37 107.37 0\n")
            .tests.at(0)
            .ranks > 1);
}

TEST_CASE("check judges split groups one at a time", "[check]") {
  const Checked split = check_of(cluster_of("h100-sxm", 64), saved_log("split-slow"));
  CHECK_FALSE(split.passed());
  CHECK(split.tests[0].nodes == 1);
  CHECK(split.tests[0].share == Approx(100.0 / 450).epsilon(0.15));  // one H100 node has been measured at 450 to 480
  CHECK(split.suspects(CauseKind::scale_up_link));
  CHECK_FALSE(split.suspects(CauseKind::slow_link));

  // Eight rails' groups over four 50 GB/s NICs have half a NIC each.
  std::vector<MeasuredSweep> rails = parse_nccl_log(text_of({.per_node = 1, .bus = {24}}), "log");
  rails[0].groups = rails[0].groups_per_node = 8;
  Context context;
  CHECK(study_check(cluster_of("h100-sxm", 64, R"("nics_per_node": 4)"), rails, context).tests[0].share ==
        Approx(1).epsilon(0.1));
}

TEST_CASE("check fails wrong values and a test that stopped, however fast", "[check]") {
  const Checked wrong = check_of(cluster_of("h100-sxm", 64), saved_log("wrong-values"));
  CHECK_FALSE(wrong.passed());
  CHECK(contains(wrong.message("wrong_values"), "12,582,900"));  // 6 x 2.09715e6
  const Checked stopped = check_of(cluster_of("h100-sxm", 64),
                                   text_of({}) + "n3: Test NCCL failure common.cu:401 'remote process exited'\n");
  CHECK(contains(stopped.message("test_failed"), "remote process exited"));
  CHECK_FALSE(stopped.passed());
}

TEST_CASE("check passes over a test that it does not simulate, by its name", "[check]") {
  const Resolved cluster = cluster_of("b200", 16);
  CHECK(contains(refusal_of([&] { check_of(cluster, saved_log("hypercube")); }), "hypercube test at line"));
  const Checked beside = check_of(
      cluster, saved_log("hypercube") + text_of({.collective = Collective::all_gather, .nodes = 2, .gpu = "B200"}));
  CHECK(beside.passed());
  CHECK(contains(beside.message("test_skipped"), "hypercube"));
  CHECK_FALSE(check_of(cluster, saved_log("hypercube") + "# Out of bounds values : 2 FAILED\n").passed());
}

TEST_CASE("check weighs a log's tests together", "[check]") {
  const Checked two = check_of(cluster_of("b200", 16), saved_log("two-tests"));
  CHECK(contains(two.message("slow_collective"), "all_gather reaches"));
  CHECK(two.kinds() == Kinds{CauseKind::algorithm, CauseKind::throttled_gpu});

  const Resolved cluster = cluster_of("h100-sxm", 512);
  const auto gather = [](int nodes, int first_node, double bus) {
    return text_of({.collective = Collective::all_gather, .nodes = nodes, .first_node = first_node, .bus = {bus}});
  };
  const Checked pairs = check_of(cluster, gather(2, 0, healthy_ring) + gather(2, 1, healthy_ring / 2));
  CHECK(contains(pairs.message("slow_collective"), "leaves n2."));
  CHECK(check_of(cluster, gather(2, 0, healthy_ring) + gather(2, 2, healthy_ring) + gather(4, 0, 150)).kinds() ==
        Kinds{CauseKind::uplinks});
  CHECK(check_of(cluster, gather(8, 0, healthy_ring) + text_of({.collective = Collective::all_to_all, .bus = {15}}))
            .kinds() == Kinds{CauseKind::uplinks, CauseKind::peer_channels});
  const Checked inside = check_of(cluster, gather(1, 0, 120) + gather(4, 0, 120));
  CHECK(inside.tests[1].causes.at(0).kind == CauseKind::scale_up_link);
}

TEST_CASE("check reads the shape of a curve", "[check]") {
  const Checked collapse = check_of(cluster_of("h100-sxm", 24, R"("transport": "roce")"), saved_log("collapse"));
  CHECK(contains(collapse.message("slow_collective"), "29.5 GB/s at 32 MiB, then collapses"));
  CHECK(collapse.kinds() == Kinds{CauseKind::packet_loss, CauseKind::algorithm});

  // The median would hide these.
  CHECK_FALSE(on_h100s({.bus = {380, 385, 388, 388, 90, 90}}).passed());
  const Checked dip = on_h100s({.bus = {380, 90, 388, 388}});
  CHECK(dip.passed());
  CHECK(contains(dip.message("uneven_curve"), "2 GiB"));

  // 30 ms is added to a ring's 5.4, 10.9, 21.8 and 43.6.
  const auto late = [](double ms) { return healthy_ring * ms / (ms + 30); };
  CHECK(on_h100s({.bus = {late(5.4), late(10.9), late(21.8), late(43.6)}}).kinds().at(0) == CauseKind::late_rank);
}

TEST_CASE("check knows a GPU by its exact name", "[check]") {
  const Checked card = check_of(cluster_of("h100-sxm", 8), saved_log("h100-pcie"));
  CHECK(card.kinds() == Kinds{CauseKind::other_gpu});
  CHECK(contains(card.message("other_gpu"), "H100 PCIe"));

  for (const auto& [id, name, match] : std::vector<std::tuple<std::string, std::string, GpuMatch>>{
           {"h100-sxm", "NVIDIA H100 80GB HBM3", GpuMatch::same},
           {"h100-sxm", "NVIDIA H100 NVL", GpuMatch::other_part},
           {"h100-sxm", "NVIDIA H800", GpuMatch::other_part},
           {"h200-sxm", "NVIDIA GH200 480GB", GpuMatch::other_part},
           {"b200", "NVIDIA GB200", GpuMatch::other_part},
           {"a100-sxm-80gb", "NVIDIA A100-SXM4-80GB", GpuMatch::same},
           {"a100-sxm-80gb", "A100-SXM4-40GB", GpuMatch::other_memory},
           {"a100-sxm-80gb", "NVIDIA A100 80GB PCIe", GpuMatch::other_part},
           {"rtx-4090", "NVIDIA GeForce RTX 4090", GpuMatch::same},
           {"l40s", "NVIDIA L40", GpuMatch::other_part},
           {"mi355x", "AMD Radeon Graphics", GpuMatch::same}}) {
    CAPTURE(id, name);
    CHECK(match_gpu(name, cluster_of(id, 8).scenario.cluster.gpu) == match);
  }
}

TEST_CASE("check names the setting that SHARP needs, and puts it in the acceptance tests", "[check]") {
  const Resolved sharp = cluster_of("h100-sxm", 64, R"("in_network_reduction": true)");
  const Checked off = check_of(sharp, saved_log("sharp-off"));
  CHECK(off.kinds() == Kinds{CauseKind::sharp_off});
  CHECK(contains(off.message("slow_collective"), "NCCL_COLLNET_ENABLE=1"));
  Context context;
  const std::vector<AcceptanceTest> tests = study_check(sharp, {}, context).to_run;
  REQUIRE(tests.size() == 4);
  CHECK(contains(tests[2].command, "-x NCCL_COLLNET_ENABLE=1 all_reduce_perf"));
  CHECK_FALSE(contains(study_check(cluster_of("h100-sxm", 64), {}, context).to_run.at(2).command, "COLLNET"));
}

TEST_CASE("check allows for the model's error at a scale, and no further", "[check]") {
  const auto racks = [](int count, double scale) {
    MadeLog log{.nodes = 18 * count, .per_node = 4, .gpu = "NVIDIA GB200", .first_gib = 0.5};
    log.bus = {150.95, 218.85, 286.51, 346.38, 381.48, 405.74};  // published, for 20 racks
    for (double& bus : log.bus) bus *= scale;
    return check_of(cluster_of("gb200", 72 * count), text_of(log));
  };
  CHECK(racks(20, 1).passed());
  CHECK_FALSE(racks(20, 0.5).passed());
  CHECK_FALSE(racks(2, 1).passed());  // two racks have been published at 800 GB/s
  CHECK_FALSE(on_h100s({.nodes = 64, .bus = {0.6 * healthy_ring}}).passed());

  // Where nothing like it has been published.
  Context context;
  const AcceptanceTest cards = study_check(cluster_of("l40s", 4), {}, context).to_run.at(0);
  CHECK(cards.allowance.least_share < least_healthy_share);
  CHECK(contains(cards.allowance.reason, "No published measurement"));
}

TEST_CASE("check fails no published cluster", "[check]") {
  const std::shared_ptr<const PublishedSweeps> published = test_library().read_published_sweeps();
  REQUIRE(published->all.size() > 100);
  Context context;
  ModelError error(test_library(), context);
  for (const PublishedSweep& curve : published->all) {
    const Tuning tuning = forced_tuning(
        {{"NCCL_ALGO", curve.algorithm == Algorithm::automatic ? "" : std::string(name_of(curve.algorithm))}},
        curve.collective);
    const TestModel model(resolve(curve.scenario, test_library()), curve.collective, tuning, curve.points, context);
    CheckedTest test = model.checked();
    test.allowance = error.allowance(model, test);
    CAPTURE(curve.id, test.share, test.allowance.least_share);
    CHECK_FALSE(is_slow(test));
  }
}

}  // namespace
}  // namespace flopcast::core
