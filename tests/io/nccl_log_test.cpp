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
  CHECK(sweep.gpu == "NVIDIA B200");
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

}  // namespace
}  // namespace flopcast::core
