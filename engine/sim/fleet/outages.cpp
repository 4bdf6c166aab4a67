#include "engine/sim/fleet/outages.hpp"

#include <algorithm>
#include <cmath>

namespace flopcast::core {

namespace {

// The number under repair is Poisson, and seldom two standard deviations below its mean.
int fewest_nodes_down(const FleetRules& rules, const PoolRules& pool) {
  const double down_over_up = rules.node_failure_rate * rules.repaired_share * rules.repair;
  const double mean = pool.layout.nodes() * down_over_up / (1 + down_over_up);
  return static_cast<int>(std::max(0.0, std::ceil(mean - 2 * std::sqrt(mean)) - pool.spare_nodes));
}

}  // namespace

Outages::Outages(FleetState& state, PoolState& pool, Services& services)
    : state_(state),
      pool_(pool),
      services_(services),
      random_(state.setup.seed, "node failures", pool.index),
      parts_usually_down_(fewest_nodes_down(state.setup, pool.rules) * pool.occupancy.room().node_parts()) {
  if (state_.setup.node_failure_rate > Frequency{}) schedule_failure();
  for (int window = 0; window < count_of(state_.setup.maintenance); ++window) {
    state_.events.schedule_in(state_.setup.maintenance[window].start,
                              {FleetEvent::Kind::maintenance, window, pool_.index});
  }
}

void Outages::schedule_failure() {
  const Frequency rate = state_.setup.node_failure_rate * pool_.rules.layout.nodes();
  state_.events.schedule_in(random_.exponential() / rate, {FleetEvent::Kind::failure, 0, pool_.index});
}

void Outages::fail_a_node() {
  std::optional<int> node = random_.below(pool_.rules.layout.nodes());
  const bool needs_repair = random_.uniform() < state_.setup.repaired_share;
  schedule_failure();
  if (!pool_.open) return;
  ++state_.outcome.disturbances;
  const auto is_outage = [this](int id) { return is_closed(pool_.occupancy[id].tenant); };
  if (std::ranges::any_of(pool_.occupancy.on_node(*node), is_outage)) return;
  ++state_.outcome.node_failures;
  // A run's duration already counts this failure, so it goes on, and an idle node is lost in its place.
  const bool under_run = holds_a_simulated_run(*node);
  if (!under_run) stop_jobs_on(*node, Interruption::failure);
  if (!needs_repair) return;
  const CoarseInstant repaired = state_.now().after(state_.setup.repair);
  if (spares_in_use_ < pool_.rules.spare_nodes) {
    ++spares_in_use_;
    return state_.events.schedule(repaired, {FleetEvent::Kind::spare_returns, 0, pool_.index});
  }
  if (under_run) node = pool_.occupancy.room().idle_nodes().first();
  if (node) take_away(*node, Tenant::repair, repaired);
}

void Outages::open_window(int window) {
  const Maintenance& maintenance = state_.setup.maintenance[window];
  if (maintenance.period > Seconds{}) {
    state_.events.schedule_in(maintenance.period, {FleetEvent::Kind::maintenance, window, pool_.index});
  }
  if (!pool_.open) return;
  const int nodes = pool_.rules.layout.nodes();
  const int count = maintenance.nodes == 0 ? nodes : std::min(maintenance.nodes, nodes);
  for (int i = 0; i < count; ++i, next_to_maintain_ = (next_to_maintain_ + 1) % nodes) {
    stop_jobs_on(next_to_maintain_, Interruption::maintenance);
    take_away(next_to_maintain_, Tenant::maintenance, state_.now().after(maintenance.duration));
  }
}

int Outages::parts_always_down() const {
  return static_cast<int>(std::min<std::int64_t>(parts_usually_down_, state_.outcome.usage.parts(Use::failed)));
}

bool Outages::holds_a_simulated_run(int node) const {
  return std::ranges::any_of(pool_.occupancy.on_node(node), [this](int id) {
    return pool_.occupancy[id].tenant == Tenant::job && state_.fit_of(pool_.occupancy[id].owner, pool_).pace;
  });
}

void Outages::stop_jobs_on(int node, Interruption cause) {
  const std::vector<int>& allocations = pool_.occupancy.on_node(node);
  for (int i = count_of(allocations) - 1; i >= 0; --i) {
    if (pool_.occupancy[allocations[i]].tenant == Tenant::job) state_.evict(pool_, allocations[i], cause);
  }
}

void Outages::take_away(int node, Tenant reason, CoarseInstant until) {
  for (const std::vector<int>& allocations = pool_.occupancy.on_node(node); !allocations.empty();) {
    const int id = allocations.back();
    if (pool_.occupancy[id].tenant == Tenant::service) {
      services_.lose(pool_, id);
    } else if (pool_.occupancy[id].expected_end >= until) {
      return;  // it is away for longer already
    } else {
      state_.end_allocation(pool_, id);
    }
  }
  state_.close_node(pool_, node, reason, until);
}

}  // namespace flopcast::core
