#include "engine/io/readers/nccl_log.hpp"

#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace flopcast::core {
namespace {

using namespace units;

constexpr std::string_view header = "#  size  count  type  redop  root  time  algbw  busbw  #wrong\n";

// 1 GB in 10 ms is 100 GB/s.
std::string row(int shards, std::string_view redop_and_root, double bus_factor, std::string_view in_place_check = "0") {
  return fmt::format("1000000000 {0} float {1} 10000 100.00 {2:.2f} 0 9000 111.11 {2:.2f} {3}\n", 250'000'000 / shards,
                     redop_and_root, 100 * bus_factor, in_place_check);
}

std::string devices(int ranks, int per_node, int first_node = 0) {
  std::string text;
  for (int rank = 0; rank < ranks; ++rank) {
    text += fmt::format("#  Rank {} Group 0 Pid 7 on n{} device 0 [0x1b] NVIDIA B200\n", rank,
                        first_node + rank / per_node);
  }
  return text;
}

MeasuredSweep only_sweep(const std::string& text) {
  const std::vector<MeasuredSweep> sweeps = parse_nccl_log(text, "log");
  REQUIRE(sweeps.size() == 1);
  return sweeps.front();
}

TEST_CASE("A whole log gives its op, devices and out-of-place times", "[nccl]") {
  const MeasuredSweep sweep =
      only_sweep("# Collective test starting: all_reduce_perf\n" + devices(4, 2) + std::string(header) +
                 "0 0 float sum -1 5.0 0.00 0.00 0 5.0 0.00 0.00 0\n" + row(1, "sum -1", 1.5, "3"));
  CHECK(sweep.op == "all_reduce");
  CHECK(sweep.ranks == 4);
  CHECK(sweep.nodes == 2);
  CHECK(sweep.gpus == std::vector<std::string>{"NVIDIA B200"});
  CHECK(sweep.wrong_values == 3);
  REQUIRE(sweep.points.size() == 1);
  CHECK(sweep.points[0].bytes == gigabyte);
  CHECK(sweep.points[0].time / millisecond == Approx(10));
  CHECK(sweep.points[0].bus_bandwidth == 150 * gb_s);
}

TEST_CASE("Rows alone give away the collective and its ranks", "[nccl]") {
  const auto [text, op, ranks] = GENERATE(table<std::string, std::string, int>({
      {row(1, "sum -1", 2.0 * 15 / 16), "all_reduce", 16},
      {row(1, "sum", 1), "all_reduce", 2},
      {row(1, "sum -1", 0), "all_reduce", 1},
      {row(8, "none -1", 7.0 / 8), "all_gather", 8},
      {row(8, "", 7.0 / 8), "all_gather", 8},
      {row(8, "sum -1", 7.0 / 8), "reduce_scatter", 8},
      {row(8, "none -1", 7.0 / 8, "N/A"), "all_to_all", 8},
      {row(1, "sum -1", 1, "N/A"), "send_recv", 0},
      {row(1, "none 0", 1), "broadcast", 0},
      {"$ ./alltoall_perf\n" + row(1, "sum -1", 1.75), "all_reduce", 8},
      {devices(3, 8) + "...\n" + row(1, "sum -1", 1.75), "all_reduce", 8},
  }));
  CAPTURE(text);
  const MeasuredSweep sweep = only_sweep(text);
  CHECK(sweep.op == op);
  CHECK(sweep.ranks.value_or(0) == ranks);
}

TEST_CASE("Where rounding hides the ranks, a range is given", "[nccl]") {
  const MeasuredSweep sweep = only_sweep(row(1, "sum -1", 2.0 * 1023 / 1024));
  CHECK_FALSE(sweep.ranks);
  CHECK(sweep.fewest_ranks < 1024);
  CHECK(sweep.most_ranks > 1024);
  CHECK(sweep.most_ranks < 2 * sweep.fewest_ranks);
}

TEST_CASE("Launchers' labels and NCCL's messages do not spoil a row", "[nccl]") {
  const std::string text =
      GENERATE(" 0: 1000000 250000 float sum -1 100.0 10.00 15.00 0",
               "[1,0]<stdout>: 1000000 250000 float sum -1[1,0]<stdout>: 100.0 10.00 15.00 0[1,0]<stdout>: 99.0",
               "2026-01-05 10:00:00 \033[32m1000000 250000 float sum -1 100,0 10,00 15,00 0\033[0m",
               "1000000 250000 float sum -1a:7:7 [0] NCCL INFO Launch mode Parallel\n   100.0 10.00 15.00 0",
               "1000000 250000 float sum -1 3.2 10.00 15.00 0 (the CPU's time)");
  CAPTURE(text);
  const MeasuredSweep sweep = only_sweep(text);
  CHECK(sweep.points.at(0).time / microsecond == Approx(100));
  CHECK(sweep.ranks == 4);
}

TEST_CASE("Several tests in a file, and several jobs in a test", "[nccl]") {
  const std::string two = std::string(header) + row(1, "sum -1", 1.5) + "== sendrecv_perf\n" + std::string(header) +
                          "1000000 250000 float sum -1 100.0 10.00 10.00 N/A\n";
  const std::vector<MeasuredSweep> sweeps = parse_nccl_log(two, "log");
  REQUIRE(sweeps.size() == 2);
  CHECK(sweeps[1].op == "send_recv");

  const MeasuredSweep apart =
      only_sweep(devices(4, 4) + devices(4, 4, 1) + row(1, "sum -1", 1.5) + row(1, "sum -1", 1.5));
  CHECK(apart.jobs == 2);
  CHECK(apart.ranks == 4);
  CHECK(apart.nodes == 1);
}

TEST_CASE("NCCL's messages tell of the network", "[nccl]") {
  const auto hints = [](const std::string& message) {
    return only_sweep("a:1:1 [0] NCCL INFO " + message + "\n" + row(1, "sum -1", 1)).hints;
  };
  CHECK(hints("Using network Socket").sockets);
  CHECK(hints("Channel 00/0 : 0[0] -> 1[0] [send] via NET/IB/0/GDRDMA").with_gpudirect);
  CHECK(hints("Channel 00/0 : 0[0] -> 1[0] [send] via NET/IB/0").without_gpudirect);
  CHECK(hints("GPU Direct RDMA Disabled for GPU 0 / HCA 0 (distance 6 > 4)").gpudirect_disabled);
  CHECK(contains(refusal_of([] { parse_nccl_log("a:1:1 [0] NCCL WARN no device\n", "log"); }),
                 "failed: NCCL WARN no device"));
}

TEST_CASE("Wrong values are counted however they are printed", "[nccl]") {
  const auto [checks, count] = GENERATE(table<std::string, double>({
      {"2.09715e+06 100.0 10.00 10.00 1e+06", 3'097'150},
      {"2e-07 100.0 10.00 10.00 1e+00", 0},  // old versions' largest error
      {"0 99.00 101.00 101.00 0.52 100.0 10.00 10.00 7 99.00 101.00 101.00 0.52", 7},
      {"0 100.0 10.00 10.00 5 2026-01-05 10:00:00", 5},
  }));
  CAPTURE(checks);
  CHECK(only_sweep("1000000 250000 float sum -1 100.0 10.00 10.00 " + checks).wrong_values == Approx(count));
}

TEST_CASE("A test that is not simulated keeps its own name", "[nccl]") {
  CHECK(only_sweep(row(8, "-1", 1)).op == "hypercube");
  CHECK(only_sweep("/opt/nccl_perf/alltoallv_perf\n" + row(8, "none -1", 7.0 / 8, "N/A")).op == "all_to_allv");
  CHECK(only_sweep("# Collective test starting: shuffle_perf\n" + row(8, "none -1", 7.0 / 8)).op == "shuffle_perf");
}

TEST_CASE("Split groups have the ranks and nodes of one group", "[nccl]") {
  // Four nodes of eight. The mask 0x18 makes a group of each node, and 0x7 of each rail.
  const auto [mask, groups, ranks, nodes, side_by_side] =
      GENERATE(table<int, int, int, int, int>({{0x18, 4, 8, 1, 1}, {0x7, 8, 4, 4, 8}}));
  std::string text;
  for (int rank = 0; rank < 32; ++rank)
    text += fmt::format("#  Rank {} Group {} Pid 7 on n{} device 0 [0x1b] B200\n", rank, rank & mask, rank / 8);
  const MeasuredSweep sweep = only_sweep(text + row(1, "sum -1", 2.0 * (ranks - 1) / ranks));
  CHECK(sweep.groups == groups);
  CHECK(sweep.ranks == ranks);
  CHECK(sweep.nodes == nodes);
  CHECK(sweep.groups_per_node == side_by_side);
}

TEST_CASE("Settings come from NCCL, from a test's command line, and from a script's exports", "[nccl]") {
  const std::string test = std::string(header) + row(1, "sum -1", 1.5);
  const std::vector<MeasuredSweep> sweeps = parse_nccl_log(
      "+ export NCCL_PROTO=Simple\nTry NCCL_IB_DISABLE=1 if it hangs\nmpirun -x NCCL_ALGO='Tree' all_reduce_perf\n" +
          test + std::string(header) + "a:1:1 [0] NCCL INFO NCCL_NVLS_ENABLE set by environment to 0.\n" +
          row(1, "sum -1", 1.5),
      "log");
  REQUIRE(sweeps.size() == 2);
  CHECK(sweeps[0].settings == NcclSettings{{"NCCL_ALGO", "Tree"}, {"NCCL_PROTO", "Simple"}});
  CHECK(sweeps[1].settings == NcclSettings{{"NCCL_NVLS_ENABLE", "0"}, {"NCCL_PROTO", "Simple"}});
}

TEST_CASE("The host with the fewest NICs is found", "[nccl]") {
  const NetworkHints hints =
      only_sweep(
          "a:1:1 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1+mlx5_2:1/IB [RO]; OOB eth0:192.0.2.1<0>\n"
          "b:1:1 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1:1/IB [RO]; OOB eth0:192.0.2.2<0>\n" +
          row(1, "sum -1", 1))
          .hints;
  CHECK(hints.nics == 2);
  CHECK(hints.nics_host == "b");
  CHECK_FALSE(hints.mixed_link_layers);
}

TEST_CASE("nccl-tests' JSON gives what its text does", "[nccl]") {
  const std::string path = FLOPCAST_SOURCE_DIR "/fuzz/inputs/nccl_log/report.json";
  const std::vector<MeasuredSweep> sweeps = read_nccl_log(path);
  REQUIRE(sweeps.size() == 1);
  const MeasuredSweep& sweep = sweeps.front();
  CHECK(sweep.op == "all_reduce");
  CHECK(sweep.ranks == 8);  // two processes of four GPUs
  CHECK(sweep.nodes == 2);
  CHECK(sweep.gpus == std::vector<std::string>{"NVIDIA H100 80GB HBM3"});
  CHECK(sweep.settings == NcclSettings{{"NCCL_ALGO", "Ring"}});
  CHECK(sweep.wrong_values == 3'000'000);
  CHECK(sweep.failure.empty());
  REQUIRE(sweep.points.size() == 2);
  CHECK(sweep.points[0].time / millisecond == Approx(10));
  CHECK(sweep.points[0].bus_bandwidth == 175 * gb_s);
  CHECK(sweep.points[1].time / millisecond == Approx(20));  // in place, for want of the other

  CHECK(contains(refusal_of([] { parse_nccl_log(R"({"cluster": {}})", "log"); }), "no results of nccl-tests"));
  CHECK(contains(refusal_of([] { parse_nccl_log(R"({"results": [{"count": 2}]})", "log"); }), "lacks its size"));
}

}  // namespace
}  // namespace flopcast::core
