#include <fmt/core.h>

#include <algorithm>

#include "models/demand/fleet_job.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using namespace units;
using Rows = std::vector<std::vector<double>>;

JobTrace trace_of(std::string_view text, const std::string& columns = "") {
  const ScratchFolder folder;
  return *test_library().read_job_trace({folder.write("trace", text)}, Value::object({{"columns", columns}}));
}

// Submit, duration and GPUs.
Rows rows_of(const JobTrace& trace) {
  Rows rows;
  for (const FleetJob& job : trace.jobs) rows.push_back({job.submit / second, job.duration / second, job.gpus});
  return rows;
}

int skipped(const JobTrace& trace, std::string_view words) {
  const auto found =
      std::ranges::find_if(trace.skipped, [&](const SkippedRows& rows) { return contains(rows.reason, words); });
  return found == trace.skipped.end() ? 0 : found->count;
}

TEST_CASE("A CSV is read under the usual names, in any order of rows", "[fleet]") {
  const char* text = GENERATE(
      "timestamp,duration,num_gpus\n2026-03-04 10:01:00,1800,8\n2026-03-04 10:00:00,3600,2\n",
      "job_id,gpu_num,submit_time,duration\n1,2,2026-03-04 10:00:00+08:00,3600\n1,8,2026-03-04 02:01:00Z,1800\n",
      "Submit Time;Duration (h);GPUs\r\n100;1,0;2\r\n\r\n160;0,5;8\r\n",
      "submit_s,duration_minutes,gpus\n0,60,2\n60,30,8\n",
      "submit_time,start_time,end_time,gpus\n0,5,3605,2\n60,100,1900,8\n");
  CAPTURE(text);
  CHECK(rows_of(trace_of(text)) == Rows{{0, 3600, 2}, {60, 1800, 8}});
}

TEST_CASE("A CSV may give teams, priorities, limits and parts of a GPU", "[fleet]") {
  const JobTrace trace = trace_of(
      "submit_time,duration,num_gpu,gpu_milli,team,priority,time_limit\n"
      "2026-03-04 06:00:00,10,1,250,vision,-3,60\n2026-03-04 07:00:00,10,4,1000,speech,,\n");
  CHECK(rows_of(trace) == Rows{{0, 10, 0.25}, {3600, 10, 4}});
  CHECK(trace.teams[trace.jobs[1].kind] == "speech");
  CHECK(trace.jobs[0].priority == -3);
  CHECK(trace.jobs[0].limit == minute);
  CHECK(trace.start_in_week / hour == Approx(2 * 24 + 6));  // a Wednesday
}

TEST_CASE("Rows that are no jobs are counted and explained", "[fleet]") {
  const JobTrace trace = trace_of("submit,duration,gpus\n0,10,1\n1,10,0\n2,,1\n3,-1,1\n,5,1\n5,5,\n6,10,0\n");
  CHECK(trace.jobs.size() == 1);
  CHECK(skipped(trace, "no GPUs") == 2);
  for (const char* words : {"no duration", "negative", "no submit time", "no GPU count"})
    CHECK(skipped(trace, words) == 1);
  CHECK(trace.skipped.front().first_line == 3);
}

TEST_CASE("sacct's steps, requeues, repeats and typed GPUs count once", "[fleet]") {
  const JobTrace trace = trace_of(
      "JobID|Account|Submit|Start|Elapsed|State|Timelimit|AllocTRES|JobName\n"
      "7|ml|2026-01-05T00:00:00|2026-01-05T00:10:00|1-02:00:00|CANCELLED by "
      "5|2-00:00:00|gres/gpu:a100=2,gres/gpu=2|a|b\n"
      "7.batch||2026-01-05T00:10:00|2026-01-05T00:10:00|1-02:00:00|CANCELLED||gres/gpu=2|batch\n"
      "8_3|ml|2026-01-05T00:01:00|2026-01-05T00:01:00|00:10:00|REQUEUED|UNLIMITED|gres/gpu:h100=4,gres/gpumem=80G|c\n"
      "8_3|ml|2026-01-05T00:01:00|2026-01-05T00:01:00|00:10:00|REQUEUED|UNLIMITED|gres/gpu:h100=4,gres/gpumem=80G|c\n"
      "8_3|ml|2026-01-05T00:11:00|2026-01-05T00:20:00|00:05:00|COMPLETED|UNLIMITED|gres/gpu:h100=4|c\n"
      "9|ml|2026-01-05T00:02:00|Unknown|00:00:00|PENDING|01:00:00||d\n"
      "10|ml|2026-01-05T00:03:00|2026-01-05T00:03:00|00:01:00|FAILED|01:00:00|cpu=4,mem=250G|e\n"
      "11|ml|2026-01-05T00:04:00|2026-01-05T00:04:00|00:01:00|RUNNING|01:00:00|gres/gpu:3g.40gb=1,gres/gpu=1|f\n");
  CHECK(rows_of(trace) == Rows{{0, 26 * 3600, 2}, {60, 900, 4}, {240, 60, 0.5}});
  CHECK(trace.jobs[0].limit == 2 * day);
  for (const char* words : {"steps", "requeues", "repeat", "never started", "no GPUs"})
    CHECK(skipped(trace, words) == 1);
}

