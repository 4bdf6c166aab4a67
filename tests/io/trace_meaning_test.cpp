#include <fmt/core.h>

#include <algorithm>

#include "engine/io/scenario/scenario_file.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/report.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using DemandSettings = std::vector<std::string>;  // as --set takes them, less "demand."

const std::string sacct_header = "JobIDRaw|Account|Submit|Start|Elapsed|Timelimit|AllocTRES\n";

// A trace, replayed on 64 GPUs.
class Replayed {
 public:
  explicit Replayed(const std::string& text, const DemandSettings& settings = {}) {
    const ScratchFolder folder;
    Document document = parse_document(R"({"cluster": {"gpu": "h100-sxm", "gpus": 64}})", "s.json");
    apply_setting(document, "demand.trace", folder.write("trace", text));
    for (const std::string& setting : settings) {
      const std::size_t equals = setting.find('=');
      apply_setting(document, "demand." + setting.substr(0, equals), setting.substr(equals + 1));
    }
    Context context;
    fleet_ = simulate(resolve(document, test_library()), {Depth::figures}, context).fleet;
  }

  Approx gpu_hours() const { return Approx(fleet_.detail->asked / units::hour); }
  Approx utilization() const { return Approx(fleet_.utilization); }
  int jobs() const { return fleet_.detail->jobs.submitted; }
  std::size_t teams() const { return fleet_.detail->teams.size(); }
  std::string finding(std::string_view code) const {
    std::string messages;
    for (const Finding& each : fleet_.findings) messages += each.code == code ? each.message : "";
    return messages;
  }

 private:
  FleetResult fleet_;
};

std::string sacct_row(std::string_view id, std::string_view team, std::string_view submit, std::string_view start,
                      std::string_view elapsed, std::string_view tres) {
  return fmt::format("{}|{}|{}:00:00|{}:00:00|{}:00:00|7-00:00:00|{}\n", id, team, submit, start, elapsed, tres);
}

// 56 GPUs, for each of the first ten days of 2026.
std::string ten_busy_days() {
  std::string rows;
  for (int day = 1; day <= 10; ++day) {
    const std::string midnight = fmt::format("2026-01-{:02}T00", day);
    rows += sacct_row(std::to_string(100 + day), "lab", midnight, midnight, "24", "gres/gpu=56");
  }
  return rows;
}

TEST_CASE("Rows with one id are a resize, a requeue, a repeat or another job", "[fleet]") {
  const std::string first = sacct_header + sacct_row("10", "a", "2026-03-02T00", "2026-03-02T00", "01", "gres/gpu=64");
  const auto with = [&](const char* team, const char* time, const char* elapsed, const char* tres) {
    return Replayed(first + sacct_row("10", team, time, time, elapsed, tres));
  };
  CHECK(with("a", "2026-03-02T01", "24", "gres/gpu=8").gpu_hours() == 64 + 8 * 24);
  const Replayed requeued = with("a", "2026-03-02T01", "02", "gres/gpu=64");
  CHECK(requeued.gpu_hours() == 3 * 64);
  CHECK(requeued.jobs() == 1);
  CHECK(with("a", "2026-03-02T00", "05", "gres/gpu=64").gpu_hours() == 5 * 64);  // from a later dump
  const Replayed reused = with("b", "2026-09-07T00", "100", "gres/gpu=1");
  CHECK(reused.gpu_hours() == 164);
  CHECK(reused.teams() == 2);
  CHECK(with("a", "2026-09-07T00", "01", "gres/gpu=64").jobs() == 2);
}

TEST_CASE("A job from before the window counts from the window's start", "[fleet]") {
  const std::string text =
      sacct_header + sacct_row("1", "lab", "2025-10-01T00", "2025-12-31T12", "24", "gres/gpu=1") + ten_busy_days();
  const Replayed replay(text);
  CHECK(replay.utilization() == (56 * 240 + 12) / (64.0 * 240));
  CHECK(contains(replay.finding("trace_window"), "2026-01-01 00:00:00"));
  CHECK(contains(replay.finding("trace_window"), "line 2"));
  CHECK(Replayed(text, {"trace_start=2025-12-31"}).gpu_hours() == 56 * 240 + 24);
  CHECK(Replayed(text, {"trace_start=2026-01-03 12:00", "trace_end=2026-01-05 06:00"}).gpu_hours() == 56 * 42);

  const Replayed whole(sacct_header + ten_busy_days());
  CHECK(whole.finding("trace_window").empty());
  CHECK(whole.finding("trace_outlier").empty());
}

