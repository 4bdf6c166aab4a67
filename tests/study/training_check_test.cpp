#include <fmt/core.h>
#include <cmath>

#include "engine/io/files/text_file.hpp"
#include "engine/io/readers/measurement_files.hpp"
#include "engine/io/readers/training_log.hpp"
#include "engine/present/training_check_answer.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace training_check_test {

constexpr const char* job = R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "model": "llama3-8b",
    "training": {"global_batch": 64, "seq_len": 8192, "layout": {"tp": 2, "pp": 1, "cp": 1, "micro_batch": 1, "zero": 1,
                 "sequence_parallel": true, "recompute": "none"}}})";

std::string sample(const std::string& name) {
  return read_text(FLOPCAST_SOURCE_DIR "/fuzz/inputs/training_log/" + name);
}

std::string iterations(const std::vector<double>& seconds) {
  std::string text;
  for (int line = 0; line < count_of(seconds); ++line) {
    text += fmt::format(" iteration {}/ 900 | elapsed time per iteration (ms): {:.1f} | global batch size: 64 |\n",
                        10 * (line + 1), 1000 * seconds[line]);
  }
  return text;
}

Answer checked(const std::string& log, std::initializer_list<std::string> settings = {}) {
  const Resolved resolved = resolved_of(job, settings);
  Context context;
  const std::vector<LoggedRun> runs = read_training_log({"job.log", std::make_shared<const std::string>(log)});
  return training_check_answer(resolved, study_training_check(resolved, runs, context));
}

TEST_CASE("A Megatron-LM log gives its median step, with start-up and a checkpoint set apart", "[training_log]") {
  const Answer answer = checked(sample("megatron.log"));
  CHECK(answer.workable);
  CHECK(number_in(answer, "runs.0.step_time_s.measured") == Approx(3.5));
  CHECK(number_in(answer, "runs.0.tokens_per_s.measured") == Approx(64 * 8192 / 3.5));
  CHECK(number_in(answer, "runs.0.peak_memory_gib.measured") == Approx(51200.0 / 1024));
  // 6 FLOPs for each of the 7.505B weights in GEMMs, and causal attention, over the H100's 989 TFLOP/s.
  const double flops = 6 * 7.505e9 + 6.0 * 32 * 4096 * 8192;
  CHECK(number_in(answer, "runs.0.mfu.measured") == Approx(flops * 64 * 8192 / 3.5 / 16 / 989e12).epsilon(0.005));
  CHECK(number_in(answer, "runs.0.stalls.0.lost_s") == Approx(10 * (4.7 - 3.5)));
  CHECK(answer.data.at_path("runs.0.stalls.0.kind")->text() == "checkpoint_or_evaluation");
  CHECK(finding_in(answer, "log_differs").empty());
}

TEST_CASE("A torchtitan log is predicted as it ran, and its rate gives the step", "[training_log]") {
  const Answer answer = checked(sample("torchtitan.log"));
  CHECK(answer.workable);
  CHECK(number_in(answer, "runs.0.step_time_s.measured") == Approx(8192 / 5800.0));
  CHECK(number_in(answer, "runs.0.steady_lines") == 5);
  for (const char* difference : {"training.gpus 8 (not 16)", "global_batch 8 (not 64)", "tp 1 (not 2)", "\"fsdp\""})
    CHECK_THAT(finding_in(answer, "log_differs"), Catch::Contains(difference));
}

TEST_CASE("A job fails just beyond the step's limit, which follows the model's error", "[training_log]") {
  TrainingResult predicted;
  predicted.step.time = 10 * units::second;
  predicted.time_error = 0.3;
  CHECK(step_limit(predicted).longest() / units::second == Approx(10 * std::pow(1.3, 2.4307)).epsilon(1e-4));
  predicted.time_error = 0.05;
  CHECK(step_limit(predicted).longest() / units::second == Approx(10 / 0.8));

  const double longest = number_in(checked(iterations({9, 4, 4})), "runs.0.step_time_s.longest");
  CHECK(checked(iterations(std::vector(8, 0.99 * longest))).workable);
  const Answer slow = checked(iterations(std::vector(8, 1.01 * longest)));
  CHECK_FALSE(slow.workable);
  CHECK_THAT(finding_in(slow, "training_slow"), Catch::Contains("one GPU"));
  CHECK_FALSE(finding_in(checked(iterations(std::vector(8, longest / 2))), "training_faster").empty());
}

