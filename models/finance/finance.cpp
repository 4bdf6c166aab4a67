#include "models/finance/finance.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {
namespace {

constexpr FieldRules a_share{.max = 1};
constexpr FieldRules a_price_change{.min = -0.95, .max = 10};
constexpr FieldRules a_rent{.min = 0.001, .max = 1e4};

// Declares each base's members as Finance's own, so that a type's reader and writer are compiled once, not once a base.
struct FinanceFields {
  Declare<Finance> declared;

  template <class M, class Terms>
  FinanceFields& field(const char* key, M Terms::* member, const char* help, const FieldRules& rules = {}) {
    declared.field<M, Finance>(key, member, help, rules);
    return *this;
  }
};

void declare_accounting(FinanceFields& fields) {
  fields
      .field("years", &Finance::horizon, "The horizon, rounded to whole months.",
             {.min = 0.08, .max = 7, .primary = true})
      .field("discount_rate", &Finance::discount_rate, "The yearly cost of capital, nominal and after tax.", a_share)
      .field("cash_flow_timing", &Finance::timing, "When each month's cash counts as paid, for discounting.")
      .field("escalation_per_year", &Finance::escalation, "The yearly rise in energy, space, upkeep and staff costs.",
             {.min = -0.5, .max = 1})
      .field("currency", &Finance::currency_code,
             "The currency of reports and workbooks. Keys and named cells that say usd stay in dollars.",
             {.primary = true})
      .field("exchange_rates", &Finance::exchange_rates,
             "Dollars for one unit of each currency that a report, a quote or a price list is in.")
      .field("case", &Finance::finance_case, "low moves every uncertain input against buying, and high in its favour.")
      .field("start_date", &Finance::start_date,
             "When the horizon starts, as YYYY-MM-DD. It counts from the first of that month.")
      .field("fiscal_year_start_month", &Finance::fiscal_year_start_month,
             "The month in which the fiscal and tax year starts: 4 for April. January by default, with a start_date.",
             {.min = 1, .max = 12})
      .field("first_fiscal_month", &Finance::first_fiscal_month,
             "In place of those two: the month of the fiscal year in which the horizon starts.", {.min = 1, .max = 12})
      .field("vat_recoverable", &Finance::vat_recoverable, "Leave a quote's VAT or GST out of the cost.")
      .field("tax_rate", &Finance::tax_rate, "Income tax. Above 0, every cost is net of the tax that it saves.",
             {.max = 0.9})
      .field("taxable_profit", &Finance::taxable_profit, "False for a company with no profit to set costs against.")
      .field("tax_depreciation", &Finance::tax_depreciation, "How equipment is written off for tax.")
      .field("macrs_schedule", &Finance::macrs_schedule,
             "The share written off in each tax year, from that of entering service; five-year MACRS by default.",
             a_share)
      .field("depreciation_years", &Finance::book_life, "The equipment's straight-line life; the catalog's by default.",
             {.min = 0.5, .max = 30});
}

void declare_purchase(FinanceFields& fields) {
  fields
      .field("quote", &Finance::quote_file,
             "A vendor's quote as CSV or xlsx: item, quantity, unit price, and optionally category and includes.")
      .field("quote_currency", &Finance::quote_currency,
             "What the quote's prices are in; by default as its signs say, or else dollars.")
      .field("quote_columns", &Finance::quote_columns,
             "The headings of the quote's columns, where they are not recognised.")
      .field("quote_gpus", &Finance::quote_gpus,
             "The GPUs that the quote is for; its quantities are scaled to the cluster's.", {.min = 1, .max = 1e6})
      .field("quote_is_complete", &Finance::quote_is_complete, "Add nothing from the catalog for what the quote omits.")
      .field("hardware_price_change", &Finance::hardware_price_change,
             "Moves every hardware price: -0.1 is a discount of 10%.", a_price_change)
      .field("installation_share", &Finance::installation_share,
             "Racking, cabling and burn-in, over the hardware's price; the catalog's by default.", a_share)
      .field("freight_share", &Finance::freight_share, "Freight and insurance, over the hardware's price.", a_share)
      .field("sales_tax_rate", &Finance::sales_tax_rate, "Sales tax or duty that cannot be recovered.", a_share)
      .field("payments", &Finance::payments, "When the equipment is paid for; all with the order by default.")
      .field(
          "usual_lead_time_months", &Finance::usual_lead_time,
          "Delivery and bring-up as buyers find them, against which the verdict is tested; the catalog's by default.",
          {.max = 36})
      .field("delivery_months", &Finance::delivery, "From the order to delivery. Renting bridges the wait.",
             {.max = 36, .primary = true})
      .field("bring_up_months", &Finance::bring_up, "From delivery to useful work. Renting bridges this too.",
             {.max = 36})
      .field("resale_share", &Finance::resale_share,
             "What the hardware fetches at the horizon, over its price; from the age of its generation by default.",
             a_share)
      .field("value_loss_per_year", &Finance::value_loss,
             "The share of its market value that hardware loses in each year, whatever its generation's age.",
             {.max = 0.99})
      .field("generation_life_years", &Finance::generation_life,
             "The age at which a generation of GPUs has fallen to 37% of its first value; the catalog's by default.",
             {.min = 1, .max = 100})
      .field("start_year", &Finance::start_year,
             "In place of start_date: a year such as 2027.5; the catalog's by default.", {.min = 2000, .max = 2100});
}

void declare_running_costs(FinanceFields& fields) {
  fields.field("hosting", &Finance::hosting, "Rented space, space that is already paid for, or a facility to build.")
      .field("colocation_usd_per_kw_month", &Finance::colocation_rate,
             "The rent of a contracted kW; the catalog's by default.", {.max = 1e4})
      .field("contracted_kw", &Finance::contracted_power, "IT power rented or built; the nameplate by default.",
             {.max = 1e8})
      .field("power_metered", &Finance::power_metered, "False when the colocation's rent includes electricity.")
      .field("electricity_usd_per_kwh", &Finance::electricity_price, "The catalog's by default.",
             {.max = 10, .primary = true})
      .field("facility_usd_per_kw", &Finance::facility_price,
             "An own facility's shell and power for an IT kW, less its cooling plant; the catalog's by default.",
             {.max = 1e6})
      .field("facility_life_years", &Finance::facility_life, "Its straight-line life; the catalog's by default.",
             {.min = 1, .max = 100})
      .field("facility_upkeep_share_per_year", &Finance::facility_upkeep_share,
             "Its maintenance, insurance and property tax, over its cost; the catalog's by default.", a_share)
      .field("warranty_years", &Finance::warranty, "Support that the price includes; the catalog's by default.",
             {.max = 30})
      .field("support_share_per_year", &Finance::support_share,
             "Support after the warranty, over the hardware's price; the catalog's by default.", a_share)
      .field("spares_share_per_year", &Finance::spares_share,
             "Spare parts, over the hardware's price; the catalog's by default.", a_share)
      .field("software_usd_per_gpu_year", &Finance::software_cost, "Licences that only an owner pays.", {.max = 1e6})
      .field("staff", &Finance::staff, "People who run an owned cluster; from gpus_per_engineer by default.",
             {.max = 1e5})
      .field("gpus_per_engineer", &Finance::gpus_per_engineer, "The catalog's by default.", {.min = 1, .max = 1e6})
      .field("staff_usd_per_year", &Finance::staff_cost, "One person's loaded cost; the catalog's by default.",
             {.max = 1e7})
      .field("other_usd_per_year", &Finance::other_cost, "Any other cost of owning.", {.max = 1e12});
}

void declare_lease(FinanceFields& fields) {
  fields.field("lease_rate", &Finance::lease_rate, "The lessor's yearly interest; the catalog's by default.", a_share)
      .field("lease_term_months", &Finance::lease_term, "The horizon by default.", {.min = 1, .max = 120})
      .field("lease_buyout_share", &Finance::lease_buyout_share,
             "Paid at the end of the term to keep the equipment, over its cost; the catalog's by default.", a_share)
      .field("borrowing_rate", &Finance::borrowing_rate,
             "The cost of debt before tax, against which a lease is judged; the catalog's by default.", a_share);
}

void declare_renting(FinanceFields& fields) {
  fields.field("provider", &Finance::provider, "Whose rental prices to take from the catalog, such as \"aws\".")
      .field("price_list", &Finance::price_list_file, "SkyPilot's vms.csv, for on-demand and spot prices.")
      .field("region", &Finance::region, "The price list's region; the cheapest by default.")
      .field("rented_gpu", &Finance::rented_gpu, "The GPU to rent; the cluster's by default.")
      .field("rented_gpu_speed", &Finance::rented_gpu_speed,
             "A rented GPU's work over a bought one's. By default simulated, or with no model the ratio of peaks.",
             {.min = 0.001, .max = 1000})
      .field("on_demand_usd_per_gpu_hour", &Finance::on_demand_price,
             "Paid for the hours used; the provider's by default.",
             {.min = a_rent.min, .max = a_rent.max, .primary = true})
      .field("reserved_usd_per_gpu_hour", &Finance::reserved_price, "Paid for every hour; the provider's by default.",
             a_rent)
      .field("spot_usd_per_gpu_hour", &Finance::spot_price,
             "Paid for the hours used and those lost to preemption; the provider's by default.", a_rent)
      .field("bridge_usd_per_gpu_hour", &Finance::bridge_price,
             "What an owner pays for the hours used until the cluster works; the on-demand price by default.", a_rent)
      .field("reserved_low_usd_per_gpu_hour", &Finance::reserved_low,
             "The low end of such contracts, for the tornado; the catalog's by default, with its reserved price.",
             a_rent)
      .field("reserved_high_usd_per_gpu_hour", &Finance::reserved_high, "Their high end, likewise.", a_rent)
      .field("reserved_term_years", &Finance::reserved_term,
             "How long a reservation holds its price, which the catalog lowers for a longer term.",
             {.min = 0.08, .max = 7})
      .field("reserved_prepaid_share", &Finance::reserved_prepaid_share, "Paid at the start of each term.", a_share)
      .field("rent_price_change", &Finance::rent_price_change, "Moves every rental price: -0.1 is a discount of 10%.",
             a_price_change)
      .field("rent_trend_per_year", &Finance::rent_trend, "How rental prices move: -0.2 is a fall of 20% a year.",
             {.min = -0.9, .max = 1})
      .field("cloud_support_share", &Finance::cloud_support_share,
             "The provider's support plan, over the rent; the catalog's by default.", a_share)
      .field("rented_staff_share", &Finance::rented_staff_share,
             "The staff that renting needs, over an owner's; the catalog's by default.", {.max = 10})
      .field("rented_storage_tb", &Finance::rented_storage,
             "Data kept in the cloud; as much as an owner buys by default.", {.max = 1e8})
      .field("hot_storage_share", &Finance::hot_storage_share,
             "Of rented storage, the part on a parallel file system; the catalog's by default.", a_share)
      .field("hot_storage_usd_per_gb_month", &Finance::hot_storage_price, "The catalog's by default.", {.max = 100})
      .field("object_storage_usd_per_gb_month", &Finance::object_storage_price, "The catalog's by default.",
             {.max = 100})
      .field("egress_gb_per_gpu_month", &Finance::egress, "Data that leaves the cloud; the catalog's by default.",
             {.max = 1e7})
      .field("egress_usd_per_gb", &Finance::egress_price, "The catalog's by default.", {.max = 100})
      .field("spot_competes", &Finance::spot_competes, "Let spot be the cheapest option. Its capacity may not exist.")
      .field("hybrid_competes", &Finance::hybrid_competes, "Let owning a share and renting the peaks be the cheapest.");
}

void declare_api(FinanceFields& fields) {
  constexpr FieldRules a_token_price{.max = 1e4};
  fields
      .field("api_provider", &Finance::api_provider,
             "Whose API prices to take from the catalog for the model that is served; the first listed by default.")
      .field("api_input_usd_per_million_tokens", &Finance::api_input_price, "The API provider's by default.",
             a_token_price)
      .field("api_cached_usd_per_million_tokens", &Finance::api_cached_price,
             "For input that hits the prefix cache; the input's price by default.", a_token_price)
      .field("api_output_usd_per_million_tokens", &Finance::api_output_price, "The API provider's by default.",
             a_token_price)
      .field("api_trend_per_year", &Finance::api_trend, "How API prices move: -0.3 is a fall of 30% a year.",
             {.min = -0.9, .max = 1});
}

}  // namespace