TEST_CASE("A long trail of earlier jobs does not move the window", "[fleet]") {
  // An hour's job each minute for a day, after twenty from the week before that end in its first hours.
  std::string text = "submit,start,end,gpus\n";
  constexpr int opens = 7 * 86400;
  for (int i = 0; i < 20; ++i) text += fmt::format("{0},{0},{1},0.1\n", i * 30'000, opens + 3600);
  for (int i = 0; i < 1440; ++i) text += fmt::format("{0},{0},{1},1\n", opens + 60 * i, opens + 60 * i + 3600);
  CHECK(Replayed(text).gpu_hours() == 1440 + 2);
}

TEST_CASE("One row that decides a total is named, and the remedy works", "[fleet]") {
  const auto with = [](const char* time, const char* elapsed, const char* tres) {
    return sacct_header + ten_busy_days() + sacct_row("1", "lab", time, time, elapsed, tres);
  };
  const std::string early = with("2025-10-01T00", "01", "gres/gpu=1"), late = with("2026-06-01T00", "01", "gres/gpu=1");
  CHECK(contains(Replayed(early).finding("trace_outlier"), "line 12"));
  CHECK(contains(Replayed(early).finding("trace_outlier"), "demand.trace_start to \"2026-01-01 00:00:00\""));
  CHECK(Replayed(early, {"trace_start=2026-01-01 00:00:00"}).utilization() == 56 / 64.0);
  CHECK(contains(Replayed(late).finding("trace_outlier"), "demand.trace_end to \"2026-01-11 00:00:00\""));
  CHECK(Replayed(late, {"trace_end=2026-01-11 00:00:00"}).utilization() == 56 / 64.0);
  CHECK(contains(Replayed(with("2026-01-02T00", "24", "gres/gpu=560")).finding("trace_outlier"),
                 "line 12 of the trace, 560 GPUs for 24.0 h, is 50%"));
}

TEST_CASE("A row that is impossible is skipped and counted by its reason", "[fleet]") {
  const auto [row, reason] = GENERATE(table<std::string, std::string>({
      {"1767225600,0,1767229200,8,", "1 that never started"},
      {"1767225600,-1,1767229200,8,", "1 that never started"},
      {"1767225600,4294967294,1767229200,8,", "1 that never started"},
      {"1767225600,1970-01-01 01:00:00,1767229200,8,", "1 that never started"},
      {"1767225600,,1767229200,8,", "1 that never started"},
      {"1767225600,1767225600,,8,PENDING", "1 that never started"},
      {"1767225600,1767225600,,8,Failed", "1 with no duration"},
      {"1767225600,1767229200,1767225600,8,", "1 that ended before they started"},
      {"1767225600,1767220000,1767229200,8,", "1 that started before they were submitted"},
      {"1767225600,1767225600,3767225600,8,", "1 that ran for over ten years"},
      {"1767225600,1767225600,1767229200,4294967295,", "1 with over ten million GPUs"},
      {"5,5,3605,8,", "1 with a time decades from the others'"},
      {",,,9,Total", "1 of totals"},
  }));
  CAPTURE(row);
  const Replayed replay("submit_time,start_time,end_time,gpus,state\n" + row +
                        "\n1767225600,1767225600,1767232800,1,\n");
  CHECK(replay.gpu_hours() == 2);
  CHECK(contains(replay.finding("trace_rows_skipped"), reason + " (first on line 2)"));
}

TEST_CASE("A row of totals is no job, but a job may be called total", "[fleet]") {
  const std::string rows = "name,submit,duration,gpus\na,0,3600,2\nb,60,3600,3\n";
  CHECK(Replayed(rows + "Total,60,7200,5\n").gpu_hours() == 5);
  CHECK(Replayed(rows + "total,60,3600,1\n").gpu_hours() == 6);
}

TEST_CASE("Records that cross the window are clipped to it", "[fleet]") {
  const std::string text =
      "name,gpu_request,creation_time,scheduled_time,deletion_time\n"
      "before,1,,,36000\ninside,1,3600,3600,7200\nafter,1,0,0,\nthroughout,1,,,\n";
  CHECK(Replayed(text).gpu_hours() == 10 + 1 + 10 + 10);
  CHECK(contains(Replayed(text).finding("trace_open_ended"), "3 jobs"));
  CHECK(Replayed(text, {"trace_end=72000"}).gpu_hours() == 10 + 1 + 20 + 20);
  CHECK(Replayed("submit,start,end,gpus\n0,0,43200,1\n3600,3600,0,1\n").gpu_hours() == 12 + 11);
  CHECK(Replayed("JobID|Submit|Start|End|State|AllocTRES\n"
                 "1|2026-01-01T00:00:00|2026-01-01T00:00:00|Unknown|RUNNING|gres/gpu=2\n"
                 "2|2026-01-01T00:00:00|2026-01-01T00:00:00|2026-01-01T03:00:00|COMPLETED|gres/gpu=1\n")
            .gpu_hours() == 9);
}

TEST_CASE("Instances and parts of a GPU count as what they hold", "[fleet]") {
  CHECK(Replayed(
            "job_name,task_name,inst_num,status,start_time,end_time,plan_gpu\n"
            "ja,worker,1.0,Terminated,1000000.0,1003600.0,50.0\njb,worker,4.0,Terminated,1000600.0,1004200.0,100.0\n")
            .gpu_hours() == 4.5);
  CHECK(Replayed("submit,duration,GPUs (%)\n0,3600,50\n0,3600,25%\n").gpu_hours() == 0.75);

  const auto row = [](const char* id, const char* elapsed, const char* tres) {
    return sacct_row(id, "lab", "2026-03-02T00", "2026-03-02T00", elapsed, tres);
  };
  const std::string shared = sacct_header + row("10", "01", "gres/gpu=1") +
                             row("11", "100", "gres/shard:a100=16,gres/shard=16") + row("12", "100", "gres/mps=50");
  CHECK(Replayed(shared).gpu_hours() == 1 + 50);
  CHECK(contains(Replayed(shared).finding("trace_shards"), "100 hours of 1 job, or 1,600 shard-hours"));
  CHECK(Replayed(shared, {"trace_layout.shards_per_gpu=64", "trace_layout.mps_per_gpu=200"}).gpu_hours() ==
        1 + 25 + 25);
}

TEST_CASE("Ids that a spreadsheet has rewritten are still jobs", "[fleet]") {
  const auto row = [](const char* id) {
    return sacct_row(id, "lab", "2026-01-01T00", "2026-01-01T00", "02", "gres/gpu=1");
  };
  CHECK(Replayed(sacct_header + row("101.0") + row("102.0")).gpu_hours() == 4);
  CHECK(Replayed(sacct_header + row("101.0") + row("101.0") + row("101.1")).gpu_hours() == 2);
  CHECK(Replayed(sacct_header + row("101.0") + row("102")).gpu_hours() == 2);
  CHECK(Replayed(sacct_header + row("1.2E+07") + row("1.2E+07")).gpu_hours() == 4);
}

TEST_CASE("A few jobs or a few days are too short a sample", "[fleet]") {
  const auto warned = [](int jobs, int seconds_apart) {
    std::string text = "submit,duration,gpus\n";
    for (int i = 0; i < jobs; ++i) text += fmt::format("{},600,8\n", i * seconds_apart);
    return !Replayed(text).finding("trace_too_short").empty();
  };
  CHECK(warned(2, 30 * 86400));
  CHECK(warned(100, 600));
  CHECK_FALSE(warned(100, 86400));
}

TEST_CASE("The user's columns and units win over the usual ones", "[fleet]") {
  const std::string text =
      "submit,duration,wall,gpu,cards,worker_num,account,who\n0,1,90,A100,250,9,x,a\n5,1,30,A100,500,9,x,b\n";
  const Replayed replay(text, {R"(trace_layout={"duration": {"column": "wall", "unit": "min"}, "team": "who",
                                 "gpus": {"column": "Cards", "unit": "milli"}, "instances": "none"})"});
  CHECK(replay.gpu_hours() == 1.5 * 0.25 + 0.5 * 0.5);
  CHECK(replay.teams() == 2);
  CHECK(Replayed("JobID|Submit|Elapsed|NNodes\n1|2026-01-01|01:00:00|2\n1.batch|2026-01-01|01:00:00|1\n",
                 {"trace_layout.gpus=NNodes", "trace_layout.gpus.unit=8"})
            .gpu_hours() == 16);
}

// A trace that is refused with the settings `before`, in these words, and read with those `after`.
struct Remedy {
  std::string text, words;
  DemandSettings after;
  double gpu_hours = 0;
  DemandSettings before;
  std::string mended_text;  // where the remedy is to change the file
};

TEST_CASE("Every remedy for a trace works when it is followed", "[fleet]") {
  const std::string database =
      "id_job,time_submit,time_start,time_end,tres_alloc\n"
      "11,1610000000,1610000000,1610003600,\"1=20,2=170000,4=1,1002=1\"\n"
      "12,1610000600,1610000600,1610004200,\"1=40,2=340000,4=1,1002=2\"\n";
  const auto sacct = [](const char* tres) {
    return sacct_header + sacct_row("10", "lab", "2026-03-02T00", "2026-03-02T00", "01", tres);
  };
  const std::string plain = "submit,duration,gpus\n", one = plain + "0,3600,2\n";
  const std::vector<Remedy> remedies = {
      {database, "have 1002. Set demand.trace_layout.gpu_tres", {"trace_layout.gpu_tres=1002"}, 3},
      {database, "have 1002", {"trace_layout.gpu_tres=1002"}, 3, {"trace_layout.gpu_tres=1001"}},
      {sacct("cpu=64,node=2"), "AccountingStorageTRES=gres/gpu", {}, 16, {}, sacct("cpu=64,gres/gpu=16,node=2")},
      {sacct("cpu=64,node=2"), "gpu_tres to node", {"trace_layout.gpu_tres=node", "trace_layout.gpus.unit=8"}, 16},
      {"JobID|Submit|Elapsed|AllocTRES|AllocGRES\n1|2026-01-01|01:00:00|cpu=4|gpu:2\n",
       "trace_layout.tres",
       {"trace_layout.tres=AllocGRES"},
       2},
      {sacct("gres/shard=2"), "trace_layout.shards_per_gpu", {"trace_layout.shards_per_gpu=8"}, 0.25},
      {sacct("gres/gpu=two"), "like gres/gpu=8", {}, 8, {}, sacct("gres/gpu=8")},
      {"Wann;Dauer;Karten\n0;3600;2\n",
       "demand.trace_layout.submit, demand.trace_layout.duration, demand.trace_layout.gpus",
       {"trace_layout.submit=Wann", "trace_layout.duration=Dauer", "trace_layout.gpus=Karten"},
       2},
      {"submit,began,end,gpus\n0,0,3600,2\n", "demand.trace_layout.start", {"trace_layout.start=began"}, 2},
      {"submit,end,gpus\n0,3600,2\n", "demand.trace_layout.start", {"trace_layout.start=submit"}, 2},
      {"0,3600,2\n", "demand.trace_columns", {"trace_columns=submit,duration,gpus"}, 2},
      {one, "Did you mean \"gpus\"", {"trace_layout.gpus=gpus"}, 2, {"trace_layout.gpus=gpuz"}},
      {one, "Give percent, milli or a number", {"trace_layout.gpus.unit=percent"}, 0.02, {"trace_layout.gpus.unit=h"}},
      {one, "the like of \"10 min\"", {"trace_layout.duration.unit=10 min"}, 1200, {"trace_layout.duration.unit=%"}},
      {one, "Remove it", {}, 2, {"trace_layout.team.unit=h"}},
      {plain + "0,3600000000,2\n", "units in demand.trace_layout", {"trace_layout.duration.unit=us"}, 2},
      {plain + "03/04/2026,3600,2\n", "set demand.trace_layout.date_order", {"trace_layout.date_order=day-first"}, 2},
      {plain + "26/03/04,3600,2\n26/03/05,3600,2\n",
       "trace_layout.date_order",
       {"trace_layout.date_order=day-first"},
       4},
      {plain + "46085,3600,2\n", "add (s) to the heading", {}, 2, {}, "submit (s),duration,gpus\n46085,3600,2\n"},
      {plain + "0,1:30,2\n", "add (h) or (min)", {}, 3, {}, "submit,duration (h),gpus\n0,1:30,2\n"},
      {plain + "0,1:30,2\n", "add (h) or (min)", {}, 0.05, {}, "submit,duration (min),gpus\n0,1:30,2\n"},
      {"submit,duration,gpus,priority\n0,3600,2,4294901759\n", "priority to none", {"trace_layout.priority=none"}, 2},
      {"submit,start,end,gpus\n,,,2\n", "demand.trace_start and trace_end", {"trace_start=0", "trace_end=3600"}, 2},
      {one, "a period with jobs", {"trace_start=1800"}, 1, {"trace_start=2026-01-01"}},
      {one, "seconds on the trace's own clock", {"trace_end=1800"}, 1, {"trace_end=soon"}},
      {one, "Give a later time", {"trace_start=900", "trace_end=1800"}, 0.5, {"trace_start=900", "trace_end=5"}},
  };
  for (const Remedy& remedy : remedies) {
    const std::string message = refusal_of([&] { Replayed(remedy.text, remedy.before).jobs(); });
    CAPTURE(remedy.text, remedy.words, message);
    CHECK(contains(message, remedy.words));
    CHECK(Replayed(remedy.mended_text.empty() ? remedy.text : remedy.mended_text, remedy.after).gpu_hours() ==
          remedy.gpu_hours);
  }
}

}  // namespace
}  // namespace flopcast::core
