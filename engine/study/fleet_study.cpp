#include "engine/study/fleet_study.hpp"

#include "engine/study/report.hpp"
#include "models/scenario.hpp"

namespace flopcast::core {

FleetResult study_fleet(const Scenario& scenario, const Report& /*report*/, const Options& /*options*/,
                        Context& /*context*/) {
  return {scenario.demand.utilization.value_or(0.8)};
}

void price_fleet(const Scenario& /*scenario*/, Report& /*report*/, const Options& /*options*/, Context& /*context*/) {}

}  // namespace flopcast::core
