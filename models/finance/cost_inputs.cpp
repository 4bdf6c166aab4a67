#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "models/finance/cost_stages.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

using enum Measure;

struct Input {
  const char* key;
  const char* label;
  Measure measure;
};

class InputSheet {
 public:
  InputSheet(Ledger& book, const Finance& finance) : book_(book), finance_(finance) {}

  void section(const char* title, std::initializer_list<Input> inputs) {
    book_.begin_section(title);
    for (const Input& input : inputs) {
      const Field& field = *Finance::record().find(input.key);
      add(input.key, input, field, field.write(&finance_, field));
    }
  }

  // An input whose default comes from the simulation.
  void worked_out(const Input& input, double value) {
    add(input.key, input, *Finance::record().find(input.key), value);
  }

  void risk_ranges(std::initializer_list<Input> inputs) {
    book_.begin_section("How far each input may stray, either way");
    for (const Input& input : inputs) {
      const Field& field = *RiskRanges::record().find(input.key);
      add(std::string("risk_") + input.key, input, field, field.write(&finance_.risk, field));
    }
  }

  void macrs_schedule() {
    const Field& field = *Finance::record().find("macrs_schedule");
    for (std::size_t year = 1; year <= finance_.macrs_schedule.size(); ++year) {
      const std::string label = fmt::format("MACRS, year {}", year);
      add(fmt::format("macrs_schedule_{}", year), {"macrs_schedule", label.c_str(), share}, field,
          finance_.macrs_schedule[year - 1]);
    }
  }

 private:
  void add(std::string key, const Input& input, const Field& field, const Value& value) {
    double figure = value.is(Value::Type::null) ? std::numeric_limits<double>::quiet_NaN() : value.number();
    if (value.is(Value::Type::text)) {
      figure = static_cast<double>(std::ranges::find(field.choices, value.text()) - field.choices.begin());
    }
    Line line{std::move(key), input.label, input.measure, Period::once, Role::input};
    line.choices = field.choices;
    line.field = &field;
    if (const auto source = finance_.sources.find(field.key); source != finance_.sources.end()) {
      line.source = source->second;
    }
    book_.give(std::move(line), {figure});
  }

  Ledger& book_;
  const Finance& finance_;
};

void add_scenario_inputs(Ledger& book, const Finance& finance, const CostBasis& basis) {
  InputSheet sheet(book, finance);
  book.begin_section("Main assumptions");
  Line utilization{"utilization", "Utilization", share, Period::once, Role::input};
  utilization.source = std::make_shared<const Provenance>(basis.utilization_source);
  book.give(std::move(utilization), {basis.utilization});
  sheet.section("Main assumptions", {{"years", "Horizon in years", number},
                                     {"discount_rate", "Discount rate", share},
                                     {"tax_rate", "Income tax rate", share},
                                     {"electricity_usd_per_kwh", "Electricity", price},
                                     {"on_demand_usd_per_gpu_hour", "On-demand price", price},
                                     {"reserved_usd_per_gpu_hour", "Reserved price", price},
                                     {"spot_usd_per_gpu_hour", "Spot price", price},
                                     {"rent_trend_per_year", "Yearly change in rental prices", share}});
  sheet.section("Purchase", {{"hardware_price_change", "Change in all hardware prices", share},
                             {"installation_share", "Installation", share},
                             {"freight_share", "Freight", share},
                             {"sales_tax_rate", "Sales tax", share},
                             {"delivery_months", "Delivery time", number},
                             {"bring_up_months", "Bring-up time", number},
                             {"resale_share", "Resale value at the horizon", share},
                             {"value_loss_per_year", "Yearly loss of market value", share}});
  sheet.section("Space and power", {{"hosting", "Hosting", choice},
                                    {"contracted_kw", "Contracted power", number},
                                    {"colocation_usd_per_kw_month", "Colocation", price},
                                    {"power_metered", "Electricity is billed on top", flag},
                                    {"facility_usd_per_kw", "Own facility: cost to build", usd},
                                    {"facility_life_years", "Own facility: life", number},
                                    {"facility_upkeep_share_per_year", "Own facility: yearly upkeep", share}});
  sheet.section("Running costs", {{"warranty_years", "Warranty", number},
                                  {"support_share_per_year", "Yearly support after it", share},
                                  {"spares_share_per_year", "Yearly spares", share},
                                  {"software_usd_per_gpu_year", "Software", usd},
                                  {"staff", "Staff", number},
                                  {"gpus_per_engineer", "GPUs for each engineer", count},
                                  {"staff_usd_per_year", "Cost of one person", usd},
                                  {"other_usd_per_year", "Other costs of owning", usd},
                                  {"escalation_per_year", "Yearly rise in running costs", share}});
  sheet.section("Lease", {{"lease_rate", "Lease rate", share},
                          {"lease_term_months", "Lease term", count},
                          {"lease_buyout_share", "Buy-out", share},
                          {"borrowing_rate", "Cost of debt", share}});
  sheet.section("Renting", {{"rent_price_change", "Change in all rental prices", share},
                            {"reserved_term_years", "Term of a reservation, which its price must match", number},
                            {"reserved_prepaid_share", "Share prepaid", share},
                            {"cloud_support_share", "Support plan", share},
                            {"rented_staff_share", "Staff, over an owner's", share},
                            {"rented_storage_tb", "Storage rented", number},
                            {"hot_storage_share", "Share of storage that is hot", share},
                            {"hot_storage_usd_per_gb_month", "Hot storage", price},
                            {"object_storage_usd_per_gb_month", "Object storage", price},
                            {"egress_gb_per_gpu_month", "Data leaving the cloud", number},
                            {"egress_usd_per_gb", "Egress", price},
                            {"spot_competes", "Spot may be the cheapest", flag},
                            {"hybrid_competes", "Hybrid may be the cheapest", flag}});
  sheet.worked_out({"rented_gpu_speed", "A rented GPU's work over a bought one's", factor}, basis.rented_gpu_speed);
  sheet.section("Accounting", {{"cash_flow_timing", "Timing of cash flows", choice},
                               {"first_fiscal_month", "Fiscal month of the start", count},
                               {"depreciation_years", "Straight-line life", number},
                               {"taxable_profit", "There is taxable profit", flag},
                               {"tax_depreciation", "Tax depreciation", choice}});
  sheet.macrs_schedule();
  sheet.risk_ranges({{"utilization_points", "Utilization", share},
                     {"rent_price_share", "Rental prices", share},
                     {"rent_trend_points", "Yearly change in rental prices", share},
                     {"hardware_price_share", "Hardware prices", share},
                     {"resale_share", "Resale value", share},
                     {"discount_rate_points", "Discount rate", share},
                     {"electricity_share", "Electricity", share},
                     {"years", "Horizon", number}});
}

