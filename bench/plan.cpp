// Whole runs of `plan`, and of a long `sweep`.
#include <fmt/format.h>

#include "bench/whole_run.hpp"

int main() {  // NOLINT(bugprone-exception-escape): a benchmark may as well abort
  using namespace flopcast::core;
  std::vector<int> sizes;
  std::vector<double> utilizations;
  for (int i = 1; i <= 100; ++i) {
    sizes.push_back(8 * i);
    utilizations.push_back(i / 100.0);
  }
  const std::string two_months = search_case("70b-in-60-days");
  return run_benchmarks({
      {"A 70B model in 45 days, on four GPUs", 5, {"plan", search_case("70b-in-45-days")}, 3},
      {"A 70B model in 60 days, on five GPUs", 10, {"plan", two_months}, 3},
      {"DeepSeek-V3 in 60 days", 20, {"plan", search_case("deepseek-plan")}, 3},
      {"A deadline that nothing meets, with no largest size",
       10,
       {"plan", two_months, "--set", "plan.deadline_days=0.5", "--set", "plan.max_gpus=null"},
       3,
       3},
      {"A sweep of 10,000 rows with no model",
       5,
       {"sweep", search_case("h200-512"), "--vary", fmt::format("cluster.gpus={}", fmt::join(sizes, ",")), "--vary",
        fmt::format("demand.utilization={}", fmt::join(utilizations, ","))},
       3,
       0,
       &ProcessUsage::cpu_s},
  });
}
