#include <algorithm>
#include <cmath>

#include "engine/io/scenario/scenario_file.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/study/cost/cost_detail.hpp"
#include "engine/study/report.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using Settings = std::initializer_list<std::string>;

constexpr std::string_view h100s = R"({"cluster": {"gpu": "h100-sxm", "gpus": 512}})";

Report report_of(const Resolved& resolved, Depth depth = Depth::report) {
  Context context;
  return simulate(resolved, {depth}, context);
}

CostResult cost_of(Settings settings = {}, Depth depth = Depth::report) {
  return report_of(resolved_of(h100s, settings), depth).cost;
}

const CostModel& model_in(const CostResult& cost) { return cost.detail->model; }
double figure(const CostResult& cost, LineId line) { return model_in(cost).value(line); }
bool has(const CostResult& cost, std::string_view code) {
  return std::ranges::count(cost.findings, code, &Finding::code) > 0;
}
std::string exactly(double number) { return Value(number).brief(); }

CostResult shipped(const std::string& name) {
  return report_of(resolve(load_document(FLOPCAST_SOURCE_DIR "/scenarios/" + name), test_library())).cost;
}

}  // namespace

TEST_CASE("an owned H100-hour costs about what large owners are said to pay", "[finance]") {
  // SemiAnalysis gives $1.30 for a hyperscaler and $1.69 for a specialist cloud, for every hour owned. Cloud
  // companies keep their GPUs for about five years.
  const double hour = cost_of({"demand.utilization=1", "finance.years=5"}).owned_gpu_rate * units::hour / units::usd;
  CHECK(hour > 1.30);
  CHECK(hour < 1.69 * 1.1);
}

TEST_CASE("costs are equal at each break-even", "[finance]") {
  const auto cost_with = [](const std::string& setting) {
    return cost_of({"finance.tax_rate=0.21", "finance.delivery_months=4", "finance.rent_trend_per_year=-0.1", setting});
  };
  const CostResult base = cost_with("demand.utilization=0.8");
  const CostModel& model = model_in(base);
  const auto npv = [&](const std::string& key, LineId break_even, Sourcing rental) {
    const CostResult cost = cost_with(key + "=" + exactly(model.value(break_even)));
    return figure(cost, model_in(cost).verdict.against[rental].npv);
  };
  const Approx nothing = Approx(0).margin(1e-4 * base.capex / units::usd);
  const ByRental<LineId>& price = model.analysis->break_even_price;
  CHECK(npv("demand.utilization", model.verdict.break_even_utilization, Sourcing::on_demand) == nothing);
  CHECK(npv("finance.on_demand_usd_per_gpu_hour", price.on_demand, Sourcing::on_demand) == nothing);
  CHECK(npv("finance.reserved_usd_per_gpu_hour", price.reserved, Sourcing::reserved) == nothing);
  CHECK(npv("finance.discount_rate", model.verdict.against.on_demand.irr, Sourcing::on_demand) == nothing);
}

TEST_CASE("the tornado's ends are what the program gives for those inputs", "[finance]") {
  const CostResult base = cost_of();
  const Ledger& book = base.detail->model.ledger;
  REQUIRE(base.detail->model.analysis->drivers.size() == 9);
  for (const Driver& driver : base.detail->model.analysis->drivers) {
    const std::string key =
        (driver.input == model_in(base).inputs.utilization ? "demand." : "finance.") + std::string(driver.key);
    INFO(key);
    const CostResult low = cost_of({key + "=" + exactly(book.value(driver.low))}, Depth::figures);
    CHECK(figure(low, model_in(low).verdict.npv) == Approx(driver.result_at_low / units::usd));
    CHECK(driver.result_at_low / units::usd != Approx(driver.result_at_high / units::usd));
  }
}

TEST_CASE("the Monte Carlo follows its triangle and its seed", "[finance]") {
  const auto only_rent_varies = [](const std::string& setting) {
    return cost_of(
        {R"(finance.risk={"draws": 4000, "rent_price_share": 0.5, "utilization_points": 0, "rent_trend_points": 0,
                    "hardware_price_share": 0, "resale_share": 0, "discount_rate_points": 0, "electricity_share": 0,
                    "delivery_months": 0})",
         "finance.usual_lead_time_months=0", setting});
  };
  const CostResult cost = only_rent_varies("seed=1");
  const double cut = 1 - figure(cost, model_in(cost).analysis->break_even_price.reserved) /
                             figure(cost, model_in(cost).renting.price_paid.reserved);
  REQUIRE((cut > 0 && cut < 0.5));
  CHECK(cost.detail->risk->chance_buying_wins == Approx(1 - std::pow(1 - cut / 0.5, 2) / 2).margin(0.02));
  CHECK(only_rent_varies("seed=1").detail->risk->p10 == cost.detail->risk->p10);
  CHECK(only_rent_varies("seed=2").detail->risk->p10 != cost.detail->risk->p10);
}