LineId add_fixed(Ledger& book, std::string key, std::string label, Measure measure, double value) {
  return book.give({std::move(key), std::move(label), measure, Period::once, Role::fixed}, {value});
}

// The mean of each slice, which keeps the mean of the whole.
void add_demand_curve(Ledger& book, const CostBasis& basis) {
  const std::size_t points = basis.demand_curve.size();
  if (points == 0) return;
  book.begin_section("Simulated demand over owned GPUs, from the busiest hours to the idlest");
  for (std::size_t slice = 0; slice < demand_slices; ++slice) {
    double sum = 0;
    for (std::size_t i = slice * points; i < (slice + 1) * points; ++i) sum += basis.demand_curve[i / demand_slices];
    add_fixed(
        book, fmt::format("demand_slice_{}", slice + 1),
        fmt::format("From {}% to {}% of the time", 100 * slice / demand_slices, 100 * (slice + 1) / demand_slices),
        share, sum / static_cast<double>(points) / basis.gpus);
  }
}

void add_years_of_demand(Ledger& book, const CostBasis& basis) {
  if (basis.years.empty()) return;
  book.begin_section("Simulated use in each year, over its mean; later years are as the last");
  for (std::size_t year = 1; year <= basis.years.size(); ++year) {
    const auto [at_home, in_cloud] = basis.years[year - 1];
    add_fixed(book, fmt::format("home_use_year_{}", year), fmt::format("Year {}, on the cluster", year), factor,
              at_home);
    add_fixed(book, fmt::format("cloud_use_year_{}", year), fmt::format("Year {}, beyond it", year), factor, in_cloud);
  }
}

void add_simulated(Ledger& book, const CostBasis& basis) {
  book.begin_section("Fixed: the design, and what was simulated");
  add_fixed(book, "gpus", "GPUs", count, basis.gpus);
  add_fixed(book, "hours_per_month", "Hours in a month", count, units::month / units::hour);
  add_fixed(book, "busy_it_kw", "IT power with every GPU busy, kW", number, basis.busy_power / units::kilowatt);
  add_fixed(book, "idle_it_kw", "IT power with every GPU idle, kW", number, basis.idle_power / units::kilowatt);
  add_fixed(book, "peak_kw", "IT nameplate power, kW", number, basis.peak_power / units::kilowatt);
  add_fixed(book, "pue", "PUE", number, basis.pue);
  add_fixed(book, "storage_needed_tb", "The data set and checkpoints, TB", number, basis.storage / units::terabyte);
  add_fixed(book, "burst_share", "GPU-hours sent to the cloud, over those owned", share, basis.burst_share);
  add_fixed(book, "inference_share", "Share of the work that cannot go on spot", share, basis.inference_share);
  add_fixed(book, "spot_goodput", "Work kept from an hour on spot", share, basis.spot_goodput);

  if (const auto& run = basis.run) {
    add_fixed(book, "run_mfu", "Training run: MFU", share, run->mfu);
    add_fixed(book, "run_goodput", "Training run: goodput", share, run->goodput);
    add_fixed(book, "run_days", "Training run: days", number, run->time / units::day);
    add_fixed(book, "run_gpu_hours", "Training run: GPU-hours", count, run->gpus * run->time / units::hour);
    add_fixed(book, "run_tokens", "Training run: tokens", count, run->tokens);
  }
  add_years_of_demand(book, basis);
  add_demand_curve(book, basis);
}

void add_bill(CostModel& model) {
  Ledger& book = model.ledger;
  book.begin_section("Bill of materials");
  for (const PurchaseLine& line : model.purchase.lines) {
    const bool first_gpu = line.category == CostCategory::gpu && !book.has("gpu_price_usd");
    const LineId quantity = book.give({"", line.item, number, Period::once, Role::bill}, {line.quantity});
    const LineId unit_price = book.give({first_gpu ? "gpu_price_usd" : "", line.item, price, Period::once, Role::bill},
                                        {line.unit_price / units::usd});
    const LineId cost = book.add({"", line.item, usd, Period::once, Role::bill, quantity * unit_price});
    model.purchase_cells.push_back({quantity, unit_price, cost});
  }
}

}  // namespace

void add_inputs(CostModel& model, const Finance& finance, const CostBasis& basis) {
  add_scenario_inputs(model.ledger, finance, basis);
  add_simulated(model.ledger, basis);
  model.purchase = basis.purchase;
  add_bill(model);
}

}  // namespace flopcast::core
