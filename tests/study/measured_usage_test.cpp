#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/io/scenario/scenario_writer.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/study/report.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

struct MeasuredCase : ScratchFolder {
  using Changes = std::initializer_list<std::string>;

  // Of eight GPUs, hour by hour. One draws 500 W in use and 100 W idle.
  std::string log_of(const std::string& name, const std::vector<int>& in_use) const {
    std::string text = "timestamp, index, name, utilization.gpu [%], memory.used [MiB], power.draw [W]\n";
    for (std::size_t hour = 0; hour < in_use.size(); ++hour) {
      for (int gpu = 0; gpu < 8; ++gpu) {
        text += fmt::format("2026/03/04 {:02}:00:00.000, {}, {}, {}\n", hour, gpu, name,
                            gpu < in_use[hour] ? "90, 50000, 500" : "0, 0, 100");
      }
    }
    return write("log.csv", text);
  }

  // A day of 8 GPUs on demand at 5 an hour, and of 8 committed at 3.
  std::string bill_of(const std::string& name, const std::string& currency = "USD") const {
    const auto row = [&](const char* pricing, int price) {
      return fmt::format(R"(2026-03-04,2026-03-05,{},24,Hours,{},{},"{{""GpuCount"":8,""GpuType"":""{}""}}")"
                         "\n",
                         pricing, 8 * 24 * price, currency, name);
    };
    return write("bill.csv",
                 "ChargePeriodStart,ChargePeriodEnd,PricingCategory,ConsumedQuantity,ConsumedUnit,"
                 "EffectiveCost,BillingCurrency,SkuPriceDetails\n" +
                     row("Standard", 5) + row("Committed", 3));
  }

  static Resolved measured(const std::string& file, Changes changes = {}) {
    return resolved_of(
        fmt::format(R"({{"cluster": {{"gpu": "h100-sxm", "gpus": 8}}, "demand": {{"usage": "{}"}}}})", file), changes);
  }
  static Report report_on(const Resolved& resolved) {
    Context context;
    return simulate(resolved, {Depth::figures}, context);
  }
  static Answer answer_to(const std::string& file, Changes changes = {}) {
    const Resolved resolved = measured(file, changes);
    return present(resolved, report_on(resolved));
  }
};

constexpr auto driver_h100 = "NVIDIA H100 80GB HBM3";

TEST_CASE_METHOD(MeasuredCase, "Measured use is the demand curve, and what does not fit is rented", "[usage]") {
  const std::string log = log_of(driver_h100, {2, 4, 8, 2});
  const Answer fits = answer_to(log), small = answer_to(log, {"cluster.gpus=4"});
  CHECK(number_in(fits, "fleet.utilization") == Approx(0.5));
  CHECK(number_in(fits, "fleet.cloud_gpu_hours") == 0);
  CHECK(number_in(fits, "fleet.demand_curve_gpus.0") == Approx(8));
  CHECK_FALSE(finding_in(fits, "usage_short").empty());
  CHECK(finding_in(fits, "usage_saturated").empty());
  CHECK(number_in(small, "fleet.utilization") == Approx((2 + 4 + 4 + 2) / 16.0));
  CHECK(number_in(small, "fleet.cloud_gpu_hours") == Approx(3 * 8760));
  // The same work costs as much to rent, whatever would have been bought.
  const auto rent = [&](const char* size) {
    return number_in(answer_to(log, {size, "finance.rented_staff_share=0", "finance.rented_storage_tb=0",
                                     "finance.egress_usd_per_gb=0"}),
                     "cost.options.on_demand.present_cost_usd");
  };
  CHECK(rent("cluster.gpus=4") == Approx(rent("cluster.gpus=8")));
  CHECK(number_in(answer_to(log, {"demand.usage_scale=0.5"}), "fleet.utilization") == Approx(0.25));
  CHECK_FALSE(finding_in(answer_to(log_of(driver_h100, {8, 8, 8, 2})), "usage_saturated").empty());
  CHECK(contains(refusal_of([&] { measured(log, {"demand.utilization=0.5"}); }), "beside usage"));
}

TEST_CASE_METHOD(MeasuredCase, "GPUs that report for only part of the period are told of", "[usage]") {
  const std::string stopped = write("stopped.csv", read_text(log_of(driver_h100, {4, 4})));
  const std::string log = log_of(driver_h100, {4, 4, 4, 4});
  CHECK(finding_in(answer_to(log), "usage_fleet_varies").empty());
  const Answer both = answer_to(log, {fmt::format(R"(demand.usage=["{}", "{}"])", log, stopped)});
  CHECK(contains(finding_in(both, "usage_fleet_varies"), "up to 16 GPUs at once, but 12.0 on average"));
}