TEST_CASE("rent follows the GPU type, the provider and the term", "[finance]") {
  const auto price = [](Settings settings, Sourcing rental = Sourcing::on_demand) {
    const CostResult cost = cost_of(settings, Depth::figures);
    return figure(cost, model_in(cost).inputs.renting.usd_per_gpu_hour[rental]);
  };
  CHECK(price({}) == Approx(4.5));
  CHECK(price({"cluster.gpu.price_usd=20000"}) == Approx(4.5));
  CHECK(price({"cluster.gpu=b200"}) == Approx(8.5));
  CHECK(price({"finance.rented_gpu=b200"}) == Approx(8.5));
  const CostResult older = cost_of({"finance.rented_gpu=a100-sxm-80gb"}, Depth::figures);
  // Between the ratios of their peak FLOPs and of their HBM bandwidth.
  const double speed = figure(older, model_in(older).inputs.renting.rented_gpu_speed);
  CHECK((speed > 312.0 / 989 && speed < 2039.0 / 3350));
  CHECK(price({"finance.provider=AWS"}) == Approx(6.88));
  CHECK(price({"finance.provider=aws", "finance.reserved_term_years=3"}, Sourcing::reserved) == Approx(2.97));
  CHECK(contains(refusal_of([] { scenario_of(h100s, {"finance.provider=lamda"}); }), "lambda"));
}

TEST_CASE("a faster rented GPU is simulated, and needs fewer hours", "[finance]") {
  const CostResult cost = cost_of({"cluster.gpus=16", "model=llama3-8b", "finance.rented_gpu=b200"}, Depth::figures);
  CHECK(figure(cost, model_in(cost).inputs.renting.rented_gpu_speed) > 1.2);
  CHECK(figure(cost, model_in(cost).inputs.renting.rented_gpu_speed) < 3);
  CHECK(*cost.run_owned / units::usd == Approx(figure(cost, model_in(cost).inputs.fixed.run->gpu_hours) *
                                               figure(cost, model_in(cost).owning.statement.per_gpu_hour)));
}

TEST_CASE("the cost section has the promised keys, and null where no price is known", "[finance]") {
  const auto section = [](const std::string& gpu) {
    const Resolved resolved = resolved_of(h100s, {"cluster.gpu=" + gpu});
    return *present(resolved, report_of(resolved)).data.find("cost");
  };
  const Value priced = section("h100-sxm"), unpriced = section("gaudi3");
  for (const std::string_view option : names_of(Sourcing{})) {
    const Value& costs = *priced.find("options")->find(option);
    const double total = costs.find("total_usd")->number();
    CHECK(costs.find("usd_per_gpu_hour")->number() == Approx(total / (priced.find("allocated_gpu_hours")->number())));
    double sum = 0;
    for (const Member& part : costs.find("breakdown_usd")->members()) sum += part.value.number();
    CHECK(sum == Approx(total));
    CHECK(unpriced.find("options")->find(option)->is(Value::Type::null) == (option != "buy" && option != "lease"));
  }
  CHECK(unpriced.find("cheapest")->text() == "buy");
  CHECK(unpriced.find("payback_months")->is(Value::Type::null));
  CHECK(unpriced.find("break_even_utilization")->is(Value::Type::null));
}

