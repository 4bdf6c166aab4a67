#include "engine/study/site/pool_study.hpp"

#include <algorithm>
#include <iterator>

#include "engine/study/fabric/fabric_findings.hpp"

namespace flopcast::core {

PoolResult study_pool(const PoolInput& input, Context& context) {
  const Machine cabled = input.machine.with_spares(input.spare_nodes);
  PoolResult pool{server_bill(input.machine), summarize_fabric(cabled, input.storage_network)};
  pool.findings = design_findings(cabled, pool.fabric);
  pool.queue_pairs = queue_pairs_assumed(input.machine.fabric, pool.fabric);
  if (pool.queue_pairs) pool.findings.push_back(*pool.queue_pairs);
  if (input.idle) std::ranges::move(fault_findings(input.machine, context), std::back_inserter(pool.findings));
  return pool;
}

}  // namespace flopcast::core