TEST_CASE("A step as slow as over TCP is put down to sockets", "[training_log]") {
  const std::string any = iterations({9, 4, 4});
  const double over_tcp = number_in(checked(any, {"cluster.fabric.transport=tcp"}), "runs.0.step_time_s.predicted");
  const std::string log = iterations(std::vector(8, over_tcp));
  CHECK_THAT(finding_in(checked(log), "training_slow"), Catch::Contains("Most likely NCCL runs over TCP"));
  const Answer stated = checked("node1:7:7 [0] NCCL INFO Using network Socket\n" + log);
  CHECK(stated.data.at_path("runs.0.causes")->items().size() == 1);
  CHECK(stated.data.at_path("runs.0.causes.0.stated")->flag());
}

TEST_CASE("Slow warm-up, stalls and a lasting slowdown do not move the median", "[training_log]") {
  const Answer stalling = checked(iterations({30, 9, 5, 3.5, 3.5, 9.625, 3.5, 3.5, 3.5, 3.5}));
  CHECK(number_in(stalling, "runs.0.step_time_s.p90") == Approx(3.5));
  CHECK(number_in(stalling, "runs.0.warm_up_lines") == 3);
  CHECK_THAT(finding_in(stalling, "stalls"), Catch::Contains("20%"));  // 6.125 s of 30.625
  const Answer slowing = checked(iterations({9, 3.5, 3.5, 3.5, 3.5, 3.5, 3.5, 3.5, 5, 5, 5, 5, 5}));
  CHECK_THAT(finding_in(slowing, "slowed_down"), Catch::Contains("From step 90"));
}

TEST_CASE("A long slow start is no warm-up", "[training_log]") {
  std::vector<double> seconds(30, 7);
  seconds.resize(70, 3.5);
  // After ten lines of warm-up, 20 lines each lose 3.5 s of 20 x 7 + 40 x 3.5.
  CHECK_THAT(finding_in(checked(iterations(seconds)), "stalls"), Catch::Contains("25%"));
}

TEST_CASE("The log's sharding and rank order replace the scenario's", "[training_log]") {
  std::string log = sample("torchtitan.log");
  const std::string mesh = "['dp_shard'], [8]";
  log.replace(log.find(mesh), mesh.size(), "['pp', 'dp_shard'], [2, 4]");
  const Answer answer = checked(log, {"training.shard_gpus=2", "training.rank_order=tp-cp-pp-dp"});
  for (const char* difference : {"shard_gpus 4 (not 2)", "rank_order \"tp-cp-dp-pp\""})
    CHECK_THAT(finding_in(answer, "log_differs"), Catch::Contains(difference));
  CHECK(number_in(answer, "runs.0.step_time_s.predicted") == number_in(checked(log), "runs.0.step_time_s.predicted"));
}

TEST_CASE("A fit takes the job without the overlaps that it lacked, and none over sockets", "[training_log]") {
  const auto measured = [](const std::string& head) {
    const TestLog log{
        .training = read_training_log({"job.log", std::make_shared<const std::string>(head + iterations({9, 4}))})};
    const Resolved resolved = resolved_of(job);
    return resolve(logged_measurements(log, "job.log", resolved).measurements.at(0).scenario, *resolved.library)
        .scenario.training.stack;
  };
  const Stack stack = measured("tp_comm_overlap .... False\noverlap_grad_reduce .... False\n");
  CHECK(stack.id == measured("").id);
  CHECK(stack.tp_overlap == false);
  CHECK_FALSE(stack.gradient_overlap);
  CHECK(contains(refusal_of([&] { measured("NCCL INFO Using network Socket\n"); }), "TCP sockets"));
}

TEST_CASE("A log of another model or GPU, or with no sequence length, is refused", "[training_log]") {
  CHECK(contains(refusal_of([] { checked(sample("megatron.log"), {"model=llama3-70b"}); }), "80 layers"));
  CHECK(contains(refusal_of([] { checked(sample("torchtitan.log"), {"model=llama3-70b"}); }), "parameters"));
  CHECK(contains(refusal_of([] { checked(sample("torchtitan.log"), {"cluster.gpu=b200"}); }), "ran on NVIDIA H100"));
  CHECK(
      contains(refusal_of([] { checked("expert_model_parallel_size .... 8\n" + iterations({9, 4})); }), "no experts"));
  CHECK(contains(refusal_of([] { checked("num_experts .... 8\n" + iterations({9, 4})); }), "no experts"));
  CHECK(contains(refusal_of([] { checked(iterations({9, 4}), {"training.seq_len=null"}); }), "training.seq_len"));
}

}  // namespace training_check_test
}  // namespace flopcast::core
