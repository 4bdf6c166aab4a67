#include "engine/study/cost_study.hpp"

#include "engine/study/report.hpp"
#include "models/scenario.hpp"

namespace flopcast::core {

CostResult study_cost(const Scenario& /*scenario*/, const Report& report, const Options& /*options*/,
                      Context& /*context*/) {
  const Usd capex = total(report.bill(), &BillLine::unit_price);
  return {capex, capex};
}

}  // namespace flopcast::core
