#include "engine/io/files/text_file.hpp"
#include "tests/cli/shell.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::core {

TEST_CASE_METHOD(Shell, "A training log is checked, and calibrating on it brings the model nearer", "[training_log]") {
  write("s.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "model": "llama3-8b",
      "training": {"global_batch": 64, "seq_len": 8192,
                   "layout": {"tp": 2, "pp": 1, "cp": 1, "micro_batch": 1, "zero": 1, "recompute": "none"}}})");
  // 6 s is an MFU of 28%, where this job reaches about 50%.
  write("job.log",
        " iteration 1/ 9 | elapsed time per iteration (ms): 20000.0 |\n"
        " iteration 2/ 9 | elapsed time per iteration (ms): 6000.0 |\n");
  const Finished before = run("cat job.log | flopcast check s.json - --format json");
  CHECK(before.status == 3);
  CHECK(before.at("runs.0.step_time_s.measured").number() == Approx(6));

  CHECK(contains(run("flopcast validate job.log").errors, "--scenario: missing"));
  CHECK(run("cat job.log | flopcast validate - --scenario s.json").status == 0);
  REQUIRE(run("flopcast calibrate job.log --scenario s.json --output fitted.json").status == 0);
  const Finished after = run("flopcast check s.json job.log --set catalog=fitted.json --format json");
  CHECK(after.at("runs.0.share_of_predicted").number() > before.at("runs.0.share_of_predicted").number());
}

TEST_CASE_METHOD(Shell, "validate takes nccl-tests' JSON, and refuses a scenario in its place", "[calibration]") {
  write("s.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}})");
  write("report.json", read_text(FLOPCAST_SOURCE_DIR "/fuzz/inputs/nccl_log/report.json"));
  CHECK(contains(run("flopcast validate report.json --scenario s.json").output, "256 MiB and up"));
  CHECK(contains(run("flopcast validate s.json --scenario s.json").errors, "not a file of measurements"));
}

TEST_CASE_METHOD(Shell, "A narrow link fails the check, and a host's description stays text", "[cabling]") {
  write("s.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}})");
  std::string text = read_text(FLOPCAST_SOURCE_DIR "/fuzz/inputs/ibnetdiscover/two-rails.txt");
  for (std::size_t at = 0; (at = text.find("\"node", at)) != std::string::npos;) text.replace(at, 5, "\"=<b>\a");
  write("fabric.txt", text);
  const Finished result = run("flopcast check s.json fabric.txt --report r.html");
  CHECK(result.status == 3);
  CHECK(contains(result.output, "2xNDR"));
  CHECK_FALSE(contains(result.output, "\a"));
  const std::string html = read_text(path("r.html"));
  CHECK(contains(html, "=&#60;b&#62;"));
  CHECK_FALSE(contains(html, "=<b>"));
  CHECK(contains(run("flopcast check s.json fabric.txt --format csv").output, "'=<b>"));
  CHECK(contains(run("flopcast calibrate fabric.txt").errors, "nothing to fit"));
}

}  // namespace flopcast::core