TEST_CASE_METHOD(MeasuredCase, "Measured use grows, and fills pools in their order", "[usage]") {
  const std::string log = log_of(driver_h100, {4, 4});
  const Answer grown = answer_to(log, {"cluster.gpus=32", "demand.usage_growth_per_year=1"});
  CHECK(number_in(grown, "fleet.gpu_hours") == Approx(4 * 8760 * (8 - 1) / std::log(2)).epsilon(0.001));
  const Answer pools =
      answer_to(log, {"demand.usage_scale=3", R"(pools=[{"gpu": "h100-sxm", "gpus": 8, "start_month": 12}])"});
  CHECK(number_in(pools, "pools.0.utilization") == Approx(1));
  CHECK(number_in(pools, "pools.1.utilization") == Approx(0.5));
  CHECK(number_in(pools, "fleet.cloud_gpu_hours") == Approx(4 * 8760));
}

TEST_CASE_METHOD(MeasuredCase, "Power readings replace the estimate for the same part", "[usage]") {
  const std::string log = log_of(driver_h100, {2, 4});
  const auto load = [&](Changes changes) { return report_on(measured(log, changes)).site.pools.front(); };
  CHECK(load({}).gpu_power / units::watt == Approx(500));
  CHECK(load({"cluster.power_cap_w=400"}).gpu_power / units::watt == Approx(400));
  // A GPU that is let off its cap does the work sooner, and draws more than was read.
  CHECK(load({"demand.measured_power_cap_w=500"}).gpu_power / units::watt == Approx(0.9 * 700));
  CHECK(load({"demand.measured_power_cap_w=600", "cluster.power_cap_w=600"}).gpu_power / units::watt == Approx(500));
  CHECK((load({}).idle_it_power - load({"cluster.gpu.idle_w=60"}).idle_it_power) / units::watt ==
        Approx(8 * (100 - 60)));
  CHECK(load({"cluster.gpu=h200-sxm"}).gpu_power / units::watt == Approx(0.9 * 700));
}

TEST_CASE_METHOD(MeasuredCase, "Use of another GPU counts by its speed", "[usage]") {
  const Answer converted = answer_to(log_of("NVIDIA A100-SXM4-80GB", {4, 4}));
  // An H100 has 3.2 times the FLOP/s and 1.6 times the HBM bandwidth.
  const double gpus = number_in(converted, "fleet.usage.mean_gpus");
  CHECK(gpus > 4 / 3.2);
  CHECK(gpus < 4 / 1.6);
  CHECK(number_in(answer_to(log_of("NVIDIA\u00A0A100\u00A0SXM4 80GB", {4, 4})), "fleet.usage.mean_gpus") ==
        Approx(gpus));
  CHECK(number_in(answer_to(log_of("NVIDIA A100 80GB PCIe", {4, 4})), "fleet.usage.mean_gpus") == Approx(gpus));
  CHECK(finding_in(answer_to(log_of("NVIDIA B300 SXM6 AC", {4, 4})), "usage_gpu_unknown").empty());
  const std::string unknown = log_of("Tesla T4", {4, 4});
  CHECK(contains(finding_in(answer_to(unknown), "usage_gpu_unknown"), "Tesla T4"));
  CHECK(number_in(answer_to(unknown, {"demand.measured_on=a100-sxm-80gb"}), "fleet.usage.mean_gpus") == Approx(gpus));
}

TEST_CASE_METHOD(MeasuredCase, "A bill's prices replace the catalog's, and not the scenario's", "[usage]") {
  const auto hourly = [](const std::optional<UsdRate>& price) { return *price * units::hour / units::usd; };
  const Finance billed = measured(bill_of("H100"), {"finance.reserved_usd_per_gpu_hour=2.5"}).scenario.finance;
  CHECK(hourly(billed.on_demand_price) == Approx(5));
  CHECK(hourly(billed.reserved_price) == Approx(2.5));
  const std::string euros = bill_of("H100", "EUR");
  CHECK(contains(refusal_of([&] { measured(euros); }), "finance.exchange_rates.EUR"));
  CHECK(hourly(measured(euros, {"finance.exchange_rates.EUR=1.2"}).scenario.finance.reserved_price) == Approx(3.6));
}

TEST_CASE_METHOD(MeasuredCase, "Renting a bill's GPU costs what the bill does, whatever would be bought", "[usage]") {
  const std::string bill = bill_of("A100 80GB");
  const Answer answer =
      answer_to(bill, {"finance.rented_staff_share=0", "finance.rented_storage_tb=0", "finance.egress_usd_per_gb=0",
                       "finance.cloud_support_share=0", "finance.rent_trend_per_year=0", "finance.discount_rate=0"});
  CHECK(number_in(answer, "cost.options.on_demand.present_cost_usd") == Approx(16 * 5 * 3 * 8760));
  CHECK_FALSE(finding_in(answer_to(bill, {"finance.rented_gpu=h100-sxm"}), "bill_prices_unused").empty());
}

TEST_CASE_METHOD(MeasuredCase, "A saved scenario still finds its measured use", "[usage]") {
  Document document;
  document.set("demand.usage", Value::list({path("a/one.csv"), path("two.csv")}));
  const std::string text = scenario_text(document, "", path("saved.json"));
  CHECK(contains(text, R"("a/one.csv")"));
  CHECK(contains(text, R"("two.csv")"));
}

}  // namespace
}  // namespace flopcast::core
