#include <fmt/core.h>
#include <filesystem>

#include "engine/io/files/text_file.hpp"
#include "engine/io/readers/ibnetdiscover.hpp"
#include "engine/io/readers/test_log.hpp"
#include "engine/io/readers/training_log.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace flopcast::core {
namespace cluster_logs_test {

constexpr const char* two_rails = FLOPCAST_SOURCE_DIR "/fuzz/inputs/ibnetdiscover/two-rails.txt";

TableSource source_of(const std::string& text) { return {"log", std::make_shared<const std::string>(text)}; }
std::string fabric_refusal(const std::string& text) {
  return refusal_of([&] { read_ibnetdiscover(source_of(text)); });
}
std::string training_refusal(const std::string& text) {
  return refusal_of([&] { read_training_log(source_of(text)); });
}
std::string with(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}
std::string iteration(int step, double ms, int batch = 64) {
  return fmt::format(" iteration {}/ 900 | elapsed time per iteration (ms): {} | global batch size: {} |\n", step, ms,
                     batch);
}
std::string argument(const char* name, const std::string& value) {
  return fmt::format("[default0]:  {} .......... {}\n", name, value);
}

TEST_CASE("ibnetdiscover gives each cable once, and no aggregation node", "[cabling]") {
  const DiscoveredFabric fabric = read_test_log(two_rails).fabric.value();
  CHECK(fabric.devices.size() == 3 + 4);
  REQUIRE(fabric.links.size() == 4 + 2);
  CHECK(fabric.devices[0].guid == 0x0002c90300a00000);
  CHECK(fabric.devices[fabric.links[4].ends[1].device].description == "node1 mlx5_3");
  CHECK(fabric.links[4].ends[0].port == 1);
  CHECK(fabric.links[4].rate->speed() == 200 * units::gbps);
}

TEST_CASE("ibnetdiscover's options and odd descriptions do not mislead", "[cabling]") {
  const std::string text = read_text(two_rails);
  const auto first_rate = [](const std::string& changed) {
    return read_ibnetdiscover(source_of(changed)).links[0].rate;
  };
  CHECK(first_rate(with(text, "4xNDR", "4xFDR10 s=4 w=2 v=4"))->speed() == 40 * units::gbps);
  CHECK(first_rate(with(text, "[1]\t", "[1][ext 7]\t"))->lanes == 4);
  CHECK(first_rate(with(text, "node0 mlx5_0", "a \"b\" # 1xSDR c"))->lanes == 4);
  CHECK_FALSE(first_rate(with(text, "4xNDR", "4x???")));
}

TEST_CASE("ibnetdiscover output that is cut, doubled or at odds with itself is refused", "[cabling]") {
  const std::string text = read_text(two_rails);
  CHECK(contains(fabric_refusal(text.substr(0, text.size() / 2)), "cut short"));
  CHECK(contains(fabric_refusal(text + text), "second record"));
  CHECK(contains(fabric_refusal(with(text, "[2]\t", "[9]\t")), "disagree"));
  CHECK(contains(fabric_refusal(with(text, "[2]\t", "[256]\t")), "1 to 255"));
  CHECK(contains(fabric_refusal("# Topology file: generated on Monday\n"), "no links"));
}

TEST_CASE("Logs past their limits are refused", "[cabling][training_log]") {
  std::string devices, runs;
  for (int device = 0; device <= most_discovered_devices; ++device) devices += fmt::format("Ca 1 \"H-{:x}\"\n", device);
  CHECK(contains(fabric_refusal(devices), "over 100,000 devices"));
  for (int run = 0; run <= most_logged_runs; ++run)
    runs += argument("seq_length", std::to_string(run + 1)) + iteration(1, 5);
  CHECK(contains(training_refusal(runs), "over 100 runs"));

  const ScratchFolder folder;
  const std::string path = folder.write("large.log", "");
  std::filesystem::resize_file(path, most_training_log_bytes + 1);
  CHECK(contains(refusal_of([&] { read_training_log({path}); }), "over 1 GiB"));
  CHECK(contains(refusal_of([&] { read_ibnetdiscover({path}); }), "over 256 MiB"));
}

TEST_CASE("A restart continues its run, unless its settings differ", "[training_log]") {
  const std::string head = argument("world_size", "16");
  const std::vector<LoggedRun> runs = read_training_log(source_of(
      head + iteration(10, 900) + iteration(20, 100) + iteration(20, 101) + iteration(30, 100) + head +
      iteration(30, 800) + iteration(40, 100) + argument("world_size", "8") + iteration(50, 900) + iteration(60, 200)));
  REQUIRE(runs.size() == 2);
  REQUIRE(runs[0].steps.size() == 4);
  CHECK(*runs[0].steps[1].time / units::millisecond == Approx(100));
  CHECK(runs[0].steps[2].starts_launch);
  CHECK(runs[1].settings.gpus == 8);
}

TEST_CASE("A restart drops the steps that it rolls back, unless it dies at once", "[training_log]") {
  const std::string head = argument("world_size", "16");
  std::string log = head;
  for (int step = 1; step <= 9; ++step) log += iteration(step, 100);
  log += head + iteration(3, 900);
  CHECK(read_training_log(source_of(log)).at(0).steps.size() == 9);
  CHECK(read_training_log(source_of(log + iteration(4, 200))).at(0).steps.size() == 4);
}

TEST_CASE("Ranks that print on one line are all read", "[training_log]") {
  const auto memory = [](int rank, int mib) {
    return fmt::format("[Rank {}] (after 2 iterations) memory (MB) | max allocated: {}.0 | max reserved: 9.0", rank,
                       mib);
  };
  const LoggedRun run =
      read_training_log(source_of(iteration(1, 900) + memory(4, 2048) + memory(0, 3072) + iteration(2, 100))).at(0);
  CHECK(run.steps.size() == 2);
  CHECK(run.peak_allocated == 3 * units::gib);
}

TEST_CASE("torchtitan's batch is read in sequences or in tokens, with its pipeline", "[training_log]") {
  const char* batch =
      GENERATE("local batch size 16, global batch size 128, gradient accumulation steps 2, sequence length 4096",
               "65536 tokens per DP rank, 524288 tokens per train step, gradient accumulation steps 2, maximum context "
               "length 4096");
  const LoggedSettings titan = read_training_log(source_of(
      fmt::format("Building device mesh with parallelism: pp=2, dp_replicate=1, dp_shard=4, cp=1, tp=1, ep=1\n"
                  "Using pipeline schedule Interleaved1F1B with 8 microbatches and 6 stages.\n"
                  "Trainer is initialized with {}, total steps 10 (warmup 2)\n"
                  "step: 1 loss: 9 tps: 90 mfu: N/A\nstep: 10 loss: 8 tps: 900 mfu: N/A\n",
                  batch)))[0]
                                   .settings;
  CHECK(titan.seq_len == 4096);
  CHECK(titan.global_batch == 524288 / 4096);
  CHECK(titan.layout.micro_batch == 16 / 8);
  CHECK(titan.layout.vpp == 6 / 2);
}

TEST_CASE("Steps of a ramping batch, and lines that are cut or garbled, are left out", "[training_log]") {
  const LoggedRun run = read_training_log(source_of(iteration(1, 900, 16) + iteration(2, 25, 16) + iteration(3, 100) +
                                                    with(iteration(4, 100.5), ".", ",") +
                                                    " iteration 5/ 9 | elapsed time per iteration (ms): 1"))
                            .at(0);
  CHECK(run.steps.size() == 1);
  CHECK(run.settings.global_batch == 64);
  CHECK(run.garbled_lines == 2);
  CHECK(contains(training_refusal(iteration(1, 900)), "includes start-up"));
  CHECK(contains(training_refusal(argument("world_size", "8")), "last rank"));
}

TEST_CASE("Each framework's header gives the layout", "[training_log]") {
  const LoggedSettings megatron = read_training_log(source_of(
      argument("num_layers", "80") + argument("pipeline_model_parallel_size", "4") +
      argument("virtual_pipeline_model_parallel_size", "5") + argument("bf16", "True") + argument("fp8", "hybrid") +
      argument("recompute_granularity", "full") + argument("recompute_method", "block") +
      argument("recompute_num_layers", "2") + iteration(1, 9) + iteration(2, 5)))[0]
                                      .settings;
  CHECK(megatron.layout.recompute_layers == 2 * 4 * 5);
  CHECK(megatron.precision == Precision::fp8);

  const char* mesh =
      GENERATE("Building device mesh with parallelism: pp=1, dp_replicate=2, dp_shard=4, cp=1, tp=8, ep=1",
               "Building 3-D device mesh with ['dp_replicate', 'dp_shard', 'tp'], [2, 4, 8]");
  const LoggedRun titan = read_training_log(
      source_of(std::string(mesh) + "\nstep: 1 loss: 9 tps: 90 mfu: N/A\nstep: 10 loss: 8 tps: 12,345 mfu: N/A\n"))[0];
  CHECK(titan.settings.gpus == 64);
  CHECK(titan.settings.shard_gpus == 4);
  CHECK(titan.settings.layout.tp == 8);
  CHECK(titan.steps.at(1).gpu_token_rate * units::second == 12345);
}

}  // namespace cluster_logs_test
}  // namespace flopcast::core
