#include "models/finance/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include <numeric>
#include "models/base/numbers.hpp"
#include "models/finance/cases.hpp"
#include "models/finance/cost_basis.hpp"
#include "models/finance/finance.hpp"
#include "models/finance/purchase.hpp"
#include "models/ledger/day_number.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

struct Input {
  LineId* line;
  const char* key;  // in the scenario, and the name of its cell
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

  std::vector<LineId> macrs_schedule() {
    const Field& field = *Finance::record().find("macrs_schedule");
    std::vector<LineId> lines(finance_.macrs_schedule.size());
    for (std::size_t year = 1; year <= lines.size(); ++year) {
      const std::string label = fmt::format("MACRS, year {}", year);
      add(fmt::format("macrs_schedule_{}", year), {&lines[year - 1], "macrs_schedule", label.c_str(), Measure::share},
          field, finance_.macrs_schedule[year - 1]);
    }
    return lines;
  }

  std::vector<PaymentInputs> payments() {
    std::vector<PaymentInputs> lines(finance_.payments.size());
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const auto add_part = [&](LineId& line, const char* key, Measure measure, double value) {
        line = own(fmt::format("payment_{}_{}", i + 1, key), fmt::format("Payment {}: its {}", i + 1, key), measure,
                   *Payment::record().find(key), value);
      };
      add_part(lines[i].month, "month", Measure::count, finance_.payments[i].month);
      add_part(lines[i].share, "share", Measure::share, finance_.payments[i].share);
    }
    return lines;
  }

  std::optional<LineId> exchange_rate(const char* key, Currency currency) {
    if (currency.code == CurrencyCode::usd) return std::nullopt;
    const std::string_view code = name_of(currency.code);
    return own(key, fmt::format("Dollars for one {}", code), Measure::factor, *ExchangeRates::record().find(code),
               currency.rate);
  }

  // One that is no key of `finance` itself.
  LineId own(std::string key, std::string label, Measure measure, const Field& field, double value,
             const char* source = "The scenario") {
    Line line{std::move(key), std::move(label), measure, Period::once, Role::input};
    line.field = &field;
    line.source = std::make_shared<const Provenance>(Provenance{FigureKind::user, source, ""});
    return book_.give(std::move(line), {value});
  }

 private:
  void add(std::string key, const Input& input, const Field& field, const Value& value) {
    double figure = value.is(Value::Type::null) ? std::numeric_limits<double>::quiet_NaN() : value.number();
    if (value.is(Value::Type::text)) {
      figure = input.measure == Measure::date
                   ? *day_number(value.text())
                   : static_cast<double>(std::ranges::find(field.choices, value.text()) - field.choices.begin());
    }
    Line line{std::move(key), input.label, input.measure, Period::once, Role::input};
    line.choices = field.choices;
    line.field = &field;
    if (const auto source = finance_.sources.find(field.key); source != finance_.sources.end()) {
      line.source = source->second;
    }
    *input.line = book_.give(std::move(line), {figure});
  }

  Ledger& book_;
  const Finance& finance_;
};

void add_api_inputs(InputSheet& sheet, ServiceInputs& service) {
  using enum Measure;
  sheet.section("The service, and an API in its place",
                {{&service.api_input, "api_input_usd_per_million_tokens", "API: a million input tokens", price},
                 {&service.api_cached, "api_cached_usd_per_million_tokens", "API: a million cached ones", price},
                 {&service.api_output, "api_output_usd_per_million_tokens", "API: a million output tokens", price},
                 {&service.api_trend_per_year, "api_trend_per_year", "Yearly change in API prices", share}});
  static const Field scale{"serving_volume_factor",
                           "Multiplies the service's load. Its replicas, nodes and cost follow; the cluster does not.",
                           {.min = 1e-6, .max = 1e6}};
  service.volume_factor = sheet.own(scale.key, "The service's volume, over the scenario's", factor, scale, 1);
}

