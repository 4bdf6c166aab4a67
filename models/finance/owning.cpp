#include <algorithm>

#include "models/finance/cost_stages.hpp"

namespace flopcast::core {
namespace {

bool buys_hardware(const PurchaseLine& line) { return is_hardware(line.category); }
bool buys_premises(const PurchaseLine& line) { return is_premises(line.category); }
bool is_estimate(const std::shared_ptr<const Provenance>& source) {
  return source && source->kind == FigureKind::estimate;
}

template <class Test>
Formula cost_of_lines(const CostModel& model, Test test) {
  std::vector<LineId> costs;
  for (std::size_t i = 0; i < model.purchase.lines.size(); ++i) {
    if (test(model.purchase.lines[i])) costs.push_back(model.purchase_cells[i].cost);
  }
  return sum_of(costs);
}

Formula owns_facility(const Ledger& book) { return is_choice(book["hosting"], Hosting::own_facility); }

void add_capex(CostModel& model) {
  Ledger& book = model.ledger;
  book.begin_section("Capex");
  const Formula change = 1 + book["hardware_price_change"];
  const LineId hardware =
      book.once("hardware_usd", "Hardware", greatest({0, cost_of_lines(model, buys_hardware)}) * change);
  std::vector<LineId> parts = {hardware};
  const bool quoted = std::ranges::any_of(model.purchase.lines, &PurchaseLine::quoted);
  if (quoted) {
    parts.push_back(book.once("quoted_services_usd", "Services, freight and tax in the quote",
                              cost_of_lines(model, [](const auto& line) { return is_service(line.category); }) +
                                  when(owns_facility(book), 0, cost_of_lines(model, [](const auto& line) {
                                         return buys_premises(line) && line.quoted;
                                       }))));
  }
  const auto add_share = [&](CostCategory category, const char* key, const char* label, const char* share) {
    const Formula unquoted = cost_of_lines(model, [](const auto& line) { return buys_hardware(line) && !line.quoted; });
    const bool in_quote = std::ranges::count(model.purchase.covered, category) > 0;
    parts.push_back(book.once(key, label, book[share] * (in_quote ? unquoted * change : hardware)));
  };
  add_share(CostCategory::installation, "installation_usd", "Installation", "installation_share");
  add_share(CostCategory::freight, "freight_usd", "Freight", "freight_share");
  add_share(CostCategory::tax, "sales_tax_usd", "Sales tax", "sales_tax_rate");
  const LineId equipment = book.once("equipment_usd", "Equipment, installed", sum_of(parts));

  const LineId hosted =
      book.once("hosted_kw", "Power rented or built, kW",
                when(known(book["contracted_kw"]), book["contracted_kw"], book["peak_kw"]), Measure::number);
  const bool shell_quoted =
      std::ranges::count(model.purchase.lines, CostCategory::building, &PurchaseLine::category) > 0;
  const Formula lines = cost_of_lines(model, buys_premises);
  const LineId facility =
      book.once("facility_usd", "Own facility, with its cooling plant",
                when(owns_facility(book), shell_quoted ? lines : hosted * book["facility_usd_per_kw"] + lines, 0));
  const LineId capex = book.add({"capex_usd", "Capex", Measure::usd, Period::once, Role::total, equipment + facility});
  if (quoted) {
    const LineId quote =
        book.once("quote_total_usd", "The quote's total", cost_of_lines(model, std::mem_fn(&PurchaseLine::quoted)));
    book.once("priced_apart_usd", "What it omits, priced apart, and any change in prices", capex - quote);
  }
  const LineId kept = book.once("resale_share_used", "Resale value, over the hardware's price",
                                when(known(book["resale_share"]), book["resale_share"],
                                     power(1 - book["value_loss_per_year"], book["horizon_months"] / 12)),
                                Measure::share);
  book.once("resale_usd", "Resale value", kept * hardware);
}

// The share of each month that lies in the horizon and after a start, in months.
Formula share_after(const Ledger& book, const Formula& start) {
  return book["active"] * greatest({0, least({1, book["month"] - start})});
}

void add_running_costs(Ledger& book) {
  book.begin_section("Owning: workings");
  const LineId delivery = book["delivery_months"], index = book["cost_index"], hardware = book["hardware_usd"];
  const auto share = [&](const char* key, const char* label, const Formula& start) {
    return keyed_row(book, key, label, share_after(book, start), Measure::number);
  };
  const LineId on_site = share("on_site", "Share of the month on site", delivery);
  const LineId working = share("in_service", "Share of the month in service", delivery + book["bring_up_months"]);
  const LineId unwarranted = share("", "Share of the month out of warranty", delivery + book["warranty_years"] * 12);

  const Formula kw_month = book["hours_per_month"] * book["pue"] * book["electricity_usd_per_kwh"];
  const LineId energy_price =
      book.once("energy_usd_per_kw_month", "Energy for an IT kW, a month",
                when(owns_facility(book), kw_month, when(book["power_metered"], kw_month, 0)), Measure::price);
  const LineId working_energy = keyed_row(book, "working_energy", "Energy above idle, if every GPU were busy",
                                          working * index * energy_price * (book["busy_it_kw"] - book["idle_it_kw"]));
  keyed_row(book, "energy", "Energy",
            on_site * index * energy_price * book["idle_it_kw"] + home_share(book) * working_energy);
  keyed_row(
      book, "space", "Colocation, or the upkeep of an own facility",
      on_site * index *
          when(is_choice(book["hosting"], Hosting::colocation), book["hosted_kw"] * book["colocation_usd_per_kw_month"],
               book["facility_usd"] * book["facility_upkeep_share_per_year"] / 12));
  const std::vector<LineId> upkeep = {
      keyed_row(book, "support", "Support", unwarranted * index * hardware * book["support_share_per_year"] / 12),
      keyed_row(book, "spares", "Spares", on_site * index * hardware * book["spares_share_per_year"] / 12),
      book.monthly("Software", on_site * index * book["gpus"] * book["software_usd_per_gpu_year"] / 12),
      book.monthly("Other costs", on_site * index * book["other_usd_per_year"] / 12)};
  keyed_row(book, "upkeep", "Support, spares, software and other", sum_of(upkeep));
  keyed_row(book, "owner_staff", "Staff, who are a renter's until delivery",
            on_site * index * book["staff_usd_per_month"] + (1 - on_site) * book["renter_staff"]);
  keyed_row(book, "owner_rent", "Rent until the cluster works, and for work beyond it",
            (1 - working) * home_share(book) * book["whole_rent"] + book["burst_rent"]);
  keyed_row(book, "owner_cloud", "Cloud storage and egress until then", (1 - working) * book["cloud_extras"]);
  book.add({"running_costs", "Running costs", Measure::usd, Period::monthly, Role::total,
            sum_of({book["energy"], book["space"], book["upkeep"], book["owner_staff"], book["owner_rent"],
                    book["owner_cloud"]})});
}

void add_depreciation(Ledger& book) {
  book.begin_section("Depreciation");
  const LineId working = book["in_service"], equipment = book["equipment_usd"], method = book["tax_depreciation"];
  const LineId age = book.monthly("Months in service", running_total(working), Measure::number);
  const auto straight_line = [&](LineId cost, LineId years) {
    return cost * (least({1, age / 12 / years}) - least({1, previous(age) / 12 / years}));
  };
  const LineId booked = keyed_row(book, "book_depreciation", "Equipment, straight-line",
                                  straight_line(equipment, book["depreciation_years"]));
  keyed_row(book, "facility_depreciation", "Own facility, straight-line",
            straight_line(book["facility_usd"], book["facility_life_years"]));

  const std::vector<LineId> schedule = numbered(book, "macrs_schedule");
  std::vector<Formula> shares(schedule.begin(), schedule.end());
  shares.emplace_back(0);
  const Formula year = least({static_cast<double>(shares.size()), greatest({1, round_up(age / 12)})});
  const LineId macrs = book.monthly("Equipment, MACRS", equipment * working * choose(year, shares) / 12);
  const Formula at_once = when(both(0 < age, equals(previous(age), 0)), equipment, 0);
  keyed_row(book, "tax_write_off", "Equipment, for tax",
            when(is_choice(method, TaxDepreciation::macrs), macrs,
                 when(is_choice(method, TaxDepreciation::immediate), at_once, booked)));
  book.once("tax_basis_usd", "Equipment's tax basis at the horizon", equipment - row_total(book["tax_write_off"]));
  book.once("facility_left_usd", "Own facility's book value at the horizon, which is credited",
            book["facility_usd"] - row_total(book["facility_depreciation"]));
}

// What buyer and lessee both pay, around what each pays for the equipment and deducts for it.
GroupFlows owner_flows(const Ledger& book, const Formula& equipment, const Formula& deducted) {
  const LineId last = book["last"], resale = book["resale_usd"];
  const Formula taxable = last * resale - deducted - book["running_costs"] - book["facility_depreciation"];
  return {
      {CostGroup::equipment, equipment},
      {CostGroup::facility, book["first"] * book["facility_usd"] + book["space"] - last * book["facility_left_usd"]},
      {CostGroup::energy, book["energy"]},
      {CostGroup::upkeep, book["upkeep"]},
      {CostGroup::staff, book["owner_staff"]},
      {CostGroup::rent, book["owner_rent"]},
      {CostGroup::cloud, book["owner_cloud"]},
      {CostGroup::resale, -last * resale},
      {CostGroup::tax, book["effective_tax_rate"] * taxable}};
}

// A lease stands in for a loan, so what it changes is discounted at the cost of debt. At the discount rate, any cheaper
// loan would look like a saving, and so would payments in advance that counted as paid at the year's end.
void add_lease(CostModel& model) {
  Ledger& book = model.ledger;
  book.begin_section("Lease: workings");
  const LineId month = book["month"], horizon = book["horizon_months"], equipment = book["equipment_usd"];
  const LineId given_term = book["lease_term_months"];
  const Formula rate = book["lease_rate"] / 12;
  const LineId term = book.once("lease_months", "Months in the lease",
                                when(known(given_term), nearest(given_term), horizon), Measure::count);
  const LineId payment = book.once("lease_payment_usd", "Monthly payment, in advance",
                                   payment_for(rate, term, equipment, book["lease_buyout_share"] * equipment));
  const LineId end = book.once("lease_end_month", "Month in which it ends", least({term, horizon}), Measure::count);
  const LineId buyout = book.once("lease_buyout_usd", "Buy-out, or the balance if the horizon comes first",
                                  balance_of(rate, end, payment, equipment));
  book.once("lease_liability_usd", "Liability and right-of-use asset at the start, if the buy-out is optional",
            equipment - book["lease_buyout_share"] * equipment / power(1 + rate, term));
  const LineId debt = book.once(
      "after_tax_cost_of_debt", "Cost of debt after tax, at most the discount rate",
      least({book["borrowing_rate"] * (1 - book["effective_tax_rate"]), book["discount_rate"]}), Measure::share);

  const LineId payments = book.monthly("Payments", when(month < end, payment, 0));
  const LineId paid = book.monthly("Payments and buy-out", payments + when(equals(month, end), buyout, 0));
  const LineId deducted = book.monthly("Deducted for tax", payments + book["last"] * buyout);
  const LineId extra = book.monthly(
      "Cost of leasing over buying, after tax",
      paid - book["first"] * equipment - book["effective_tax_rate"] * (deducted - book["equipment_deducted"]));
  const LineId discount =
      book.monthly("Discount factor at the cost of debt", power(1 + debt, -month / 12), Measure::factor);
  add_statement(model, Sourcing::lease, owner_flows(book, paid, deducted), {},
                book["buy_present_cost_usd"] + sum_product(extra, discount));
}

// Of what an owner pays out, before resale and tax.
void add_estimated_share(CostModel& model) {
  Ledger& book = model.ledger;
  book.begin_section("How much rests on prices that the Sources sheet marks as estimates");
  Formula estimated = cost_of_lines(model,
                                    [](const PurchaseLine& line) {
                                      return buys_hardware(line) && line.source.kind == FigureKind::estimate;
                                    }) *
                      (1 + book["hardware_price_change"]);
  const auto count = [&](const char* input, const Formula& cost) {
    if (is_estimate(book.line(book[input]).source)) estimated = estimated + cost;
  };
  count("installation_share", book["installation_usd"]);
  count("facility_usd_per_kw", book["facility_usd"]);
  count("facility_upkeep_share_per_year", when(owns_facility(book), row_total(book["space"]), 0));
  count("electricity_usd_per_kwh", row_total(book["energy"]));
  count("support_share_per_year", row_total(book["support"]));
  count("spares_share_per_year", row_total(book["spares"]));
  count("staff_usd_per_year", row_total(book["owner_staff"]));
  const LineId part = book.once("estimated_usd", "Capex and running costs at estimated prices", estimated);
  const LineId whole =
      book.once("outlay_usd", "All capex and running costs", book["capex_usd"] + row_total(book["running_costs"]));
  book.once("estimated_share", "Share at estimated prices", when(0 < whole, least({1, part / whole}), 0),
            Measure::share);
}

}  // namespace

void add_owning(CostModel& model) {
  Ledger& book = model.ledger;
  add_capex(model);
  add_running_costs(book);
  add_depreciation(book);
  const LineId deducted = keyed_row(book, "equipment_deducted", "Equipment, for tax, with what is left at the sale",
                                    book["tax_write_off"] + book["last"] * book["tax_basis_usd"]);
  add_statement(model, Sourcing::buy, owner_flows(book, book["first"] * book["equipment_usd"], deducted));
  add_lease(model);
  add_estimated_share(model);
}

}  // namespace flopcast::core