TEST_CASE("the user's own prices are not counted as estimates", "[finance]") {
  const CostResult catalog = cost_of(), own = cost_of({"cluster.gpu.price_usd=28000"});
  CHECK(catalog.estimated_share - own.estimated_share ==
        Approx(512 * 28'000 / figure(own, model_in(own).outlay.total)));
}

TEST_CASE("doubtful cases get findings", "[finance]") {
  CHECK(cost_of({"finance.spot_competes=true", "finance.delivery_months=4", "finance.reserved_usd_per_gpu_hour=3"})
            .findings.empty());
  CHECK(has(cost_of({"finance.spot_usd_per_gpu_hour=0.5"}), "unranked_option_cheaper"));
  CHECK(has(cost_of({"finance.cloud_support_share=0.2"}), "rental_extras"));
  CHECK(has(cost_of({"finance.contracted_kw=100"}), "contracted_power_short"));
  CHECK(has(cost_of({"cluster.gpu=gaudi3", "finance.delivery_months=3"}), "stopgap_unpriced"));
  CHECK(has(cost_of({"cluster.gpu.price_usd=0"}), "gpu_price_missing"));
}

TEST_CASE("the shipped quote's node price is caught", "[finance]") {
  const CostResult cost = shipped("suspect-quote.json");
  CHECK(has(cost, "quote_price_per_gpu"));
  CHECK(contains(cost.verdict, "look wrong"));
}

TEST_CASE("a cap or a fault on the owned cluster does not slow the rented one", "[finance]") {
  const auto rent_of_run = [](const std::string& setting) {
    const CostResult cost =
        cost_of({"cluster.gpus=16", "model=llama3-8b", "training.tokens=100B", "finance.rented_staff_share=0",
                 "finance.rented_storage_tb=0", "finance.egress_usd_per_gb=0", setting},
                Depth::figures);
    return figure(cost, model_in(cost).renting.statements.on_demand.run.value());
  };
  for (const char* setting : {"cluster.power_cap_w=400", R"(cluster.faults={"kind": "gpu", "speed": 0.5})"})
    CHECK(rent_of_run(setting) == Approx(rent_of_run("seed=1")).epsilon(0.01));
}

TEST_CASE("growing demand is billed in the years in which it comes", "[finance]") {
  // Demand that doubles each year is in the ratio 1 : 2 : 4, and only the rent is left to pay.
  const CostResult cost =
      cost_of({R"(demand.services={"name": "chat", "peak_gpus": 50, "daily_swing": 0, "growth_per_year": 1})",
               "finance.rented_staff_share=0", "finance.egress_usd_per_gb=0", "finance.rented_storage_tb=0",
               "finance.cash_flow_timing=year-end", "finance.discount_rate=1"});
  CHECK(figure(cost, model_in(cost).renting.statements.on_demand.present_cost) /
            figure(cost, model_in(cost).renting.statements.on_demand.total) ==
        Approx((1 / 2.0 + 2 / 4.0 + 4 / 8.0) / 7).epsilon(0.01));
  CHECK(figure(cost, model_in(cost).work.allocated_gpu_hours) ==
        Approx(figure(cost, model_in(cost).inputs.utilization) * 512 * 3 * 8760));
}

TEST_CASE("spot is judged on the sizes of the jobs, and only services stay on demand", "[finance]") {
  const auto goodput = [](int gpus) {
    const CostResult cost = cost_of(
        {"reliability.preemption_notice_s=1",
         "demand.jobs={\"arrivals_per_day\": 1, \"duration_hours\": 9, \"gpus\": " + std::to_string(gpus) + "}"},
        Depth::figures);
    return figure(cost, model_in(cost).inputs.fixed.spot_goodput);
  };
  CHECK(1 - goodput(256) > 4 * (1 - goodput(8)));

  // 480 GPUs of service, and 240 in the cloud at all times.
  const CostResult mixed = cost_of(
      {R"(demand={"burst_after_hours": 1, "failures": false, "services": {"name": "chat", "peak_gpus": 480, "daily_swing": 0},
    "jobs": {"arrivals_per_day": 1, "arrivals": "regular", "distribution": "fixed", "duration_hours": 24, "gpus": 240}})"},
      Depth::figures);
  CHECK(figure(mixed, model_in(mixed).inputs.fixed.inference_share) == Approx(2 / 3.0).epsilon(0.01));
}

TEST_CASE("a three-year reservation is paid in full, however short the horizon", "[finance]") {
  const CostResult cost = cost_of({"finance.years=1", "finance.reserved_term_years=3",
                                   "finance.reserved_usd_per_gpu_hour=2", "finance.cloud_support_share=0"});
  CHECK(figure(cost, model_in(cost).renting.statements.reserved.total_of(CostGroup::rent).value()) ==
        Approx(512 * 3 * 8760 * 2));
}

TEST_CASE("a quoted building replaces the catalog's, and a lease dearer than debt loses at any timing", "[finance]") {
  const ScratchFolder folder;
  const std::string quote = folder.write(
      "quote.csv", "item,quantity,unit price\nGPU server,64,250000\nData centre facility build,1,6000000\n");
  const CostResult built =
      cost_of({"finance.hosting=own-facility", "finance.quote=" + quote, "finance.quote_is_complete=true"});
  CHECK(figure(built, model_in(built).owning.premises.facility) == 6e6);
  CHECK(figure(built, model_in(built).owning.capex) == 22e6);

  const CostResult leased =
      cost_of({"finance.cash_flow_timing=year-end", "finance.lease_rate=0.085", "finance.borrowing_rate=0.07"});
  CHECK(figure(leased, model_in(leased).lease.statement.present_cost) >
        figure(leased, model_in(leased).owning.statement.present_cost));
}

TEST_CASE("a verdict against a price that the user did not give says so", "[finance]") {
  CHECK(has(cost_of({"finance.on_demand_usd_per_gpu_hour=12.29"}), "rent_price_assumed"));
  CHECK(has(cost_of({"cluster.gpu=b200"}), "rent_price_assumed"));
  CHECK_FALSE(has(cost_of({"finance.on_demand_usd_per_gpu_hour=12.29", "finance.reserved_usd_per_gpu_hour=6"}),
                  "rent_price_assumed"));
}

}  // namespace flopcast::core
