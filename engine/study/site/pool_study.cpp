#include "engine/study/site/pool_study.hpp"

#include <algorithm>
#include <iterator>

#include "engine/study/fabric/fabric_findings.hpp"

namespace flopcast::core {

namespace {

FloorFigures figures_of(const Floor& floor) {
  FloorFigures figures{count_of(floor.racks),
                       ceil_div(floor.nodes(), floor.nodes_per_rack),
                       floor.nodes_per_rack,
                       floor.rows,
                       0,
                       floor.width,
                       floor.depth};
  for (const Rack& rack : floor.racks) {
    figures.circuits += floor.facility.feeds * floor.facility.circuits_for(rack.peak_power);
    figures.fullest_rack = std::max(figures.fullest_rack, rack.peak_power);
  }
  return figures;
}

}  // namespace

PoolResult study_pool(const PoolInput& input, Context& context) {
  const Floor floor(input);
  PoolResult pool{server_bill(input.machine), summarize_fabric(floor), figures_of(floor)};
  pool.findings = design_findings(input.machine, pool.fabric);
  pool.caveats = fabric_caveats(input.machine, pool.fabric);
  std::ranges::copy(pool.caveats, std::back_inserter(pool.findings));
  if (input.idle) std::ranges::move(fault_findings(input.machine, context), std::back_inserter(pool.findings));
  return pool;
}

}  // namespace flopcast::core
