#include "models/finance/cost_model.hpp"

#include <cmath>

#include "tests/models/bare_costs.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::core {
namespace {

// A cluster at $1M, and a second purchase at $600K.
CostBasis with_second_asset(int start, std::optional<int> end) {
  CostBasis basis = cluster(8, 1e6);
  basis.pools.push_back({8, cluster(8, 6e5).pools[0].purchase, "second", {start, end}});
  return basis;
}

}  // namespace

TEST_CASE("Lenovo's LP2225 break-even hours are reproduced", "[finance]") {
  const auto [cloud_price, published_hours] =
      GENERATE(std::pair(98.32, 8556.0), std::pair(77.43, 10'890.0), std::pair(53.95, 15'710.0));
  const CostModel model =
      model_of(cluster(8, 833'806), {"finance.other_usd_per_year=7621.2",  // $0.87 an hour
                                     "finance.on_demand_usd_per_gpu_hour=" + std::to_string(cloud_price / 8)});
  CHECK(model.value(model.verdict.against.on_demand.payback_months) * month_hours == Approx(published_hours).margin(2));
}

TEST_CASE("a published buy-or-rent example is reproduced, and the verdict follows its NPV", "[finance]") {
  const auto example = [](const std::string& setting) {
    return model_of(cluster(64, 1'920'000, 0.7),
                    {"finance.years=4", "finance.other_usd_per_year=182170.25", "finance.on_demand_usd_per_gpu_hour=2",
                     "finance.discount_rate=0.1", setting});
  };
  const CostModel yearly = example("finance.cash_flow_timing=year-end");
  CHECK(total_cost(yearly, Sourcing::buy) == Approx(2'648'681).margin(1));
  CHECK(total_cost(yearly, Sourcing::on_demand) == Approx(3'139'584).margin(1));
  CHECK(yearly.value(yearly.verdict.payback_months) / 12 == Approx(3.186).margin(5e-4));
  CHECK(yearly.value(yearly.verdict.npv) == Approx(-9440).margin(1));
  CHECK(yearly.value(yearly.verdict.irr) < 0.1);
  CHECK_FALSE(yearly.figure(yearly.verdict.discounted_payback_months));
  CHECK(cheapest(yearly) == Sourcing::on_demand);

  const CostModel monthly = example("finance.cash_flow_timing=month-end");
  CHECK(monthly.value(monthly.verdict.npv) == Approx(76'620).margin(1));
  CHECK(annuity(monthly.value(monthly.verdict.irr), 48) * (3'139'584 - 728'681) / 48 == Approx(1'920'000));
  CHECK(cheapest(monthly) == Sourcing::buy);

  const CostModel undiscounted = example("finance.discount_rate=0");
  CHECK(undiscounted.value(undiscounted.verdict.break_even_utilization) == Approx(0.5905).margin(5e-5));
}

TEST_CASE("a published five-year cost by generation is reproduced", "[finance]") {
  struct Generation {
    double price, watts, energy_usd, total_usd;
  };
  const Generation gpu =
      GENERATE(Generation{30'000, 700, 2'109'800, 32.83e6}, Generation{35'000, 700, 2'109'800, 37.95e6},
               Generation{40'000, 1000, 3'014'001, 43.97e6});
  CostBasis basis = cluster(1024, 1024 * gpu.price, 0.7);
  basis.pools[0].busy_power = 1024 * gpu.watts * units::watt;
  basis.pue = 1.2;
  const CostModel model = model_of(basis, {"finance.years=5", "finance.electricity_usd_per_kwh=0.08"});
  CHECK(cost_in(model, Sourcing::buy, CostGroup::energy) == Approx(gpu.energy_usd).margin(1));
  CHECK(total_cost(model, Sourcing::buy) == Approx(gpu.total_usd).margin(5000));
}

TEST_CASE("each way of renting pays for its own hours", "[finance]") {
  CostBasis basis = cluster(10, 1e6, 0.6);
  basis.spot_goodput = 0.8;
  basis.inference_share = 0.25;
  const CostModel model = model_of(basis, {"finance.discount_rate=0.1"});
  const double hours = 10 * 3 * year_hours;
  CHECK(total_cost(model, Sourcing::on_demand) == Approx(0.6 * hours * 4));
  CHECK(present_cost(model, Sourcing::on_demand) == Approx(6 * month_hours * 4 * annuity(0.1, 36)));
  CHECK(total_cost(model, Sourcing::reserved) == Approx(hours * 3));
  CHECK(model.value(model.renting.statements.reserved.per_gpu_hour) == Approx(3 / 0.6));
  CHECK(total_cost(model, Sourcing::spot) == Approx(0.6 * hours * (0.75 / 0.8 + 0.25 * 4)));
  CHECK(cheapest(model) == Sourcing::on_demand);
  CHECK(cheapest(model_of(basis, {"finance.spot_competes=true"})) == Sourcing::spot);

  basis.rented_gpu_speed = 2;
  basis.spot_goodput = 1e-6;
  const CostModel faster = model_of(basis);
  CHECK(total_cost(faster, Sourcing::reserved) == Approx(hours * 3 / 2));
  CHECK_FALSE(faster.figure(faster.renting.statements.spot.total));
}

TEST_CASE("renting also pays for support, staff, storage and egress", "[finance]") {
  CostBasis basis = cluster(10, 1e6);
  basis.storage = 100 * units::terabyte;
  const CostModel model = model_of(
      basis, {"finance.years=1", "finance.cloud_support_share=0.05", "finance.staff=2",
              "finance.staff_usd_per_year=2e5", "finance.rented_staff_share=0.5", "finance.hot_storage_share=0.2",
              "finance.hot_storage_usd_per_gb_month=0.2", "finance.object_storage_usd_per_gb_month=0.02",
              "finance.egress_gb_per_gpu_month=100", "finance.egress_usd_per_gb=0.1"});
  CHECK(total_cost(model, Sourcing::on_demand) ==
        Approx(10 * year_hours * 4 * 1.05 + 2e5 + 12 * (20'000 * 0.2 + 80'000 * 0.02 + 1000 * 0.1)));
}

TEST_CASE("the storage to rent may be given", "[finance]") {
  const CostModel model = model_of(cluster(10, 1e6), {"finance.rented_storage_tb=50", "finance.hot_storage_share=1",
                                                      "finance.hot_storage_usd_per_gb_month=0.2"});
  CHECK(cost_in(model, Sourcing::reserved, CostGroup::cloud) == Approx(36 * 50'000 * 0.2));
}

TEST_CASE("a reservation holds its price for a term, and may be prepaid", "[finance]") {
  const CostModel model = model_of(cluster(1, 1e4), {"finance.years=2.5", "finance.rent_trend_per_year=-0.2",
                                                     "finance.reserved_prepaid_share=1", "finance.discount_rate=0.1"});
  CHECK(total_cost(model, Sourcing::reserved) == Approx(3 * year_hours * (1 + 0.8 + 0.64 / 2)));
  CHECK(present_cost(model, Sourcing::reserved) == Approx(3 * year_hours * (1 + 0.8 / 1.1 + 0.64 / 2 / 1.21)));
}

TEST_CASE("capex adds installation, freight and sales tax, and only hardware is resold", "[finance]") {
  const CostModel model =
      model_of(cluster(8, 1e6),
               {"finance.installation_share=0.02", "finance.freight_share=0.01", "finance.sales_tax_rate=0.07",
                "finance.hardware_price_change=-0.1", "finance.resale_share=auto", "finance.value_loss_per_year=0.5"});
  CHECK(model.value(model.owning.capex) == Approx(0.9e6 * 1.1));
  CHECK(total_cost(model, Sourcing::buy) == Approx(0.9e6 * (1.1 - 0.125)));
  CHECK(model.value(model.analysis->without_resale.buy_present_cost) == Approx(0.9e6 * 1.1));
}

TEST_CASE("an owner pays for colocation or a facility, never both", "[finance]") {
  CostBasis basis = cluster(8, 0);
  basis.pools[0].purchase.lines.push_back({CostCategory::facility, "Cooling plant", 100, 2000 * units::usd});
  basis.peak_power = 100 * units::kilowatt;
  basis.pools[0].busy_power = basis.pools[0].idle_power = 50 * units::kilowatt;
  const auto total = [&](const std::string& hosting, const std::string& setting = "finance.years=3") {
    return total_cost(
        model_of(basis, {"finance.hosting=" + hosting, "finance.colocation_usd_per_kw_month=200",
                         "finance.electricity_usd_per_kwh=0.1", "finance.facility_usd_per_kw=8000",
                         "finance.facility_life_years=15", "finance.facility_upkeep_share_per_year=0.04", setting}),
        Sourcing::buy);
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
  const CostModel model =
      model_of(cluster(10, 1e6, 0.5), {"finance.years=5", "finance.delivery_months=3", "finance.bring_up_months=1.5",
                                       "finance.warranty_years=3", "finance.support_share_per_year=0.12"});
  CHECK(cost_in(model, Sourcing::buy, CostGroup::rent) == Approx(4.5 * month_hours * 5 * 4));
  CHECK(cost_in(model, Sourcing::buy, CostGroup::upkeep) == Approx((60 - 3 - 36) * 1e4));
}

TEST_CASE("the tax shield follows the method of depreciation", "[finance]") {
  const auto after_tax = [](const std::string& setting) {
    return present_cost(model_of(cluster(8, 1e6), {"finance.tax_rate=0.2", "finance.discount_rate=0.1",
                                                   "finance.cash_flow_timing=year-end", "finance.resale_share=0.3",
                                                   "finance.depreciation_years=5", setting}),
                        Sourcing::buy);
  };
  // Whatever is left is written off at the sale, whose proceeds are taxed.
  const auto by_hand = [](double first, double second) {
    return 1e6 * (1 - 0.2 * (first / 1.1 + second / 1.21 + (1 - first - second) / 1.331) - 0.3 * 0.8 / 1.331);
  };
  CHECK(after_tax("finance.tax_depreciation=straight-line") == Approx(by_hand(0.2, 0.2)));
  CHECK(after_tax("finance.tax_depreciation=macrs") == Approx(by_hand(0.2, 0.32)));
  CHECK(after_tax("finance.tax_depreciation=immediate") == Approx(by_hand(1, 0)));
  CHECK(after_tax("finance.taxable_profit=false") == Approx(1e6 * (1 - 0.3 / 1.331)));
}

TEST_CASE("a lease is judged against borrowing", "[finance]") {
  const auto leased = [](const std::string& setting) {
    // 1% a month is 12.6825% a year.
    return model_of(cluster(100, 1e6), {"finance.discount_rate=0.3", "finance.borrowing_rate=0.126825030132",
                                        "finance.lease_rate=0.12", "finance.lease_buyout_share=0", setting});
  };
  const CostModel fair = leased("finance.lease_term_months=36");
  CHECK(total_cost(fair, Sourcing::lease) == Approx(36 * 1e6 * 0.01 / (1 - std::pow(1.01, -36)) / 1.01));
  CHECK(present_cost(fair, Sourcing::lease) == Approx(1e6));
  CHECK(present_cost(leased("finance.lease_term_months=60"), Sourcing::lease) == Approx(1e6));
  CHECK(present_cost(leased("finance.lease_buyout_share=0.2"), Sourcing::lease) == Approx(1e6));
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
  const CostModel model = model_of(basis, {"finance.hybrid_competes=true"});
  CHECK(model.value(model.hybrid.owned_share) == Approx(best_owned / 100));
  CHECK(total_cost(model, Sourcing::hybrid) == Approx(best));
  CHECK(cheapest(model) == Sourcing::hybrid);
  CHECK(cheapest(model_of(basis)) == Sourcing::buy);
}

TEST_CASE("the verdict without resale can differ, and a loss has no payback", "[finance]") {
  const CostModel model = model_of(cluster(1, 1e5), {"finance.resale_share=0.5"});  // reserving costs $78,840
  CHECK(cheapest(model) == Sourcing::buy);
  CHECK(chosen(model.ledger, model.analysis->without_resale.cheapest) == Sourcing::reserved);
  CHECK(model.value(model.analysis->break_even_price.reserved) == Approx(5e4 / 3 / year_hours));

  const CostModel dear = model_of(cluster(1, 1e5), {"finance.other_usd_per_year=1e5"});
  for (const LineId line : {dear.verdict.payback_months, dear.verdict.irr, dear.verdict.break_even_utilization}) {
    CHECK_FALSE(dear.figure(line));
  }
}

TEST_CASE("the budget follows the fiscal year", "[finance]") {
  const CostModel model = model_of(cluster(8, 1.2e6), {"finance.first_fiscal_month=10", "finance.depreciation_years=5",
                                                       "finance.other_usd_per_year=12000"});
  const Row &cash = model.ledger.row(model.analysis->budget.years.cash),
            &expense = model.ledger.row(model.analysis->budget.years.expense);
  CHECK(cash == Row{1'203'000, 12'000, 12'000, 9000, 0, 0, 0, 0});
  CHECK(expense[0] == Approx(3 * 21'000));
  CHECK(expense[3] == Approx(9 * 21'000 + 480'000));
}

TEST_CASE("a second asset is paid for, kept up and sold in its own months", "[finance]") {
  const CostModel model =
      model_of(with_second_asset(6, 30),
               {"finance.installation_share=0.1", "finance.resale_share=auto", "finance.value_loss_per_year=0.5",
                "finance.delivery_months=2", "finance.warranty_years=1", "finance.support_share_per_year=0.12",
                "finance.spares_share_per_year=0.012", "finance.depreciation_years=5"});
  const auto flow = [&](CostGroup group) { return model.ledger.row(model.owning.statement.flow_of(group).value()); };
  const Row paid = flow(CostGroup::equipment), resale = flow(CostGroup::resale), upkeep = flow(CostGroup::upkeep);
  const double first = 1e6 * std::pow(0.5, 34 / 12.0), second = 6e5 * std::pow(0.5, 22 / 12.0);  // from delivery
  for (int month = 0; month <= most_months; ++month) {
    INFO(month);
    const auto during = [month](int first, int last) { return first <= month && month <= last ? 1.0 : 0.0; };
    CHECK(paid[month] == Approx(1.1e6 * during(0, 0) + 6.6e5 * during(6, 6)));
    CHECK(resale[month] == Approx(-first * during(36, 36) - second * during(30, 30)));
    CHECK(upkeep[month] ==
          Approx(1000 * during(3, 36) + 10'000 * during(15, 36) + 600 * during(9, 30) + 6000 * during(21, 30)));
  }
  CHECK(model.value(model.owning.capex) == Approx(1.76e6));
  CHECK(model.value(model.analysis->without_resale.buy_present_cost) - present_cost(model, Sourcing::buy) ==
        Approx(first + second));
  CHECK(model.value(model.owning.assets[1].tax_depreciation.basis_at_sale) == Approx(6.6e5 * (1 - 22.0 / 60)));
}

TEST_CASE("a second asset has its own tax shield, up to its own sale", "[finance]") {
  const CostModel model =
      model_of(with_second_asset(12, 36),
               {"finance.years=4", "finance.tax_rate=0.2", "finance.discount_rate=0.1",
                "finance.cash_flow_timing=year-end", "finance.resale_share=0.25", "finance.tax_depreciation=macrs"});
  const auto in_year = [](int year) { return std::pow(1.1, -year); };
  const double first = 1 - 0.2 * (0.2 * in_year(1) + 0.32 * in_year(2) + 0.192 * in_year(3) + 0.288 * in_year(4)) -
                       0.25 * 0.8 * in_year(4);
  // Hardware that keeps a quarter over four years keeps half over two.
  const double second = in_year(1) - 0.2 * (0.2 * in_year(2) + 0.8 * in_year(3)) - 0.5 * 0.8 * in_year(3);
  CHECK(present_cost(model, Sourcing::buy) == Approx(1e6 * first + 6e5 * second));
}

TEST_CASE("each asset has its own lease, which is worth nothing at the cost of debt", "[finance]") {
  const auto leased = [](const std::string& rate) {
    return model_of(
        with_second_asset(12, std::nullopt),
        {"finance.discount_rate=0.3", "finance.borrowing_rate=0.126825030132", "finance.lease_buyout_share=0", rate});
  };
  const auto due = [](int months) { return 1.01 * (1 - std::pow(1.01, -months)) / 0.01; };  // a dollar in advance
  const CostModel fair = leased("finance.lease_rate=0.12");
  CHECK(total_cost(fair, Sourcing::lease) == Approx(36 * 1e6 / due(36) + 24 * 6e5 / due(24)));
  CHECK(present_cost(fair, Sourcing::lease) == Approx(1e6 + 6e5 / 1.3));
  CHECK(present_cost(leased("finance.lease_rate=0"), Sourcing::lease) ==
        Approx(1e6 / 36 * due(36) + 6e5 / 24 * due(24) / 1.3));
}

TEST_CASE("an asset's dates are held to the horizon", "[finance]") {
  const Settings halving = {"finance.resale_share=0.125"};
  CHECK(total_cost(model_of(with_second_asset(24, 60), halving), Sourcing::buy) == Approx(875'000 + 3e5));
  for (const int start : {36, 50}) {
    const CostModel late = model_of(with_second_asset(start, std::nullopt), halving);
    CHECK(total_cost(late, Sourcing::buy) == Approx(875'000));
    CHECK(late.value(late.owning.capex) == Approx(1e6));
  }
}

TEST_CASE("a staged purchase matches its case on paper, with tax", "[finance][pools]") {
  // 8 GPUs for $1M now, and 8 that do twice the work for $600K in month 12. Each draws 10 kW and rents 12.
  CostBasis basis = with_second_asset(12, std::nullopt);
  basis.utilization = 0.5;
  basis.pools[1].speed = 2;
  for (PoolBasis& pool : basis.pools) {
    pool.busy_power = pool.idle_power = 10 * units::kilowatt;
    pool.peak_power = 12 * units::kilowatt;
  }
  const CostModel model =
      model_of(basis, {"finance.tax_rate=0.25", "finance.discount_rate=0.1", "finance.cash_flow_timing=year-end",
                       "finance.depreciation_years=4", "finance.resale_share=auto", "finance.value_loss_per_year=0.3",
                       "finance.hosting=colocation", "finance.colocation_usd_per_kw_month=100",
                       "finance.electricity_usd_per_kwh=0.1", "finance.reserved_prepaid_share=1"});
  const double running = 10 * year_hours * 0.1 + 12 * 100 * 12;  // of a pool, in a year
  const double first_sale = 1e6 * 0.343, second_sale = 6e5 * 0.49;
  const double year_1 = 6e5 + 0.75 * running - 0.25 * 250'000;
  const double year_2 = 0.75 * 2 * running - 0.25 * (250'000 + 150'000);
  const double year_3 = year_2 - first_sale - second_sale + 0.25 * (first_sale - 250'000 + second_sale - 300'000);
  CHECK(present_cost(model, Sourcing::buy) == Approx(1e6 + year_1 / 1.1 + year_2 / 1.21 + year_3 / 1.331));
  const Row& cash = model.ledger.row(model.analysis->budget.years.cash);
  CHECK(cash[0] == Approx(1e6 + year_1));
  CHECK(cash[1] == Approx(year_2));
  CHECK(cash[2] == Approx(year_3));
  // A renter needs 8 of the first GPU for a year, and then 24. A reservation is paid a year ahead, and deducted as
  // used.
  CHECK(total_cost(model, Sourcing::on_demand) == Approx(0.75 * 0.5 * (8 + 24 + 24) * year_hours * 4));
  CHECK(present_cost(model, Sourcing::reserved) ==
        Approx((1 - 0.25 / 1.1) * 3 * year_hours * (8 + 24 / 1.1 + 24 / 1.21)));
}

TEST_CASE("a replacement matches its case on paper, with tax", "[finance][pools]") {
  // Bought for $1M two years ago and sold in month 12, when its successor is bought for $600K.
  CostBasis basis = with_second_asset(12, std::nullopt);
  basis.pools[0].holding = {0, 12, 24 * units::month};
  const auto [method, basis_today, written_off] =
      GENERATE(table<std::string, double, std::array<double, 2>>({{"straight-line", 600'000, {120'000, 120'000}},
                                                                  {"macrs", 480'000, {120'000, 192'000}},
                                                                  {"immediate", 0, {600'000, 0}}}));
  CAPTURE(method);
  const auto costed = [&, method = method] {
    return model_of(basis, {"finance.tax_rate=0.25", "finance.discount_rate=0.1", "finance.cash_flow_timing=year-end",
                            "finance.depreciation_years=5", "finance.resale_share=auto",
                            "finance.value_loss_per_year=0.5", "finance.warranty_years=2.5",
                            "finance.support_share_per_year=0.1", "finance.tax_depreciation=" + method});
  };
  const auto on_paper = [&, basis_today = basis_today, written_off = written_off](double today) {
    const double forgone = today - 0.25 * (today - basis_today), sale = today / 2, support = 0.1 * 1e6 / 2;
    // Whatever of its basis the year does not write off is set against the sale.
    const double year_1 = 6e5 + 0.75 * support - sale + 0.25 * (sale - basis_today);
    const double year_2 = -0.25 * written_off[0];
    const double year_3 = -0.25 * written_off[1] - 150'000 + 0.25 * (150'000 - (6e5 - written_off[0] - written_off[1]));
    return forgone + year_1 / 1.1 + year_2 / 1.21 + year_3 / 1.331;
  };
  const CostModel model = costed();
  CHECK(model.value(model.owning.capex) == Approx(6e5));
  CHECK(present_cost(model, Sourcing::buy) == Approx(on_paper(250'000)));
  // The sale that is forgone is no payment.
  CHECK(model.ledger.row(model.analysis->budget.years.cash)[0] ==
        Approx(6e5 + 37'500 - 125'000 + 0.25 * (125'000 - basis_today)));
  basis.pools[0].market_value = 400'000 * units::usd;
  CHECK(present_cost(costed(), Sourcing::buy) == Approx(on_paper(400'000)));
}

TEST_CASE("resale follows the age of the generation, as dealers and guides have it", "[finance][pools]") {
  const auto kept = [](double release_year, double start_year, double years) {
    CostBasis basis = cluster(8, 1e6);
    basis.pools[0].release_year = release_year;
    const CostModel model =
        model_of(basis, {"finance.resale_share=auto", "finance.start_year=" + std::to_string(start_year),
                         "finance.years=" + std::to_string(years)});
    return model.value(model.owning.resale_share);
  };
  // amcompute.com on an H100 node: 38 to 58% of new in August 2026, and 3 to 6% of it three years on.
  CHECK(kept(2022.8, 2022.8, 3.85) == Approx(0.48).margin(0.1));
  CHECK(kept(2022.8, 2022.8, 7) == Approx(0.045).margin(0.02));
  // Guides to buying a current GPU give 25 to 35% after three years.
  CHECK(kept(2025, 2027, 3) == Approx(0.3).margin(0.05));
  CHECK(kept(2020.9, 2027, 3) < kept(2022.8, 2027, 3));
}

}  // namespace flopcast::core