void add_scenario_inputs(Ledger& book, const Finance& finance, const CostBasis& basis, InputLines& in) {
  using enum Measure;
  InputSheet sheet(book, finance);
  sheet.section("Main assumptions", {{&in.accounting.finance_case, "case", "Case: base, low or high", choice}});
  Line utilization{"utilization", "Utilization", share, Period::once, Role::input};
  utilization.source = std::make_shared<const Provenance>(basis.utilization_source);
  in.utilization = book.give(std::move(utilization), {basis.utilization});
  sheet.section("Main assumptions",
                {{&in.accounting.years, "years", "Horizon in years", number},
                 {&in.accounting.discount_rate, "discount_rate", "Discount rate", share},
                 {&in.accounting.tax_rate, "tax_rate", "Income tax rate", share},
                 {&in.hosting.electricity_usd_per_kwh, "electricity_usd_per_kwh", "Electricity", price},
                 {&in.renting.usd_per_gpu_hour.on_demand, "on_demand_usd_per_gpu_hour", "On-demand price", price},
                 {&in.renting.usd_per_gpu_hour.reserved, "reserved_usd_per_gpu_hour", "Reserved price", price},
                 {&in.renting.usd_per_gpu_hour.spot, "spot_usd_per_gpu_hour", "Spot price", price},
                 {&in.renting.rent_trend_per_year, "rent_trend_per_year", "Yearly change in rental prices", share}});
  in.accounting.currency = finance.currency;
  in.accounting.exchange_rate = sheet.exchange_rate("exchange_rate", finance.currency);
  if (const Quote* quote = finance.quote.get()) {
    in.owning.quote_currency = quote->currency.code;
    in.owning.quote_exchange_rate = quote->currency.code == finance.currency.code
                                        ? in.accounting.exchange_rate
                                        : sheet.exchange_rate("quote_exchange_rate", quote->currency);
  }
  if (basis.service) add_api_inputs(sheet, in.service.emplace());
  sheet.section("Purchase",
                {{&in.owning.hardware_price_change, "hardware_price_change", "Change in all hardware prices", share},
                 {&in.owning.installation_share, "installation_share", "Installation", share},
                 {&in.owning.freight_share, "freight_share", "Freight", share},
                 {&in.owning.sales_tax_rate, "sales_tax_rate", "Sales tax", share},
                 {&in.owning.delivery_months, "delivery_months", "Delivery time", number},
                 {&in.owning.bring_up_months, "bring_up_months", "Bring-up time", number},
                 {&in.owning.usual_lead_time_months, "usual_lead_time_months", "A usual lead time", number},
                 {&in.renting.bridge_usd_per_gpu_hour, "bridge_usd_per_gpu_hour",
                  "Rent until it works; on demand if none", price},
                 {&in.owning.resale_share, "resale_share", "Resale value at the horizon", share},
                 {&in.owning.value_loss_per_year, "value_loss_per_year", "Yearly loss of market value", share},
                 {&in.owning.generation_life_years, "generation_life_years", "Life of a generation of GPUs", number}});
  in.owning.payments = sheet.payments();
  sheet.section("Space and power",
                {{&in.hosting.hosting, "hosting", "Hosting", choice},
                 {&in.hosting.contracted_kw, "contracted_kw", "Contracted power", number},
                 {&in.hosting.colocation_usd_per_kw_month, "colocation_usd_per_kw_month", "Colocation", price},
                 {&in.hosting.power_metered, "power_metered", "Electricity is billed on top", flag},
                 {&in.hosting.facility_usd_per_kw, "facility_usd_per_kw", "Own facility: cost to build", usd},
                 {&in.hosting.facility_life_years, "facility_life_years", "Own facility: life", number},
                 {&in.hosting.facility_upkeep_share_per_year, "facility_upkeep_share_per_year",
                  "Own facility: yearly upkeep", share}});
  static const Field pue{
      "pue", "Facility power over IT power. The cooling plant's price does not follow.", {.min = 1, .max = 5}};
  in.hosting.pue = sheet.own(pue.key, "PUE", number, pue, basis.pue, "The scenario's facility");
  sheet.section("Running costs",
                {{&in.owning.warranty_years, "warranty_years", "Warranty", number},
                 {&in.owning.support_share_per_year, "support_share_per_year", "Yearly support after it", share},
                 {&in.owning.spares_share_per_year, "spares_share_per_year", "Yearly spares", share},
                 {&in.owning.software_usd_per_gpu_year, "software_usd_per_gpu_year", "Software", usd},
                 {&in.owning.staff, "staff", "Staff", number},
                 {&in.owning.gpus_per_engineer, "gpus_per_engineer", "GPUs for each engineer", count},
                 {&in.owning.staff_usd_per_year, "staff_usd_per_year", "Cost of one person", usd},
                 {&in.owning.other_usd_per_year, "other_usd_per_year", "Other costs of owning", usd},
                 {&in.accounting.escalation_per_year, "escalation_per_year", "Yearly rise in running costs", share}});
  sheet.section("Lease", {{&in.lease.lease_rate, "lease_rate", "Lease rate", share},
                          {&in.lease.lease_term_months, "lease_term_months", "Lease term", count},
                          {&in.lease.lease_buyout_share, "lease_buyout_share", "Buy-out", share},
                          {&in.lease.borrowing_rate, "borrowing_rate", "Cost of debt", share}});
  sheet.section(
      "Renting",
      {{&in.renting.rent_price_change, "rent_price_change", "Change in all rental prices", share},
       {&in.renting.reserved_term_years, "reserved_term_years", "Term of a reservation, which its price must match",
        number},
       {&in.renting.reserved_low, "reserved_low_usd_per_gpu_hour", "Low end of such contracts", price},
       {&in.renting.reserved_high, "reserved_high_usd_per_gpu_hour", "High end of such contracts", price},
       {&in.renting.reserved_prepaid_share, "reserved_prepaid_share", "Share prepaid", share},
       {&in.renting.cloud_support_share, "cloud_support_share", "Support plan", share},
       {&in.renting.rented_staff_share, "rented_staff_share", "Staff, over an owner's", share},
       {&in.renting.rented_storage_tb, "rented_storage_tb", "Storage rented", number},
       {&in.renting.hot_storage_share, "hot_storage_share", "Share of storage that is hot", share},
       {&in.renting.hot_storage_usd_per_gb_month, "hot_storage_usd_per_gb_month", "Hot storage", price},
       {&in.renting.object_storage_usd_per_gb_month, "object_storage_usd_per_gb_month", "Object storage", price},
       {&in.renting.egress_gb_per_gpu_month, "egress_gb_per_gpu_month", "Data leaving the cloud", number},
       {&in.renting.egress_usd_per_gb, "egress_usd_per_gb", "Egress", price},
       {&in.renting.spot_competes, "spot_competes", "Spot may be the cheapest", flag},
       {&in.renting.hybrid_competes, "hybrid_competes", "Hybrid may be the cheapest", flag}});
  sheet.worked_out(
      {&in.renting.rented_gpu_speed, "rented_gpu_speed", "A rented GPU's work over a bought one's", factor},
      basis.rented_gpu_speed);
  sheet.section("Accounting",
                {{&in.accounting.cash_flow_timing, "cash_flow_timing", "Timing of cash flows", choice},
                 {&in.accounting.start_date, "start_date", "Start", date},
                 {&in.owning.start_year, "start_year", "Or the year of the start", year},
                 {&in.accounting.fiscal_year_start_month, "fiscal_year_start_month",
                  "Month in which the fiscal year starts", count},
                 {&in.accounting.first_fiscal_month, "first_fiscal_month", "Or the fiscal month of the start", count},
                 {&in.accounting.depreciation_years, "depreciation_years", "Straight-line life", number},
                 {&in.accounting.taxable_profit, "taxable_profit", "There is taxable profit", flag},
                 {&in.accounting.tax_depreciation, "tax_depreciation", "Tax depreciation", choice}});
  in.accounting.macrs_schedule = sheet.macrs_schedule();
  sheet.risk_ranges({{&in.risk.utilization_points, "utilization_points", "Utilization", share},
                     {&in.risk.rent_price_share, "rent_price_share", "Rental prices", share},
                     {&in.risk.rent_trend_points, "rent_trend_points", "Yearly change in rental prices", share},
                     {&in.risk.hardware_price_share, "hardware_price_share", "Hardware prices", share},
                     {&in.risk.resale_share, "resale_share", "Resale value", share},
                     {&in.risk.discount_rate_points, "discount_rate_points", "Discount rate", share},
                     {&in.risk.electricity_share, "electricity_share", "Electricity", share},
                     {&in.risk.years, "years", "Horizon", number},
                     {&in.risk.delivery_months, "delivery_months", "Delivery time", number},
                     {&in.risk.case_share, "case_share", "Share of each range, in the low and high cases", share}});
}

