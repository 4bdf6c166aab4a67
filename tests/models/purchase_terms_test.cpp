#include "models/ledger/day_number.hpp"
#include "tests/models/bare_costs.hpp"

namespace flopcast::core {

TEST_CASE("staged payments are discounted from their own months", "[finance]") {
  const CostModel model = model_of(
      cluster(8, 1e6),
      {"finance.discount_rate=0.1",
       R"(finance.payments=[{"month": 0, "share": 0.3}, {"month": 3, "share": 0.6}, {"month": 60, "share": 0.1}])"});
  CHECK(total_cost(model, Sourcing::buy) == Approx(1e6));
  CHECK(present_cost(model, Sourcing::buy) == Approx(3e5 + 6e5 / std::pow(1.1, 0.25) + 1e5 / std::pow(1.1, 3)));
  CHECK(contains(refusal_of([] { scenario_of(bare_scenario, {R"(finance.payments=[{"month": 0, "share": 0.3}])"}); }),
                 "add up to 1"));
}

TEST_CASE("the wait has its own price, and hardware ages from its delivery", "[finance]") {
  const CostModel model =
      model_of(cluster(8, 1e6, 0.5),
               {"finance.delivery_months=6", "finance.bring_up_months=1", "finance.bridge_usd_per_gpu_hour=2.5",
                "finance.resale_share=auto", "finance.value_loss_per_year=0.3"});
  CHECK(cost_in(model, Sourcing::buy, CostGroup::rent) == Approx(7 * month_hours * 8 * 0.5 * 2.5));
  CHECK(cost_in(model, Sourcing::buy, CostGroup::resale) == Approx(-1e6 * std::pow(0.7, 2.5)));
}

TEST_CASE("fiscal years and quarters have real dates, and MACRS follows the tax year", "[finance]") {
  // Ordered in January and in service from March, with one month of the tax year left.
  const CostModel model =
      model_of(cluster(8, 1e6),
               {"finance.start_date=2027-01-15", "finance.fiscal_year_start_month=4", "finance.delivery_months=2",
                "finance.bridge_usd_per_gpu_hour=0.001", "finance.tax_rate=0.25", "finance.tax_depreciation=macrs"});
  const Ledger& book = model.ledger;
  const BudgetLines& budget = model.analysis->budget;
  CHECK(date_text(book.row(budget.years.first_day)[0]) == "2026-04-01");
  CHECK(date_text(book.row(budget.years.last_day)[1]) == "2028-03-31");
  CHECK(date_text(book.row(budget.quarters.first_day)[3]) == "2027-01-01");
  CHECK(date_text(book.value(budget.horizon_end)) == "2029-12-31");
  CHECK(book.row(budget.quarters.capex)[3] == Approx(1e6));
  const Row& tax = book.row(budget.years.tax);
  CHECK(tax[0] == Approx(-0.25 * 200'000).margin(5));
  CHECK(tax[1] == Approx(-0.25 * 320'000));
  CHECK(tax[2] == Approx(-0.25 * 192'000));
  CHECK(tax[3] == Approx(-0.25 * 288'000));
  for (const char* date : {"2027-02-30", "01/04/2027", "1999-01-01"})
    CHECK(contains(refusal_of([date] { scenario_of(bare_scenario, {std::string("finance.start_date=") + date}); }),
                   "2027-04-01"));
}

TEST_CASE("prepaid services are spread over their terms, and replace the catalog's", "[finance]") {
  CostBasis basis = cluster(8, 1e6);
  const auto add = [&](CostCategory category, double price, std::optional<Prepaid> prepaid) {
    basis.pools[0].purchase.lines.push_back({category, "Line", 1, price * units::usd, {}, true, prepaid});
  };
  add(CostCategory::services, 80'000, Prepaid{PrepaidKind::support, 4 * units::year});
  add(CostCategory::services, 60'000, Prepaid{PrepaidKind::software, 2 * units::year});
  const CostModel model = model_of(basis, {"finance.years=5", "finance.support_share_per_year=0.07",
                                           "finance.software_usd_per_gpu_year=1000", "finance.resale_share=0.2"});
  CHECK(cost_in(model, Sourcing::buy, CostGroup::upkeep) == Approx(1 * 70'000 + 3 * 8000));
  CHECK(cost_in(model, Sourcing::buy, CostGroup::resale) == Approx(-200'000));
  const Row& expense = model.ledger.row(model.analysis->budget.years.expense);
  CHECK(expense[0] == Approx(200'000 + 20'000 + 30'000));
  CHECK(expense[2] == Approx(200'000 + 20'000 + 8000));

  add(CostCategory::other, 500'000, std::nullopt);
  CHECK(cost_in(model_of(basis, {"finance.resale_share=0.2"}), Sourcing::buy, CostGroup::resale) == Approx(-200'000));
}

TEST_CASE("the headline GPU-hour of a bare rental is its price, whatever the tax and the discount rate", "[finance]") {
  const CostModel model = model_of(cluster(8, 1e6, 0.6), {"finance.tax_rate=0.3", "finance.discount_rate=0.12"});
  CHECK(model.value(model.renting.statements.on_demand.pretax_per_gpu_hour) == Approx(4));
}

TEST_CASE("the low and high cases move every input half way along its range", "[finance]") {
  const auto npv = [](double utilization, double rents, double trend, double hardware, double resale, double delivery) {
    double rent = 0;
    for (int month = 1; month <= 36; ++month)
      rent += std::clamp(month - delivery, 0.0, 1.0) * 8 * month_hours * utilization * 4 * rents *
              std::pow(1 + trend, (month - 1) / 12.0);
    return rent - 4e5 * hardware * (1 - resale);
  };
  const CostModel model = model_of(cluster(8, 4e5, 0.5), {"finance.resale_share=0.2", "finance.delivery_months=2"});
  CHECK(model.analysis->low_case / units::usd == Approx(npv(0.425, 0.875, -0.075, 1.075, 0.15, 2.75)));
  CHECK(model.analysis->high_case / units::usd == Approx(npv(0.575, 1.125, 0.075, 0.925, 0.25, 1.25)));
}

}  // namespace flopcast::core
