// A million jobs on 16,384 GPUs, and how the time grows with the jobs, at ease and overloaded, and
// in three pools whose jobs share their uplinks.
// Then two million, from a sacct dump.
#include <fmt/chrono.h>
#include <fmt/os.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "bench/stopwatch.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/standard_library.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/report.hpp"
#include "models/base/random.hpp"
#include "models/scenario/scenario.hpp"

namespace {

using namespace flopcast::core;

constexpr double most_seconds = 3, most_seconds_with_pools = 10, most_mib = 500, most_growth = 15,
                 most_sacct_seconds = 6;

struct Case {
  const char* name;
  double load;     // work offered over work that the cluster can do
  bool contested;  // priorities, quotas and loose time limits
  bool pools = false;
};

// Mostly small jobs, with most of the GPU time in large ones. 2,740 a day make a million a year.
Resolved scenario_for(const Case& test, double years) {
  const double hours = test.load * 16384 * 24 / (2400 * 2.5 + 320 * 24 + 20 * 448);
  const auto rules = [&](int priority) {
    return test.contested ? fmt::format(R"(, "priority": {}, "time_limit_hours": {})", priority, 4 * hours) : "";
  };
  const std::string text = fmt::format(
      R"({{"cluster": {{"gpu": "h100-sxm", "gpus": 16384}}, "finance": {{"years": {0}}}, "demand": {{"teams": [{5}], "jobs": [
        {{"team": "a", "arrivals_per_day": 2400, "gpus": [1, 1, 1, 2, 2, 8], "duration_hours": {1}, "daily_swing": 0.5{2}}},
        {{"team": "b", "arrivals_per_day": 320, "gpus": [4, 12, 16, 64], "duration_hours": {1}{3}}},
        {{"team": "b", "arrivals_per_day": 20, "gpus": [128, 128, 512, 1024], "duration_hours": {1}{4}}}]}}}})",
      years, hours, rules(0), rules(1), rules(2),
      test.contested ? R"({"name": "a", "quota_gpus": 4096}, {"name": "b", "quota_gpus": 12288})" : "");
  Document document = parse_document(text, "bench");
  if (test.pools) {
    const Document pools = parse_document(R"({
      "cluster": {"gpu": "h100-sxm", "gpus": 8192, "age_months": 12, "fabric": {"oversubscription": 4, "rail_optimized": false}},
      "pools": [{"gpu": "a100-sxm-80gb", "gpus": 4096, "age_months": 40, "fabric": {"oversubscription": 2}},
                {"gpu": "b200", "gpus": 4096, "start_month": 1, "fabric": {"transport": "roce", "oversubscription": 2}}]})",
                                          "bench");
    document.own = overlaid(document.own, pools.own);
  }
  return resolve(document, standard_library());
}

double peak_mib() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

// Returns the CPU seconds of drawing the jobs, simulating them and summing up.
double run(const Case& test, double years) {
  const Resolved resolved = scenario_for(test, years);
  Context context;
  const Stopwatch watch;
  const FleetResult fleet = study_fleet(fleet_input(resolved, {}), {Depth::figures}, context);
  const double cpu = watch.cpu(), wall = watch.wall();
  fmt::print("{:<24}{:>10}{:>10}{:>12.1f}%{:>9.3f}{:>9.3f}\n", test.name, fleet.detail->jobs.submitted,
             fleet.detail->jobs.waiting, 100 * fleet.utilization, cpu, wall);
  return cpu;
}

// A year of the same mix of sizes, at 80% load.
void write_sacct_dump(const std::string& path, int jobs) {
  constexpr std::time_t new_year = 1'767'225'600;
  constexpr std::array small = {1, 1, 1, 2, 2, 8};
  constexpr std::array middling = {4, 12, 16, 64}, large = {128, 128, 512, 1024};
  RandomStream random(1, "sacct");
  auto file = fmt::output_file(path);
  file.print("JobIDRaw|Account|Submit|Start|Elapsed|Timelimit|AllocTRES\n");
  for (int job = 0; job < jobs; ++job) {
    const std::time_t submit = new_year + std::time_t{365} * 86400 * job / jobs;
    const int draw = random.below(2740);
    const int gpus = draw < 2400 ? small[random.below(6)] : (draw < 2720 ? middling : large)[random.below(4)];
    const int elapsed = 1 + static_cast<int>(25'000 * random.exponential());
    file.print(
        "{0}|team{1}|{2:%FT%T}|{3:%FT%T}|{4}-{5:02}:{6:02}:{7:02}|7-00:00:00|"
        "billing={8},cpu={8},gres/gpu:h100={9},gres/gpu={9},mem={9}00G,node={10}\n",
        1'000'000 + job, random.below(40), fmt::gmtime(submit), fmt::gmtime(submit + random.below(600)),
        elapsed / 86400, elapsed / 3600 % 24, elapsed / 60 % 60, elapsed % 60, 8 * gpus, gpus, (gpus + 7) / 8);
  }
}

// Returns the CPU seconds of all that `simulate` does with it.
double replay_sacct_dump(int jobs) {
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("flopcast-bench-{}", getpid());
  write_sacct_dump(path, jobs);
  Document document = parse_document(R"({"cluster": {"gpu": "h100-sxm", "gpus": 16384}})", "bench");
  document.set("demand.trace", path.string());
  Context context;
  const Stopwatch watch;
  const Resolved resolved = resolve(document, standard_library());
  const double reading = watch.cpu();
  const Report report = simulate(resolved, {}, context);
  const double cpu = watch.cpu();
  fmt::print(
      "a sacct dump of {} jobs in {:.2f} s, {:.2f} s of it reading (limit {}); {:.1f}% utilization, {:.0f} MiB\n",
      report.fleet.detail->jobs.submitted, cpu, reading, most_sacct_seconds, 100 * report.fleet.utilization,
      peak_mib());
  std::filesystem::remove(path);
  return cpu;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): a benchmark may as well abort
  fmt::print("{:<24}{:>10}{:>10}{:>13}{:>9}{:>9}\n", "16,384 GPUs", "jobs", "waiting", "utilization", "CPU s",
             "wall s");
  bool within = true;
  for (const Case& test : {Case{"80% load", 0.8, false}, Case{"150% load", 1.5, false},
                           Case{"80% load, contested", 0.8, true}, Case{"150% load, contested", 1.5, true}}) {
    const double tenth = run(test, 0.1), million = run(test, 1);
    fmt::print("  a million jobs in {:.2f} s (limit {}); ten times the jobs take {:.1f} times as long (about 10)\n",
               million, most_seconds, million / tenth);
    within = within && million <= most_seconds && million / tenth <= most_growth;
  }
  for (const Case& test :
       {Case{"3 pools, 80% load", 0.8, false, true}, Case{"3 pools, 150%, contested", 1.5, true, true}}) {
    const double million = run(test, 1);
    fmt::print("  a million jobs on shared fabrics in {:.2f} s (limit {})\n", million, most_seconds_with_pools);
    within = within && million <= most_seconds_with_pools;
  }
  fmt::print("peak memory {:.0f} MiB (limit {})\n", peak_mib(), most_mib);
  within = within && peak_mib() <= most_mib;
  return replay_sacct_dump(2'000'000) <= most_sacct_seconds && within ? 0 : 1;
}