// The mean of each slice, which keeps the mean of the whole.
std::vector<LineId> add_slices(Ledger& book, const char* cell, const std::vector<double>& curve, std::size_t count,
                               double unit) {
  const std::size_t points = curve.size();
  std::vector<LineId> slices(points == 0 ? 0 : count);
  for (std::size_t slice = 0; slice < slices.size(); ++slice) {
    double sum = 0;
    for (std::size_t i = slice * points; i < (slice + 1) * points; ++i) sum += curve[i / count];
    slices[slice] =
        book.given(fmt::format("{}_{}", cell, slice + 1),
                   fmt::format("From {}% to {}% of the time", 100 * slice / count, 100 * (slice + 1) / count),
                   sum / static_cast<double>(points) / unit, Measure::share);
  }
  return slices;
}

std::vector<LineId> add_years(Ledger& book, const std::vector<double>& years, const PoolNames& names,
                              std::string_view cell, std::string_view where) {
  std::vector<LineId> lines;
  for (const double use : years) {
    const std::size_t year = lines.size() + 1;
    lines.push_back(book.given(names.cell_name(fmt::format("{}_use_year_{}", cell, year)),
                               names.label(fmt::format("Year {}, {}", year, where)), use, Measure::factor));
  }
  return lines;
}

void add_years_of_demand(Ledger& book, const CostBasis& basis, FixedInputs& fixed) {
  book.begin_section("Simulated use in each year, over the mean; later years are as the last");
  for (PoolInputs& pool : fixed.pools)
    pool.use_by_year = add_years(book, basis.pools[pool.index].use_by_year, pool, "home", "on the cluster");
  fixed.cloud_use_by_year = add_years(book, basis.cloud_use_by_year, {}, "cloud", "beyond it");
}

