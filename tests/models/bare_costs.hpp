#pragma once
#include <cmath>
#include "models/finance/cost_basis.hpp"
#include "models/finance/cost_model.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {

using Settings = std::initializer_list<std::string>;

// Every cost is off, so that each test can switch on the few that it works out by hand.
inline constexpr std::string_view bare_scenario = R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "finance": {
  "discount_rate": 0, "installation_share": 0, "resale_share": 0, "hosting": "paid-colocation",
  "electricity_usd_per_kwh": 0, "spares_share_per_year": 0, "support_share_per_year": 0, "staff": 0,
  "cloud_support_share": 0, "egress_gb_per_gpu_month": 0,
  "on_demand_usd_per_gpu_hour": 4, "reserved_usd_per_gpu_hour": 3, "spot_usd_per_gpu_hour": 1}})";

inline constexpr double year_hours = 8760, month_hours = 730;

inline CostBasis cluster(int gpus, double price_usd, double utilization = 1) {
  CostBasis basis{{{gpus, purchase_from_catalog({{BillCategory::host, "Cluster", 1, price_usd * units::usd}})}}};
  basis.utilization = utilization;
  return basis;
}

inline CostModel model_of(const CostBasis& basis, Settings settings = {}) {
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

// The present value of a dollar at the end of each month.
inline double annuity(double yearly_rate, int months) {
  const double rate = std::pow(1 + yearly_rate, 1.0 / 12) - 1;
  return (1 - std::pow(1 + rate, -months)) / rate;
}

inline Sourcing cheapest(const CostModel& model) { return chosen(model.ledger, model.verdict.cheapest); }
inline double total_cost(const CostModel& model, Sourcing sourcing) {
  return model.value(model.statement(sourcing).total);
}
inline double present_cost(const CostModel& model, Sourcing sourcing) {
  return model.value(model.statement(sourcing).present_cost);
}
inline double cost_in(const CostModel& model, Sourcing sourcing, CostGroup group) {
  return model.value(model.statement(sourcing).total_of(group).value());
}

}  // namespace flopcast::core