Finance::Finance() = default;
Finance::Finance(const Finance&) = default;
Finance::Finance(Finance&&) noexcept = default;
Finance& Finance::operator=(const Finance&) = default;
Finance& Finance::operator=(Finance&&) noexcept = default;
Finance::~Finance() = default;

const Record& Payment::record() {
  static const Record record =
      Declare<Payment>()
          .field("month", &Payment::month, "Months after the order.", {.max = 84, .required = true})
          .field("share", &Payment::share, "Of the equipment's price.", {.max = 1, .required = true});
  return record;
}

const Record& QuoteColumns::record() {
  static const Record record = Declare<QuoteColumns>()
                                   .field("item", &QuoteColumns::item, "What a line is for.")
                                   .field("quantity", &QuoteColumns::quantity, "How many.")
                                   .field("unit_price", &QuoteColumns::unit_price, "The price of one.")
                                   .field("amount", &QuoteColumns::amount, "The line's total.")
                                   .field("category", &QuoteColumns::category, "The kind of part or service.")
                                   .field("includes", &QuoteColumns::includes, "Other parts that the price covers.")
                                   .field("discount", &QuoteColumns::discount, "A share off the line.")
                                   .field("term", &QuoteColumns::term, "How long support or software runs.");
  return record;
}

const Record& RiskRanges::record() {
  static const Record record =
      Declare<RiskRanges>()
          .field("draws", &RiskRanges::draws, "Monte Carlo draws.", {.min = 1, .max = 1e5})
          .field("utilization_points", &RiskRanges::utilization, "Added to and taken from the utilization.", a_share)
          .field("rent_price_share", &RiskRanges::rent_price, "As a share of the rental prices.", {.max = 0.95})
          .field("rent_trend_points", &RiskRanges::rent_trend, "Added to and taken from the yearly trend.",
                 {.max = 0.9})
          .field("hardware_price_share", &RiskRanges::hardware_price, "As a share of the hardware's price.",
                 {.max = 0.95})
          .field("resale_share", &RiskRanges::resale, "As a share of the resale value.", a_share)
          .field("discount_rate_points", &RiskRanges::discount_rate, "Added to and taken from the discount rate.",
                 a_share)
          .field("electricity_share", &RiskRanges::electricity, "As a share of its price.", a_share)
          .field("delivery_months", &RiskRanges::delivery,
                 "Added to and taken from the delivery time. The high end is at least a usual lead time.", {.max = 36})
          .field("rent_resale_correlation", &RiskRanges::rent_resale_correlation,
                 "Between the trend in rents and the resale value, in the Monte Carlo.", a_share)
          .field("case_share", &RiskRanges::case_share,
                 "How far along its range each input moves in the low and high cases.", a_share)
          .field("years", &RiskRanges::horizon, "Added to and taken from the horizon, in the tornado only.",
                 {.max = 7});
  return record;
}

const Record& Finance::record() {
  static const Record record = [] {
    FinanceFields fields;
    for (const auto declare :
         {declare_accounting, declare_purchase, declare_running_costs, declare_lease, declare_renting, declare_api}) {
      declare(fields);
    }
    return Record(fields.declared.field("risk", &Finance::risk, "How far each uncertain input may stray, either way."));
  }();
  return record;
}

}  // namespace flopcast::core
