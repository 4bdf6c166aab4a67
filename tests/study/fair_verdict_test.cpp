#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <numbers>
#include "engine/io/json/json.hpp"
#include "engine/present/report/cost_views.hpp"
#include "engine/study/cost/cost_detail.hpp"
#include "engine/study/report.hpp"
#include "models/base/format.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

// 512 H200s, with the prices of mid-2026.
CostResult h200_cost(const std::vector<std::string>& settings) {
  Document document = resolved_of(R"({"cluster": {"gpu": {"base": "h200-sxm", "price_usd": 31500}, "gpus": 512},
    "finance": {"reserved_usd_per_gpu_hour": 2.53, "on_demand_usd_per_gpu_hour": 4.29}})")
                          .document;
  for (const std::string& setting : settings)
    document.set(setting.substr(0, setting.find('=')), parse_json(setting.substr(setting.find('=') + 1), ""));
  Context context;
  return simulate(resolve(document, test_library()), {Depth::report}, context).cost;
}

std::string message_of(const CostResult& cost, std::string_view code) {
  const auto found = std::ranges::find(cost.findings, code, &Finding::code);
  return found == cost.findings.end() ? "" : found->message;
}

double reserved_price(std::initializer_list<std::string> settings) {
  return *scenario_of(R"({"cluster": {"gpu": "h200-sxm", "gpus": 8}})", settings).finance.reserved_price * units::hour /
         units::usd;
}

}  // namespace

TEST_CASE("a daily service reserves its steady part, and rents the peaks", "[finance]") {
  const CostResult cost =
      h200_cost({R"(demand.services=[{"peak_gpus": 500, "daily_swing": 0.5}])", "finance.cloud_support_share=0"});
  const CostModel& model = cost.detail->model;
  // A sine between 167 and 500 GPUs, cut where it is exceeded for 2.53 / 4.29 of the time.
  const double mean = 500 / 1.5, swing = mean / 2, angle = std::numbers::pi * 2.53 / 4.29;
  const double reserved = mean + swing * std::cos(angle),
               peaks = swing * (std::sin(angle) - angle * std::cos(angle)) / std::numbers::pi;
  CHECK(reserved == Approx(287).margin(0.5));
  CHECK(gpus_reserved(model).at(0) == Approx(reserved).epsilon(0.01));
  CHECK(reserved * 2.53 + peaks * 4.29 == Approx(1062).margin(1));
  CHECK(model.value(*model.blended.statement.total_of(CostGroup::rent)) / (3 * 8760) == Approx(1062).epsilon(0.005));
  CHECK(cost.cheapest == Sourcing::blended);
}

TEST_CASE("a growing service's reservation grows at each renewal, and beats buying", "[finance]") {
  const CostResult cost = h200_cost({R"(demand.services=[{"peak_gpus": 200, "growth_per_year": 0.35}])"});
  const std::vector<double> reserved = gpus_reserved(cost.detail->model);
  REQUIRE(reserved.size() == 3);
  for (int year = 0; year < 3; ++year)
    CHECK(reserved[year] == Approx(200 * std::pow(1.35, year + 1 - 2.53 / 4.29)).epsilon(0.02));
  CHECK(cost.cheapest == Sourcing::blended);
}

TEST_CASE("a finding says when a usual lead time would flip the verdict", "[finance]") {
  const CostResult at_once = h200_cost({}), waiting = h200_cost({"finance.delivery_months=4"});
  REQUIRE(at_once.npv_of_buying > 3e6 * units::usd);
  REQUIRE(waiting.npv_of_buying < 0.01 * waiting.present_cost_of_owning);  // which decides nothing
  CHECK_FALSE(message_of(h200_cost({"finance.reserved_usd_per_gpu_hour=2.4"}), "lead_time_flips_verdict").empty());
  CHECK(contains(message_of(at_once, "lead_time_flips_verdict"), readable(*waiting.npv_of_buying)));
  CHECK(message_of(waiting, "lead_time_flips_verdict").empty());
  CHECK(message_of(h200_cost({"finance.reserved_usd_per_gpu_hour=4"}), "lead_time_flips_verdict").empty());
  const std::vector<Driver>& drivers = at_once.detail->model.analysis->drivers;
  const auto delivery = std::ranges::find(drivers, "delivery_months", &Driver::key);
  REQUIRE(delivery != drivers.end());
  CHECK(delivery->result_at_high / *waiting.npv_of_buying == Approx(1));
}