PoolInputs add_pool_inputs(Ledger& book, const Finance& finance, const CostBasis& basis, int index,
                           const FixedInputs& fixed) {
  using enum Measure;
  constexpr double usual_generation_age = 2;
  const PoolBasis& pool = basis.pools[index];
  PoolInputs in{
      {index, basis.has_pools() ? std::optional(pool.name) : std::nullopt}, fixed.gpus, {}, {}, fixed.peak_kw};
  const auto given = [&](const char* cell, const char* label, double value, Measure measure) {
    return book.given(in.cell_name(cell), in.label(label), value, measure);
  };
  if (in.name) {
    book.begin_section(in.label("Fixed: a pool"));
    in.gpus = given("gpus", "GPUs", pool.gpus, count);
    in.speed = given("speed", "A GPU's work, over the first pool's", pool.speed, factor);
    in.start_month = given("start_month", "Month from which it is held", pool.holding.start_month, count);
    if (pool.holding.end_month) in.end_month = given("end_month", "Month of sale", *pool.holding.end_month, count);
    if (pool.holding.age)
      in.age_months = given("age_months", "Age in months", *pool.holding.age / units::month, number);
    if (pool.market_value)
      in.market_value = given("given_value_usd", "Value today", *pool.market_value / units::usd, usd);
    in.peak_kw = given("peak_kw", "IT nameplate power, kW", pool.peak_power / units::kilowatt, number);
  }
  in.busy_it_kw = given("busy_it_kw", "IT power with every GPU busy, kW", pool.busy_power / units::kilowatt, number);
  in.idle_it_kw = given("idle_it_kw", "IT power with every GPU idle, kW", pool.idle_power / units::kilowatt, number);
  in.release_year = given("release_year", "Year of its GPU's generation",
                          pool.release_year.value_or(*finance.start_year - usual_generation_age), year);
  return in;
}

