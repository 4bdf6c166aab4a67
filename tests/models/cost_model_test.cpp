#include "models/finance/cost_model.hpp"

#include <cmath>

#include "tests/support/catch.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using Settings = std::initializer_list<std::string>;

// Every cost is off, so that each test can switch on the few that it works out by hand.
constexpr std::string_view bare_scenario = R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "finance": {
  "discount_rate": 0, "installation_share": 0, "resale_share": 0, "hosting": "paid-colocation",
  "electricity_usd_per_kwh": 0, "spares_share_per_year": 0, "support_share_per_year": 0, "staff": 0,
  "cloud_support_share": 0, "egress_gb_per_gpu_month": 0,
  "on_demand_usd_per_gpu_hour": 4, "reserved_usd_per_gpu_hour": 3, "spot_usd_per_gpu_hour": 1}})";

constexpr double year_hours = 8760, month_hours = 730;

CostBasis cluster(int gpus, double price_usd, double utilization = 1) {
  CostBasis basis{gpus, purchase_from_catalog({{BillCategory::host, "Cluster", 1, price_usd * units::usd}})};
  basis.utilization = utilization;
  return basis;
}

CostModel model_of(const CostBasis& basis, Settings settings = {}) {
  CostModel model = build_cost_model(scenario_of(bare_scenario, settings).finance, basis);
  add_analysis(model);
  for (std::size_t i = 0; i < model.ledger.lines().size(); ++i) {
    const Line& line = model.ledger.lines()[i];
    if (line.role != Role::check) continue;
    INFO(line.label);
    CHECK(model.ledger.rows()[i].front() == 1);
  }
  return model;
}

Ledger ledger_of(const CostBasis& basis, Settings settings = {}) { return model_of(basis, settings).ledger; }

// The present value of a dollar at the end of each month.
double annuity(double yearly_rate, int months) {
  const double rate = std::pow(1 + yearly_rate, 1.0 / 12) - 1;
  return (1 - std::pow(1 + rate, -months)) / rate;
}

Sourcing cheapest(const Ledger& book, const char* key = "cheapest") { return static_cast<Sourcing>(book.value(key)); }

}  // namespace

TEST_CASE("Lenovo's LP2225 break-even hours are reproduced", "[finance]") {
  const auto [cloud_price, published_hours] =
      GENERATE(std::pair(98.32, 8556.0), std::pair(77.43, 10'890.0), std::pair(53.95, 15'710.0));
  const Ledger book =
      ledger_of(cluster(8, 833'806), {"finance.other_usd_per_year=7621.2",  // $0.87 an hour
                                      "finance.on_demand_usd_per_gpu_hour=" + std::to_string(cloud_price / 8)});
  CHECK(book.value("on_demand_payback_months") * month_hours == Approx(published_hours).margin(2));
}

