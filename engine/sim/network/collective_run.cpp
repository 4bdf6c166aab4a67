#include "engine/sim/network/collective_run.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/sim/network/communicator_routes.hpp"
#include "models/base/format.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {

namespace {

constexpr int collectives_kept = 2048;

struct CollectiveInput {
  Pattern pattern;
  TopologySpec topology;
  Placement placement;
  std::uint64_t seed;
  auto operator<=>(const CollectiveInput&) const = default;
};

}  // namespace

CollectiveRun::CollectiveRun(const Machine& machine, Placement placement, std::uint64_t seed, Context& context)
    : machine_(machine),
      spec_(topology_spec(machine)),
      placement_(placement),
      seed_(seed),
      context_(context),
      topology_(topology_of(spec_, context)),
      gpus_(place_ranks(spec_, std::max(1, working_gpus(spec_)), 1, placement, seed)),
      shape_(shape_of(*topology_, gpus_)) {}

Footprint CollectiveRun::footprint(Pattern pattern) const {
  context_.throw_if_cancelled();
  Router router(*topology_);
  return footprint_of(pattern, {gpus_}, seed_, *topology_, router);
}

std::optional<Transfer> CollectiveRun::tune(const Call& call) {
  return core::tune(call, machine_, shape_, [this](Pattern pattern) {
    if (const auto known = bottlenecks_.find(pattern); known != bottlenecks_.end()) return known->second;
    return bottlenecks_[pattern] = *context_.cached(CollectiveInput{pattern, spec_, placement_, seed_},
                                                    collectives_kept, [&] { return footprint(pattern).bottlenecks; });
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
