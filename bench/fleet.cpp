// A million jobs on 16,384 GPUs, and how the time grows with the jobs, at ease and overloaded.
#include <fmt/core.h>
#include <sys/resource.h>

#include "bench/stopwatch.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/standard_library.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/report.hpp"
#include "models/scenario/scenario.hpp"

namespace {

using namespace flopcast::core;

constexpr double most_seconds = 3, most_mib = 500, most_growth = 15;

struct Case {
  const char* name;
  double load;     // work offered over work that the cluster can do
  bool contested;  // priorities, quotas and loose time limits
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
  return resolve(parse_document(text, "bench"), standard_library());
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

}  // namespace

int main() {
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
  fmt::print("peak memory {:.0f} MiB (limit {})\n", peak_mib(), most_mib);
  return within && peak_mib() <= most_mib ? 0 : 1;
}