FixedInputs add_fixed_inputs(Ledger& book, const Finance& finance, const CostBasis& basis) {
  using enum Measure;
  book.begin_section("Fixed: the design, and what was simulated");
  FixedInputs fixed;
  const double gpus = basis.mean_gpus(finance.months() * units::month);
  fixed.gpus =
      book.given("gpus", basis.has_pools() ? "Mean GPUs, as the first pool's that do as much" : "GPUs", gpus, count);
  fixed.hours_per_month = book.given("hours_per_month", "Hours in a month", units::month / units::hour, count);
  fixed.peak_kw = book.given("peak_kw", "IT nameplate power, kW", basis.peak_power / units::kilowatt, number);
  double busiest = 1;
  for (const PoolBasis& pool : basis.pools) {
    for (const double use : pool.use_by_year) busiest = std::max(busiest, use);
  }
  fixed.most_utilization =
      book.given("most_utilization", "Utilization that fills the busiest year", 1 / busiest, share);
  fixed.storage_needed_tb =
      book.given("storage_needed_tb", "Storage that an owner buys, TB", basis.storage / units::terabyte, number);
  fixed.burst_share =
      book.given("burst_share", "GPU-hours sent to the cloud, over those owned", basis.burst_share, share);
  fixed.inference_share =
      book.given("inference_share", "Share of the work that cannot go on spot", basis.inference_share, share);
  fixed.spot_goodput = book.given("spot_goodput", "Work kept from an hour on spot", basis.spot_goodput, share);
  if (const auto& run = basis.run) {
    fixed.run = {
        .mfu = book.given("run_mfu", "Training run: MFU", run->mfu, share),
        .goodput = book.given("run_goodput", "Training run: goodput", run->goodput, share),
        .days = book.given("run_days", "Training run: days", run->time / units::day, number),
        .gpu_hours = book.given("run_gpu_hours", "Training run: GPU-hours", run->gpus * run->time / units::hour, count),
        .tokens = book.given("run_tokens", "Training run: tokens", run->tokens, count)};
  }
  for (int index = 0; index < count_of(basis.pools); ++index)
    fixed.pools.push_back(add_pool_inputs(book, finance, basis, index, fixed));
  add_years_of_demand(book, basis, fixed);
  book.begin_section("Simulated demand over owned GPUs, from the busiest hours to the idlest");
  fixed.demand_curve = add_slices(book, "demand_slice", basis.demand_curve, demand_slices, gpus);
  book.begin_section("The same within one term of a reservation, over its mean");
  const std::vector<double>& term = basis.term_curve;
  if (const double sum = std::reduce(term.begin(), term.end()); sum > 0)
    fixed.term_curve = add_slices(book, "term_slice", term, term_slices, sum / count_of(term));
  return fixed;
}

void add_simulated_service(Ledger& book, const ServiceBasis& basis, InputLines& in) {
  using enum Measure;
  ServiceInputs& service = *in.service;
  book.begin_section("Fixed: the service, as it was simulated");
  service.output_tokens_per_s = book.given("serving_output_tokens_per_s", "Output tokens a second at the peak",
                                           basis.output_rate * units::second, count);
  service.input_per_output =
      book.given("serving_input_per_output", "Input tokens for each of output", basis.input_per_output, number);
  service.cached_share =
      book.given("serving_cached_share", "Input that hits the prefix cache", basis.cached_share, share);
  service.replica_gpus = book.given("serving_replica_gpus", "GPUs of a replica", basis.replica_gpus, number);
  service.node_gpus = book.given("serving_node_gpus", "GPUs of a node", basis.node_gpus, count);
  service.replicas_needed =
      book.given("serving_replicas_needed", "The peak, over what a replica can take", basis.replicas_needed, number);
  service.least_replicas =
      book.given("serving_least_replicas", "Replicas that run at any load", basis.least_replicas, count);
  // Where the service's use is the cluster's, one cell moves both.
  const bool same = basis.load_curve.empty() && std::abs(basis.time_share - book.value(in.utilization)) < 1e-9;
  service.time_share =
      same ? in.utilization
           : book.given("serving_time_share", "Share of the time that it runs", basis.time_share, share);
  for (const double level : basis.load_curve) {
    const std::size_t slice = service.load_curve.size() + 1;
    service.load_curve.push_back(book.given(fmt::format("serving_load_slice_{}", slice),
                                            fmt::format("Load over the peak, in slice {} of the week", slice), level,
                                            share));
  }
}

}  // namespace

std::string PoolNames::cell_name(std::string_view stem) const {
  return name ? fmt::format("{}_pool_{}", stem, index + 1) : std::string(stem);
}

std::string PoolNames::label(std::string_view words) const {
  return name ? fmt::format("{} ({})", words, *name) : std::string(words);
}

std::optional<LineId> RentingInputs::competes(Sourcing sourcing) const {
  if (sourcing == Sourcing::spot) return spot_competes;
  if (sourcing == Sourcing::hybrid) return hybrid_competes;
  return std::nullopt;
}

InputLines add_inputs(Ledger& book, const Finance& finance, const CostBasis& basis) {
  InputLines in;
  add_scenario_inputs(book, finance, basis, in);
  in.fixed = add_fixed_inputs(book, finance, basis);
  add_case(book, in);
  if (basis.service) add_simulated_service(book, *basis.service, in);
  return in;
}

}  // namespace flopcast::core