TEST_CASE("a published buy-or-rent example is reproduced, and the verdict follows its NPV", "[finance]") {
  const auto example = [](const std::string& setting) {
    return ledger_of(cluster(64, 1'920'000, 0.7),
                     {"finance.years=4", "finance.other_usd_per_year=182170.25", "finance.on_demand_usd_per_gpu_hour=2",
                      "finance.discount_rate=0.1", setting});
  };
  const Ledger yearly = example("finance.cash_flow_timing=year-end");
  CHECK(yearly.value("buy_total_usd") == Approx(2'648'681).margin(1));
  CHECK(yearly.value("on_demand_total_usd") == Approx(3'139'584).margin(1));
  CHECK(yearly.value("payback_months") / 12 == Approx(3.186).margin(5e-4));
  CHECK(yearly.value("buy_npv_usd") == Approx(-9440).margin(1));
  CHECK(yearly.value("buy_irr") < 0.1);
  CHECK_FALSE(yearly.figure("discounted_payback_months"));
  CHECK(cheapest(yearly) == Sourcing::on_demand);

  const Ledger monthly = example("finance.cash_flow_timing=month-end");
  CHECK(monthly.value("buy_npv_usd") == Approx(76'620).margin(1));
  CHECK(annuity(monthly.value("buy_irr"), 48) * (3'139'584 - 728'681) / 48 == Approx(1'920'000));
  CHECK(cheapest(monthly) == Sourcing::buy);

  CHECK(example("finance.discount_rate=0").value("break_even_utilization") == Approx(0.5905).margin(5e-5));
}

TEST_CASE("a published five-year cost by generation is reproduced", "[finance]") {
  struct Generation {
    double price, watts, energy_usd, total_usd;
  };
  const Generation gpu =
      GENERATE(Generation{30'000, 700, 2'109'800, 32.83e6}, Generation{35'000, 700, 2'109'800, 37.95e6},
               Generation{40'000, 1000, 3'014'001, 43.97e6});
  CostBasis basis = cluster(1024, 1024 * gpu.price, 0.7);
  basis.busy_power = 1024 * gpu.watts * units::watt;
  basis.pue = 1.2;
  const Ledger book = ledger_of(basis, {"finance.years=5", "finance.electricity_usd_per_kwh=0.08"});
  CHECK(book.value("buy_energy_usd") == Approx(gpu.energy_usd).margin(1));
  CHECK(book.value("buy_total_usd") == Approx(gpu.total_usd).margin(5000));
}

TEST_CASE("each way of renting pays for its own hours", "[finance]") {
  CostBasis basis = cluster(10, 1e6, 0.6);
  basis.spot_goodput = 0.8;
  basis.inference_share = 0.25;
  const Ledger book = ledger_of(basis, {"finance.discount_rate=0.1"});
  const double hours = 10 * 3 * year_hours;
  CHECK(book.value("on_demand_total_usd") == Approx(0.6 * hours * 4));
  CHECK(book.value("on_demand_present_cost_usd") == Approx(6 * month_hours * 4 * annuity(0.1, 36)));
  CHECK(book.value("reserved_total_usd") == Approx(hours * 3));
  CHECK(book.value("reserved_cost_usd_per_gpu_hour") == Approx(3 / 0.6));
  CHECK(book.value("spot_total_usd") == Approx(0.6 * hours * (0.75 / 0.8 + 0.25 * 4)));
  CHECK(cheapest(book) == Sourcing::on_demand);
  CHECK(cheapest(ledger_of(basis, {"finance.spot_competes=true"})) == Sourcing::spot);

  basis.rented_gpu_speed = 2;
  basis.spot_goodput = 1e-6;
  CHECK(ledger_of(basis).value("reserved_total_usd") == Approx(hours * 3 / 2));
  CHECK_FALSE(ledger_of(basis).figure("spot_total_usd"));
}

TEST_CASE("renting also pays for support, staff, storage and egress", "[finance]") {
  CostBasis basis = cluster(10, 1e6);
  basis.storage = 100 * units::terabyte;
  const Ledger book = ledger_of(
      basis, {"finance.years=1", "finance.cloud_support_share=0.05", "finance.staff=2",
              "finance.staff_usd_per_year=2e5", "finance.rented_staff_share=0.5", "finance.hot_storage_share=0.2",
              "finance.hot_storage_usd_per_gb_month=0.2", "finance.object_storage_usd_per_gb_month=0.02",
              "finance.egress_gb_per_gpu_month=100", "finance.egress_usd_per_gb=0.1"});
  CHECK(book.value("on_demand_total_usd") ==
        Approx(10 * year_hours * 4 * 1.05 + 2e5 + 12 * (20'000 * 0.2 + 80'000 * 0.02 + 1000 * 0.1)));
}

TEST_CASE("the storage to rent may be given", "[finance]") {
  const Ledger book = ledger_of(cluster(10, 1e6), {"finance.rented_storage_tb=50", "finance.hot_storage_share=1",
                                                   "finance.hot_storage_usd_per_gb_month=0.2"});
  CHECK(book.value("reserved_cloud_usd") == Approx(36 * 50'000 * 0.2));
}

TEST_CASE("a reservation holds its price for a term, and may be prepaid", "[finance]") {
  const Ledger book = ledger_of(cluster(1, 1e4), {"finance.years=2.5", "finance.rent_trend_per_year=-0.2",
                                                  "finance.reserved_prepaid_share=1", "finance.discount_rate=0.1"});
  CHECK(book.value("reserved_total_usd") == Approx(3 * year_hours * (1 + 0.8 + 0.64 / 2)));
  CHECK(book.value("reserved_present_cost_usd") == Approx(3 * year_hours * (1 + 0.8 / 1.1 + 0.64 / 2 / 1.21)));
}

TEST_CASE("capex adds installation, freight and sales tax, and only hardware is resold", "[finance]") {
  const Ledger book = ledger_of(cluster(8, 1e6), {"finance.installation_share=0.02", "finance.freight_share=0.01",
                                                  "finance.sales_tax_rate=0.07", "finance.hardware_price_change=-0.1",
                                                  "finance.resale_share=auto", "finance.value_loss_per_year=0.5"});
  CHECK(book.value("capex_usd") == Approx(0.9e6 * 1.1));
  CHECK(book.value("buy_total_usd") == Approx(0.9e6 * (1.1 - 0.125)));
  CHECK(book.value("buy_present_cost_without_resale_usd") == Approx(0.9e6 * 1.1));
}

TEST_CASE("an owner pays for colocation or a facility, never both", "[finance]") {
  CostBasis basis = cluster(8, 0);
  basis.purchase.lines.push_back({CostCategory::facility, "Cooling plant", 100, 2000 * units::usd});
  basis.peak_power = 100 * units::kilowatt;
  basis.busy_power = basis.idle_power = 50 * units::kilowatt;
  const auto total = [&](const std::string& hosting, const std::string& setting = "finance.years=3") {
    return ledger_of(basis, {"finance.hosting=" + hosting, "finance.colocation_usd_per_kw_month=200",
                             "finance.electricity_usd_per_kwh=0.1", "finance.facility_usd_per_kw=8000",
                             "finance.facility_life_years=15", "finance.facility_upkeep_share_per_year=0.04", setting})
        .value("buy_total_usd");
  };
  const double energy = 50 * 3 * year_hours * 0.1;
  CHECK(total("colocation") == Approx(100 * 200 * 36 + energy));
  CHECK(total("colocation", "finance.power_metered=false") == Approx(100 * 200 * 36));
  CHECK(total("colocation", "finance.contracted_kw=150") == Approx(150 * 200 * 36 + energy));
  CHECK(total("paid-colocation") == Approx(energy));
  CHECK(total("paid-colocation", "finance.escalation_per_year=0.1") == Approx(energy / 3 * (1 + 1.1 + 1.21)));
  CHECK(total("own-facility") == Approx(1e6 * (3.0 / 15 + 3 * 0.04) + energy));
}

TEST_CASE("renting bridges delivery and bring-up, and support starts when the warranty ends", "[finance]") {
  const Ledger book =
      ledger_of(cluster(10, 1e6, 0.5), {"finance.years=5", "finance.delivery_months=3", "finance.bring_up_months=1.5",
                                        "finance.warranty_years=3", "finance.support_share_per_year=0.12"});
  CHECK(book.value("buy_rent_usd") == Approx(4.5 * month_hours * 5 * 4));
  CHECK(book.value("buy_upkeep_usd") == Approx((60 - 3 - 36) * 1e4));
}

TEST_CASE("the tax shield follows the method of depreciation", "[finance]") {
  const auto present_cost = [](const std::string& setting) {
    return ledger_of(cluster(8, 1e6),
                     {"finance.tax_rate=0.2", "finance.discount_rate=0.1", "finance.cash_flow_timing=year-end",
                      "finance.resale_share=0.3", "finance.depreciation_years=5", setting})
        .value("buy_present_cost_usd");
  };
  // Whatever is left is written off at the sale, whose proceeds are taxed.
  const auto by_hand = [](double first, double second) {
    return 1e6 * (1 - 0.2 * (first / 1.1 + second / 1.21 + (1 - first - second) / 1.331) - 0.3 * 0.8 / 1.331);
  };
  CHECK(present_cost("finance.tax_depreciation=straight-line") == Approx(by_hand(0.2, 0.2)));
  CHECK(present_cost("finance.tax_depreciation=macrs") == Approx(by_hand(0.2, 0.32)));
  CHECK(present_cost("finance.tax_depreciation=immediate") == Approx(by_hand(1, 0)));
  CHECK(present_cost("finance.taxable_profit=false") == Approx(1e6 * (1 - 0.3 / 1.331)));
}

TEST_CASE("a lease is judged against borrowing", "[finance]") {
  const auto leased = [](const std::string& setting) {
    // 1% a month is 12.6825% a year.
    return ledger_of(cluster(100, 1e6), {"finance.discount_rate=0.3", "finance.borrowing_rate=0.126825030132",
                                         "finance.lease_rate=0.12", "finance.lease_buyout_share=0", setting});
  };
  const Ledger fair = leased("finance.lease_term_months=36");
  CHECK(fair.value("lease_total_usd") == Approx(36 * 1e6 * 0.01 / (1 - std::pow(1.01, -36)) / 1.01));
  CHECK(fair.value("lease_present_cost_usd") == Approx(1e6));
  CHECK(leased("finance.lease_term_months=60").value("lease_present_cost_usd") == Approx(1e6));
  CHECK(leased("finance.lease_buyout_share=0.2").value("lease_present_cost_usd") == Approx(1e6));
  CHECK(cheapest(leased("finance.lease_rate=0.13")) == Sourcing::buy);
  CHECK(cheapest(leased("finance.lease_rate=0.11")) == Sourcing::lease);
}

TEST_CASE("a hybrid owns the share that a search finds cheapest", "[finance]") {
  CostBasis basis = cluster(100, 100 * 0.42 * 3 * year_hours * 4, 0.525);  // a GPU breaks even at 42%
  for (int gpus = 100; gpus > 0; gpus -= 5) basis.demand_curve.push_back(gpus);
  double best = 1e18, best_owned = 0;
  for (int owned = 0; owned <= 100; ++owned) {
    double rented = 0;
    for (const double demand : basis.demand_curve) rented += std::max(0.0, demand - owned) / 20;
    const double cost = (0.42 * owned + rented) * 3 * year_hours * 4;
    if (cost < best) std::tie(best, best_owned) = std::pair(cost, owned);
  }
  const Ledger book = ledger_of(basis, {"finance.hybrid_competes=true"});
  CHECK(book.value("hybrid_owned_share") == Approx(best_owned / 100));
  CHECK(book.value("hybrid_total_usd") == Approx(best));
  CHECK(cheapest(book) == Sourcing::hybrid);
  CHECK(cheapest(ledger_of(basis)) == Sourcing::buy);
}

TEST_CASE("the verdict without resale can differ, and a loss has no payback", "[finance]") {
  const Ledger book = ledger_of(cluster(1, 1e5), {"finance.resale_share=0.5"});  // reserving costs $78,840
  CHECK(cheapest(book) == Sourcing::buy);
  CHECK(cheapest(book, "cheapest_without_resale") == Sourcing::reserved);
  CHECK(book.value("reserved_break_even_usd_per_gpu_hour") == Approx(5e4 / 3 / year_hours));

  const Ledger dear = ledger_of(cluster(1, 1e5), {"finance.other_usd_per_year=1e5"});
  for (const char* key : {"payback_months", "buy_irr", "break_even_utilization"}) CHECK_FALSE(dear.figure(key));
}

TEST_CASE("the budget follows the fiscal year", "[finance]") {
  const Ledger book = ledger_of(cluster(8, 1.2e6), {"finance.first_fiscal_month=10", "finance.depreciation_years=5",
                                                    "finance.other_usd_per_year=12000"});
  const Row &cash = book.row(book["budget_cash"]), &expense = book.row(book["budget_expense"]);
  CHECK(cash == Row{1'203'000, 12'000, 12'000, 9000, 0, 0, 0, 0});
  CHECK(expense[0] == Approx(3 * 21'000));
  CHECK(expense[3] == Approx(9 * 21'000 + 480'000));
}

}  // namespace flopcast::core