TEST_CASE("sacct's fixed widths are read, with ids cut short", "[fleet]") {
  const auto table = [](const char* resources) {
    return fmt::format(
        "       JobID              Submit    Elapsed            AllocTRES\n"
        "------------ ------------------- ---------- --------------------\n"
        "6539191_195  2026-01-05T00:00:00   00:01:40 {:>20}\n"
        "6539191_195+ 2026-01-05T00:00:00   00:01:40     cpu=1,gres/gpu=2\n"
        "6539192      2026-01-05T00:00:30   00:00:10     gres/gpu=1,mem=+\n"
        "6539192.bat+ 2026-01-05T00:00:30   00:00:10     gres/gpu=1,mem=+\n",
        resources);
  };
  CHECK(rows_of(trace_of(table("cpu=1,gres/gpu=2"))) == Rows{{0, 100, 2}, {30, 10, 1}});
  CHECK(contains(refusal_of([&] { trace_of(table("cpu=16,gres/gpu=1+")); }), "--parsable2"));
}

TEST_CASE("sacct with a long delimiter, a newline in a cell and a column printed twice", "[fleet]") {
  CHECK(rows_of(trace_of("JobID|#End|#Submit|#SubmitLine|#Elapsed|#AllocTRES|#End\n"
                         "1|#x|#2026-01-05T00:00:00|#sbatch a ||\n b|#00:00:09|#gres/gpu=16|#x\n")) ==
        Rows{{0, 9, 16}});
}

TEST_CASE("sacct with no header is read in the manual's order, or in the one given", "[fleet]") {
  const JobTrace usual = trace_of("1|ml|2026-01-05T00:00:00|2026-01-05T00:00:00|00:00:09|01:00:00|gres/gpu=2\n");
  CHECK(rows_of(usual) == Rows{{0, 9, 2}});
  CHECK(contains(usual.findings.at(0).message, "no header"));
  const char* other = "gres/gpu=2|1|00:00:09|2026-01-05T00:00:00\n";
  CHECK(rows_of(trace_of(other, "AllocTRES%60,JobID,Elapsed,Submit")) == Rows{{0, 9, 2}});
  CHECK(contains(refusal_of([&] { trace_of(other); }), "demand.trace_columns"));
}

TEST_CASE("The Standard Workload Format is read, with -1 for unknown", "[fleet]") {
  const JobTrace trace = trace_of(
      "; Version: 2.2\n; Note: submit, run, group\n"
      "  1  10  5 100  4 -1 -1  4 300 -1 1 3  2 -1 1 -1 -1 -1\n"
      "  2  25  0  50 -1 -1 -1 16  -1 -1 0 3 -1 -1 1 -1 -1 -1\n"
      "  3  30 -1  -1 -1 -1 -1  8  60 -1 5 3  2 -1 1 -1 -1 -1\n");
  CHECK(rows_of(trace) == Rows{{0, 100, 4}, {15, 50, 16}});
  CHECK(trace.jobs[0].limit == 300 * second);
  CHECK(skipped(trace, "unknown") == 1);
}

TEST_CASE("A trace that cannot be used is refused, and the message says why", "[fleet]") {
  const auto [text, words] = GENERATE(table<std::string, std::string>({
      {"JobID|State|Elapsed\n1|COMPLETED|00:00:07\n", "the submit time"},
      {"JobID|State|Elapsed\n1|COMPLETED|00:00:07\n", "AllocTRES"},
      {"submit,duration,gpus\n", "no rows"},
      {"submit,duration,gpus\n0,10,0\n", "1 with no GPUs"},
      {"submit,duration,gpus\n0,10,many\n", "\"many\""},
      {"submit,duration,gpus\n0,1e15,1\n", "1 that ran for over ten years"},
      {"submit,duration,gpus\n03/04/2026,10,1\n", "day or the month"},
  }));
  const std::string& file = text;
  const std::string message = refusal_of([&] { trace_of(file); });
  CAPTURE(message);
  CHECK(contains(message, words));
}

}  // namespace
}  // namespace flopcast::core
