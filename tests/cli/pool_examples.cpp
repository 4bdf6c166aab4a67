#include <cmath>
#include "tests/cli/example_checks.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::core {
namespace {

// The mean level in a year, counted from 0, of what starts at 1.
double level_in(int year, double growth) { return std::pow(1 + growth, year) * growth / std::log1p(growth); }

void check_three_pools(const Printed& printed) {
  const Value &report = printed.at(0), &pools = value_at(report, "pools");
  const Value& blackwell = item_with(pools, "name", "blackwell");
  CHECK(number_at(item_with(pools, "name", "ampere"), "capex_usd") == 0);
  CHECK(number_at(blackwell, "gpu_hours_by_year.0") == 0);
  CHECK(number_at(blackwell, "speed") == Approx(published::b200_speedup).epsilon(0.2));
  CHECK(number_at(report, "cost.capex_usd") == number_at(blackwell, "capex_usd"));
  // H100-hours a day, as arrivals x GPUs x hours. All of it is done in some pool, or in the cloud.
  const double growing = 60 * 224 / 3.0 + 20 * 7.25 * 28 + 80 / 1.4 * 24, notebooks = 8 * 12;
  double asked = 0, done = number_at(report, "fleet.cloud_gpu_hours");
  for (int year = 0; year < 3; ++year) {
    asked += 365 * (growing * level_in(year, 0.35) + notebooks);
    for (const Value& pool : pools.items())
      done += number_at(pool, "speed") * number_at(pool, "gpu_hours_by_year." + std::to_string(year));
  }
  CHECK(done == Approx(asked).epsilon(0.05));
  // With a DGX A100 at 6.5 kW, and up to 15% more for the networks and the storage.
  const double nodes_kw = 64 * published::h100_node_kw + 32 * 6.5 + 24 * published::b200_node_kw;
  CHECK(number_at(report, "power.peak_kw") == Approx(1.075 * nodes_kw).epsilon(0.07));

  const Value &plan = printed.at(1), &best = value_at(plan, "designs.0");
  CHECK(number_at(best, "present_cost_usd") < number_at(plan, "rent_the_growth_usd"));
  CHECK(number_at(best, "present_cost_usd") <= number_at(report, "cost.options.buy.present_cost_usd"));
  CHECK(number_at(best, "peak_kw") <= 1400);
  // It does twice an H200's work for less than twice the price.
  for (const Value& purchase : value_at(best, "purchases").items()) CHECK(value_at(purchase, "gpu") == Value("b200"));
}

void check_tranches(const Printed& printed) {
  const Value &staged = value_at(printed.at(0), "designs.0"), &at_once = value_at(printed.at(0), "designs.1");
  CHECK(value_at(printed.at(0), "cheapest") == Value("Two tranches"));
  CHECK(number_at(staged, "capex_usd") == Approx(number_at(at_once, "capex_usd")).epsilon(0.05));
  // Waiting 18 months saves the interest on half the capex, and its colocation at $195 a kW. It also spares that half
  // some of its loss of value, which is at most all of it.
  const double half = number_at(at_once, "capex_usd") / 2, space = 32 * published::b200_node_kw * 195 * 18;
  const double saved = number_at(at_once, "present_cost_usd") - number_at(staged, "present_cost_usd");
  CHECK(saved > 0.5 * (half * (1 - std::pow(1.1, -1.5)) + space));
  CHECK(saved < half / 2 + space);
  CHECK(number_at(staged, "cloud_gpu_hours") > number_at(at_once, "cloud_gpu_hours"));
}

void check_thin_fabric(const Printed& printed) {
  for (const Value& comparison : printed) {
    const Value &full = value_at(comparison, "designs.0"), &thin = value_at(comparison, "designs.1");
    CHECK(number_at(full, "utilization") > 0.8);
    CHECK(number_at(full, "network_slowdown") == 1);
    CHECK(number_at(thin, "network_slowdown") > 1);
    // At worst the fifth of a job that is traffic takes four times as long.
    CHECK(number_at(thin, "network_slowdown") < 1.6);
    CHECK(number_at(thin, "capex_usd") < number_at(full, "capex_usd"));
    CHECK(number_at(thin, "wait_mean_s") > number_at(full, "wait_mean_s"));
  }
  CHECK(number_at(printed.at(1), "designs.1.network_usd") > 2 * number_at(printed.at(0), "designs.1.network_usd"));
}

}  // namespace

ExampleChecks pool_examples() {
  return {{"a100-h100-then-b200", check_three_pools},
          {"now-or-in-two-tranches", check_tranches},
          {"busy-cluster-on-4-to-1", check_thin_fabric}};
}

}  // namespace flopcast::core
