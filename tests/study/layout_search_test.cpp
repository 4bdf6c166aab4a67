#include <fmt/core.h>

#include "engine/study/training/training_study.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

TrainingResult training_of(const std::string& json, std::initializer_list<std::string> settings = {}) {
  const Scenario scenario = scenario_of(json, settings);
  Context context;
  return study_training({scenario.cluster, {*scenario.model, scenario.training}, scenario.seed}, {}, context);
}

std::string message_of(const TrainingResult& result, const std::string& code) {
  const auto found = std::ranges::find(result.findings, code, &Finding::code);
  return found == result.findings.end() ? "" : found->message;
}

TEST_CASE("a batch that dp does not divide is refused with batches that it does", "[layout]") {
  const std::string refusal = refusal_of([] {
    training_of(
        R"({"cluster": {"gpu": "h100-sxm", "gpus": 1472}, "model": "llama3-70b", "training": {"global_batch": 32, "layout": {"tp": 8, "pp": 8}}})");
  });
  CHECK(contains(refusal, "dp 23"));
  CHECK(contains(refusal, "23 or 46"));
}

TEST_CASE("with no batch given, an awkward number of GPUs is no slower than the round one below it", "[layout]") {
  const auto [model, round, awkward] = GENERATE(table<std::string, int, int>(
      {{"llama3-70b", 256, 257}, {"llama3-70b", 64, 71}, {"llama3-70b", 128, 136}, {"llama3-8b", 32, 33}}));
  const auto rate = [json = R"({"cluster": {"gpu": "h100-sxm"}, "model": ")" + model + "\"}"](int gpus) {
    return training_of(json, {fmt::format("cluster.gpus={}", gpus)}).step.tokens_per_second * units::second;
  };
  CAPTURE(model, awkward);
  // One more node can add a tier of switches, and with it some microseconds.
  CHECK(rate(awkward) >= 0.999 * rate(round));
}

TEST_CASE("only a search may leave GPUs idle", "[layout]") {
  const std::string json =
      R"({"cluster": {"gpu": "h100-sxm", "gpus": 17}, "model": "llama3-8b", "training": {"global_batch": 16}})";
  CHECK(contains(message_of(training_of(json), "idle_gpus"), "17"));
  CHECK(contains(refusal_of([&] { training_of(json, {"training.layout.tp=2", "training.layout.pp=2"}); }),
                 "training.gpus to 16"));
}

TEST_CASE("a model that does not fit gets its step, the shortfall and what would fit", "[layout]") {
  const TrainingResult result = training_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 1}, "model": "llama3-405b"})");
  CHECK_FALSE(workable(result.findings));
  CHECK(result.step.time > Seconds{});
  CHECK(contains(message_of(result, "out_of_memory"), "GiB short"));
  // 16 bytes a parameter are 6,048 GiB: more than 64 GPUs hold, and less than 128.
  CHECK(contains(message_of(result, "out_of_memory"), "fit on 128"));
}

TEST_CASE("a GPU given only by its datasheet runs, and says that it is uncalibrated", "[layout]") {
  const std::string json = R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "model": "llama3-1b"})";
  const TrainingResult
      known = training_of(json),
      unknown = training_of(
          json, {R"(cluster.gpu={"memory_gib": 96, "memory_gb_s": 4000, "bf16_tflops": 1200, "tdp_w": 800})"});
  CHECK(message_of(known, "uncalibrated_gpu").empty());
  CHECK(contains(message_of(unknown, "uncalibrated_gpu"), "uncalibrated"));
  CHECK(unknown.time_error > known.time_error);
}

TEST_CASE("a model with linear attention says that its layers are uncalibrated", "[layout]") {
  const std::string json = R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "model": "llama3-1b"})";
  const TrainingResult plain = training_of(json), hybrid = training_of(json, {"model.linear_layers=12"});
  CHECK(message_of(plain, "uncalibrated_layers").empty());
  CHECK(contains(message_of(hybrid, "uncalibrated_layers"), "gated_deltanet"));
  CHECK(hybrid.time_error > plain.time_error);
}

TEST_CASE("with fewer micro batches than stages, the zero-bubble search still finds the best", "[layout]") {
  const std::string json = R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "model": "llama3-8b",
    "training": {"schedule": "zero_bubble", "global_batch": 1, "layout": {"tp": 1, "cp": 1}}})";
  CHECK(training_of(json).step.time <= training_of(json, {"training.layout.pp=8"}).step.time);
}

TEST_CASE("a speed that one source or none has measured gets a warning and a wider range", "[layout]") {
  // The shipped table has FP8 runs on the B200 from several sources, and no bf16 run on AMD.
  const std::string json = R"({"cluster": {"gpu": "b200", "gpus": 8}, "model": "llama3-1b"})";
  const TrainingResult thin = training_of(json, {"training.precision=fp8", "cluster.gpu.architecture.fp8_sources=1"}),
                       sound = training_of(json, {"training.precision=fp8"});
  CHECK(contains(message_of(thin, "thin_calibration"), "one source"));
  CHECK(message_of(sound, "thin_calibration").empty());
  CHECK(thin.time_error > sound.time_error);
  CHECK(contains(message_of(training_of(json, {"cluster.gpu=mi350x"}), "thin_calibration"), "an estimate"));
}

TEST_CASE("a fault that slows the job is named with its cost", "[layout]") {
  const std::string json =
      R"({"cluster": {"gpu": "h100-sxm", "gpus": 16, "faults": [{"kind": "gpu", "speed": 0.5}]}, "model": "llama3-1b", "training": {"layout": {"tp": 1, "pp": 1}}})";
  CHECK(contains(message_of(training_of(json), "faults_slow_the_step"), "Repaired"));
  CHECK(message_of(training_of(json, {"cluster.faults.0.speed=1"}), "faults_slow_the_step").empty());
}

TEST_CASE("faults that stop the job are an error, and the report is still made", "[layout]") {
  const std::string json =
      R"({"cluster": {"gpu": "h100-sxm", "gpus": 16, "faults": [{"kind": "switch"}]}, "model": "llama3-8b", "training": {"layout": {"tp": 1, "pp": 1}}})";
  CHECK(contains(message_of(training_of(json), "partitioned"), "no working NIC"));
}

}  // namespace
}  // namespace flopcast::core
