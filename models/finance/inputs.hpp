#pragma once
#include <optional>
#include <vector>

#include <string>
#include "models/base/currency.hpp"
#include "models/finance/sourcing.hpp"
#include "models/ledger/ledger.hpp"

namespace flopcast::core {

struct CostBasis;
struct Finance;

inline constexpr int demand_slices = 20;  // of the demand curve, each as likely as the others
inline constexpr int term_slices = 50;    // likewise, of that within a term

struct AccountingInputs {
  LineId years, discount_rate, cash_flow_timing, escalation_per_year, first_fiscal_month;
  LineId tax_rate, taxable_profit, tax_depreciation, depreciation_years;
  std::vector<LineId> macrs_schedule;
  LineId start_date, fiscal_year_start_month, finance_case;
  Currency currency;                    // of reports
  std::optional<LineId> exchange_rate;  // unless that is the dollar
};

struct PaymentInputs {
  LineId month, share;
};

struct OwningInputs {
  LineId hardware_price_change, installation_share, freight_share, sales_tax_rate;
  LineId delivery_months, bring_up_months, resale_share, value_loss_per_year, generation_life_years, start_year;
  LineId warranty_years, support_share_per_year, spares_share_per_year, software_usd_per_gpu_year;
  LineId staff, gpus_per_engineer, staff_usd_per_year, other_usd_per_year;
  LineId usual_lead_time_months;
  std::vector<PaymentInputs> payments;  // empty if all is paid with the order
  CurrencyCode quote_currency = CurrencyCode::usd;
  std::optional<LineId> quote_exchange_rate;  // unless the quote is in dollars
};

struct HostingInputs {
  LineId hosting, contracted_kw, colocation_usd_per_kw_month, power_metered, electricity_usd_per_kwh;
  LineId pue, facility_usd_per_kw, facility_life_years, facility_upkeep_share_per_year;
};

struct LeaseInputs {
  LineId lease_rate, lease_term_months, lease_buyout_share, borrowing_rate;
};

struct RentingInputs {
  ByRental<LineId> usd_per_gpu_hour;
  LineId rent_price_change, rent_trend_per_year, reserved_term_years, reserved_prepaid_share, rented_gpu_speed;
  LineId cloud_support_share, rented_staff_share, egress_gb_per_gpu_month, egress_usd_per_gb;
  LineId rented_storage_tb, hot_storage_share, hot_storage_usd_per_gb_month, object_storage_usd_per_gb_month;
  LineId spot_competes, hybrid_competes;
  LineId bridge_usd_per_gpu_hour, reserved_low, reserved_high;

  // The switch of an option that is ranked only on request.
  std::optional<LineId> competes(Sourcing sourcing) const;
};

struct RiskInputs {
  LineId utilization_points, rent_price_share, rent_trend_points, hardware_price_share;
  LineId resale_share, discount_rate_points, electricity_share, years, delivery_months, case_share;
};

struct TrainingRunInputs {
  LineId mfu, goodput, days, gpu_hours, tokens;
};

struct ServiceInputs {
  LineId volume_factor, api_input, api_cached, api_output, api_trend_per_year;
  LineId output_tokens_per_s, input_per_output, cached_share;
  LineId replica_gpus, node_gpus, replicas_needed, least_replicas, time_share;
  std::vector<LineId> load_curve;
};

// A lone pool's cells and labels are plain. Otherwise they say whose they are.
struct PoolNames {
  int index = 0;
  std::optional<std::string> name;

  std::string cell_name(std::string_view stem) const;
  std::string label(std::string_view words) const;
};

struct PoolInputs : PoolNames {
  LineId gpus, busy_it_kw, idle_it_kw, peak_kw, release_year;
  std::optional<LineId> speed;  // but for a lone pool
  std::optional<LineId> start_month, end_month, age_months, market_value;
  std::vector<LineId> use_by_year;  // empty if it is always as busy as the cluster's mean
};

// The design, and what was simulated.
struct FixedInputs {
  LineId gpus, hours_per_month, peak_kw, storage_needed_tb, most_utilization;
  LineId burst_share, inference_share, spot_goodput;
  std::optional<TrainingRunInputs> run;
  std::vector<PoolInputs> pools;
  std::vector<LineId> cloud_use_by_year;  // empty for steady demand
  std::vector<LineId> demand_curve;       // its slices; empty for a plain utilization
  std::vector<LineId> term_curve;         // over its mean; likewise
};

// The given lines, each called as its cell is. Where the case moves one, its handle is that of the moved line.
struct InputLines {
  LineId utilization;
  AccountingInputs accounting;
  OwningInputs owning;
  HostingInputs hosting;
  LeaseInputs lease;
  RentingInputs renting;
  RiskInputs risk;
  FixedInputs fixed;
  LineId resale_factor;  // of the case
  std::optional<ServiceInputs> service;
};

InputLines add_inputs(Ledger& book, const Finance& finance, const CostBasis& basis);

}  // namespace flopcast::core
