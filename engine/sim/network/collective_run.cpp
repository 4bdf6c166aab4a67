#include "engine/sim/network/collective_run.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/sim/step/fidelity.hpp"
#include "engine/sim/step/step_network.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {

CollectiveRun::CollectiveRun(const Machine& machine, Placement placement, std::uint64_t seed, Context& context)
    : machine_(machine),
      seed_(seed),
      context_(context),
      topology_(topology_of(machine, context)),
      gpus_(place_ranks(machine, std::max(1, working_gpus(machine)), 1, placement, seed)),
      shape_(shape_of(*topology_, gpus_)),
      key_(fmt::format("{} | {} {}", Topology::key_of(machine), seed, name_of(placement))) {}

Footprint CollectiveRun::footprint(Pattern pattern) const {
  context_.throw_if_cancelled();
  Router router(*topology_);
  return footprint_of(pattern, {gpus_}, seed_, *topology_, router);
}

std::optional<Transfer> CollectiveRun::tune(const Call& call) {
  return core::tune(call, machine_, shape_, [this](Pattern pattern) {
    if (const auto known = bottlenecks_.find(pattern); known != bottlenecks_.end()) return known->second;
    const std::string key = fmt::format("collective {} {}", static_cast<int>(pattern), key_);
    return bottlenecks_[pattern] = *context_.cached<Bottlenecks>(key, [&] { return footprint(pattern).bottlenecks; });
  });
}

Seconds CollectiveRun::exact_time(const Transfer& transfer) {
  if (ranks() > most_exact_gpus) {
    throw InputError("--exact", fmt::format("would simulate {} GPUs, and the limit is {}. Leave it out, or use fewer.",
                                            with_commas(ranks()), with_commas(most_exact_gpus)));
  }
  Router router(*topology_);
  const Route route = exact_route(transfer.pattern, gpus_, seed_, *topology_, router);
  Traffic traffic(topology_->link_count(), context_);
  traffic.launch(route, transfer, 0);
  if (traffic.next().kind != Traffic::Wake::Kind::transfer)
    throw InputError("--exact", "the collective would take over 50 days. Use a smaller size.");
  return traffic.now().since_start();
}

}  // namespace flopcast::core
