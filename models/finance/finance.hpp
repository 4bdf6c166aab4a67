#pragma once
#include <map>
#include <optional>

#include <algorithm>
#include <cmath>
#include "models/base/choice.hpp"
#include "models/base/units.hpp"
#include "models/finance/exchange_rates.hpp"
#include "models/hardware/gpu.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

struct PriceList;
struct Quote;

enum class CashFlowTiming { month_end, year_end };
constexpr auto names_of(CashFlowTiming) { return names("month-end", "year-end"); }

enum class TaxDepreciation { straight_line, macrs, immediate };
constexpr auto names_of(TaxDepreciation) { return names("straight-line", "macrs", "immediate"); }

enum class Hosting { colocation, paid_colocation, own_facility };
constexpr auto names_of(Hosting) { return names("colocation", "paid-colocation", "own-facility"); }

// The low case moves every uncertain input against buying, and the high case in its favour.
enum class FinanceCase { base, low, high };
constexpr auto names_of(FinanceCase) { return names("base", "low", "high"); }

using UsdPerByteSecond = decltype(UsdPerByte{1} / Seconds{1});

// How far each uncertain input may stray either way, for the tornado and the Monte Carlo.
struct RiskRanges {
  int draws = 500;
  double utilization = 0.15, rent_price = 0.25, rent_trend = 0.15, hardware_price = 0.15;
  double resale = 0.5, discount_rate = 0.03, electricity = 0.3;
  Seconds horizon = units::year;
  Seconds delivery = 1.5 * units::month;
  double rent_resale_correlation = 0.7, case_share = 0.5;

  static const Record& record();
};

// A part of the equipment's price.
struct Payment {
  int month = 0;  // from the order
  double share = 1;

  static const Record& record();
};

// The headings of a quote's columns, where they are not the usual ones.
struct QuoteColumns {
  std::string item, quantity, unit_price, amount, category, includes, discount, term;

  static const Record& record();
};

struct AccountingTerms {
  CurrencyCode currency_code = CurrencyCode::usd;
  ExchangeRates exchange_rates;
  Currency currency;  // of reports, with its rate
  FinanceCase finance_case = FinanceCase::base;
  std::optional<std::string> start_date;
  std::optional<int> fiscal_year_start_month;
  bool vat_recoverable = false;
  Seconds horizon = 3 * units::year;
  double discount_rate = 0.1;
  CashFlowTiming timing = CashFlowTiming::month_end;
  double escalation = 0;
  int first_fiscal_month = 1;

  double tax_rate = 0;
  bool taxable_profit = true;
  TaxDepreciation tax_depreciation = TaxDepreciation::straight_line;
  std::vector<double> macrs_schedule;
  std::optional<Seconds> book_life;

  int months() const { return std::max(1, static_cast<int>(std::lround(horizon / units::month))); }
};

// Buying equipment, keeping it up and selling it.
struct OwningTerms {
  FilePath quote_file;
  std::shared_ptr<const Quote> quote;
  std::optional<int> quote_gpus;
  bool quote_is_complete = false;
  std::optional<CurrencyCode> quote_currency;
  QuoteColumns quote_columns;
  std::vector<Payment> payments;
  double hardware_price_change = 0;
  std::optional<double> installation_share;
  double freight_share = 0, sales_tax_rate = 0;
  Seconds delivery, bring_up;
  std::optional<Seconds> usual_lead_time;
  std::optional<double> resale_share, value_loss;
  std::optional<double> start_year;
  std::optional<Seconds> generation_life;

  std::optional<Seconds> warranty;
  std::optional<double> support_share, spares_share;
  std::optional<double> staff, gpus_per_engineer;
  std::optional<UsdRate> staff_cost;
  UsdRate software_cost, other_cost;
};

// Space and power.
struct HostingTerms {
  Hosting hosting = Hosting::colocation;
  std::optional<UsdPerJoule> colocation_rate, electricity_price;
  std::optional<Watts> contracted_power;
  bool power_metered = true;
  std::optional<UsdPerWatt> facility_price;
  std::optional<Seconds> facility_life;
  std::optional<double> facility_upkeep_share;
};

struct LeaseTerms {
  std::optional<double> lease_rate, lease_buyout_share, borrowing_rate;
  std::optional<Seconds> lease_term;
};

struct RentingTerms {
  std::string provider = "market", region;
  FilePath price_list_file;
  std::shared_ptr<const PriceList> price_list;
  bool price_list_has_gpu = false;
  std::optional<Gpu> rented_gpu;
  std::optional<double> rented_gpu_speed;
  std::optional<UsdRate> on_demand_price, reserved_price, spot_price, bridge_price;
  std::optional<UsdRate> reserved_low, reserved_high;
  Seconds reserved_term = units::year;
  double reserved_prepaid_share = 0, rent_price_change = 0, rent_trend = 0;
  std::optional<double> cloud_support_share, rented_staff_share, hot_storage_share;
  std::optional<Bytes> rented_storage;
  std::optional<UsdPerByteSecond> hot_storage_price, object_storage_price;
  std::optional<Bandwidth> egress;
  std::optional<UsdPerByte> egress_price;
  bool spot_competes = false, hybrid_competes = false;
};

// What an API charges for the model that is served. Prices are for a million tokens.
struct ApiTerms {
  std::string api_provider;
  std::optional<Usd> api_input_price, api_cached_price, api_output_price;
  double api_trend = 0;

  struct Offer {
    std::string provider, name;
    Usd input, output;
  };
  std::vector<Offer> api_offers;  // all that the catalog has for the model
  std::string api_name;           // of the offer whose prices apply; empty for the scenario's own
};

// Prices and accounting. What is left open takes the catalog's figure, if it has one.
struct Finance : AccountingTerms, OwningTerms, HostingTerms, LeaseTerms, RentingTerms, ApiTerms {
  RiskRanges risk;
  // By key, for the figures that the catalog or the price list filled in.
  std::map<std::string, std::shared_ptr<const Provenance>, std::less<>> sources;

  // Out of line, or every file that copies a scenario would compile them again.
  Finance();
  Finance(const Finance&);
  Finance(Finance&&) noexcept;
  Finance& operator=(const Finance&);
  Finance& operator=(Finance&&) noexcept;
  ~Finance();

  static const Record& record();
  void finish(Reading& reading);
  void fit_to(const Gpu& bought, Precision precision, Reading& reading);
  void fit_to_served(const Part& model, Reading& reading);
};

}  // namespace flopcast::core