TEST_CASE("a term with no price takes the provider's discount on its other GPUs, and says so", "[finance]") {
  CHECK(reserved_price({"finance.provider=aws", "finance.reserved_term_years=3"}) == Approx(7.91 * 2.97 / 6.88));
  CHECK(reserved_price({"finance.reserved_term_years=2"}) == Approx((3.40 + 2.72) / 2));
  CHECK(reserved_price({"finance.reserved_term_years=0.5"}) == Approx((5.40 + 3.40) / 2));
  // AWS's one-year price has no month, so its 30% is no discount to go by. DigitalOcean's are 24 to 26%.
  CHECK(reserved_price({"finance.provider=aws"}) == Approx(7.91 * 0.75).epsilon(0.015));
  const CostResult cost = h200_cost({R"(finance={"provider": "aws", "reserved_term_years": 3})"});
  CHECK(contains(message_of(cost, "rent_price_assumed"), "57% that a term of three years saves on aws's other GPUs"));
}

TEST_CASE("a renter pays for the storage that an owner buys", "[finance]") {
  const CostResult cost =
      h200_cost({"cluster.storage.capacity_tb=2000", "finance.hot_storage_share=0", "finance.egress_usd_per_gb=0"});
  const CostModel& model = cost.detail->model;
  CHECK(model.value(*model.renting.statements.reserved.total_of(CostGroup::cloud)) == Approx(2e6 * 0.023 * 36));
}

TEST_CASE("rents and resale that fall together widen the range of outcomes", "[finance]") {
  const auto spread = [](const char* correlation) {
    const CostResult cost =
        h200_cost({std::string(R"(finance.risk={"draws": 4000, "utilization_points": 0, "rent_price_share": 0,
      "hardware_price_share": 0, "discount_rate_points": 0, "electricity_share": 0, "delivery_months": 0, "rent_resale_correlation": )") +
                       correlation + "}",
                   "finance.usual_lead_time_months=0"});
    const std::vector<Driver>& drivers = cost.detail->model.analysis->drivers;
    const auto swing = [&](std::size_t i) {
      return (drivers[i].result_at_high - drivers[i].result_at_low) / units::usd;
    };
    const auto at = [&](std::string_view key) {
      return swing(std::ranges::find(drivers, key, &Driver::key) - drivers.begin());
    };
    return std::tuple((cost.detail->risk->p90 - cost.detail->risk->p10) / units::usd, at("rent_trend_per_year"),
                      at("resale_share"));
  };
  const auto [apart, trend, resale] = spread("0");
  CHECK(std::get<0>(spread("1")) / apart == Approx((trend + resale) / std::hypot(trend, resale)).epsilon(0.06));
}

TEST_CASE("a price in another currency needs a rate, and reports are in the buyer's", "[finance]") {
  const ScratchFolder folder;
  const std::string quote =
      "finance.quote=" +
      json_line(folder.write("quote.csv", "Item,Qty,Unit price (EUR)\nHGX H200 server,64,300000\nVAT 21%,1,4032000\n"));
  CHECK(contains(refusal_of([&] { h200_cost({quote}); }), "finance.exchange_rates.EUR"));
  CHECK(contains(refusal_of([&] { h200_cost({R"(finance.currency="GBP")"}); }), "finance.exchange_rates.GBP"));

  const std::string rates = R"(finance.exchange_rates={"EUR": 1.2, "GBP": 1.5})",
                    complete = "finance.quote_is_complete=true";
  const CostResult gross = h200_cost({quote, rates, complete});
  CHECK(gross.capex / units::usd == Approx(19.2e6 * 1.21 * 1.2));
  CHECK(contains(message_of(gross, "quote_vat"), "$4.84M"));
  const CostResult net =
      h200_cost({quote, rates, complete, "finance.vat_recoverable=true", R"(finance.currency="GBP")"});
  CHECK(net.capex / units::usd == Approx(19.2e6 * 1.2));
  CHECK(message_of(net, "quote_vat").empty());
  CHECK(contains(net.verdict, fmt::format("£{:.1f}M in present cost", net.cheapest_present_cost / units::usd / 1.5e6)));
  CHECK(readable(1000 * units::usd) == "$1,000");
}

}  // namespace flopcast::core
