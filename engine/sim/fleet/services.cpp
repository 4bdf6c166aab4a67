#include "engine/sim/fleet/services.hpp"

#include <algorithm>
#include <cmath>

#include "models/hardware/machine.hpp"

namespace flopcast::core {
namespace {

constexpr int hours_in_a_week = 7 * 24;

int whole_gpu_parts(double gpus) {
  return static_cast<int>(std::ceil(std::min<double>(gpus, most_gpus) - 1e-6)) * parts_per_gpu;
}

}  // namespace

Services::Services(FleetState& state)
    : state_(state), holdings_(state.workload.services.size()), levels_(state.pools.size()) {
  if (!holdings_.empty()) state_.events.schedule({}, {FleetEvent::Kind::service_hour});
}

const ServiceSize& Services::size_of(int service) const {
  const ServiceLoad& load = state_.workload.services[service];
  return holdings_[service].pool != nullptr ? load.on[holdings_[service].pool->index] : load.in_cloud;
}

int Services::wanted_by(int service, Seconds clock) const {
  const double load = state_.workload.services[service].load_at(clock, state_.now().since_start());
  return whole_gpu_parts(size_of(service).gpus_for(load));
}

// The pool that holds most of its peak beside the GPUs that are `taken`. Of those that hold it all, the one where it
// displaces the least other work, and failing a clear gain the first.
PoolState* Services::best_pool(int service, const std::vector<double>& taken) const {
  constexpr double clear_gain = 0.98;
  const ServiceLoad& load = state_.workload.services[service];
  PoolState* best = nullptr;
  double most_held = -1, least_displaced = 0;
  for (const auto& pool : state_.pools) {
    const ServiceSize& size = load.on[pool->index];
    if (!pool->open || size.peak_gpus == 0) continue;
    const double peak = std::max(1.0, size.gpus_for(load.profile.growth(state_.now().since_start())));
    const double held = std::clamp((pool->rules.layout.gpus - taken[pool->index]) / peak, 0.0, 1.0);
    const double displaced = size.peak_gpus * pool->rules.speed;
    if (held < most_held || (held == most_held && displaced >= clear_gain * least_displaced)) continue;
    best = pool.get();
    most_held = held;
    least_displaced = displaced;
  }
  return best;
}

void Services::choose_pools() {
  std::vector<double> taken(state_.pools.size());
  for (int service = 0; service < count_of(holdings_); ++service) {
    Holding& holding = holdings_[service];
    PoolState* pool = best_pool(service, taken);
    while (pool != holding.pool && !holding.allocations.empty()) lose(*holding.pool, holding.allocations.back());
    holding.pool = pool;
    const double growth = state_.workload.services[service].profile.growth(state_.now().since_start());
    if (pool != nullptr) taken[pool->index] += size_of(service).gpus_for(growth);
  }
}

void Services::set_levels() {
  const Seconds elapsed = state_.now().since_start();
  for (Levels& levels : levels_) levels.wanted = levels.peak = 0;
  const auto add = [](int& sum, int parts) { sum = std::min(sum + parts, whole_gpu_parts(most_gpus)); };
  for (int service = 0; service < count_of(holdings_); ++service) {
    Holding& holding = holdings_[service];
    holding.wanted = wanted_by(service, state_.workload.start_in_week + elapsed);
    if (holding.pool == nullptr) continue;
    while (holding.held > holding.wanted) lose(*holding.pool, holding.allocations.back());
    Levels& levels = levels_[holding.pool->index];
    add(levels.wanted, holding.wanted);
    add(levels.peak,
        whole_gpu_parts(size_of(service).gpus_for(state_.workload.services[service].profile.growth(elapsed))));
  }
}

void Services::find_troughs() {
  for (const auto& pool : state_.pools) {
    Levels& levels = levels_[pool->index];
    levels.trough = levels.peak;
    for (int hour = 0; hour < hours_in_a_week; ++hour) {
      std::int64_t parts = 0;
      for (int service = 0; service < count_of(holdings_); ++service)
        parts += holdings_[service].pool == pool.get() ? wanted_by(service, hour * units::hour) : 0;
      levels.trough = static_cast<int>(std::min<std::int64_t>(levels.trough, parts));
    }
  }
}

void Services::choose_pools_again() {
  choose_pools();
  set_levels();
  find_troughs();
}

void Services::next_hour() {
  if (hours_++ % hours_in_a_week == 0) {
    choose_pools_again();
  } else {
    set_levels();
  }
  state_.outcome.disturbances += count_of(holdings_);
  state_.events.schedule_in(units::hour, {FleetEvent::Kind::service_hour});
}

void Services::lose(PoolState& pool, int allocation) {
  const Allocation& stay = pool.occupancy[allocation];
  Holding& holding = holdings_[stay.owner];
  holding.held -= stay.parts;
  holding.allocations.erase(std::find(holding.allocations.rbegin(), holding.allocations.rend(), allocation).base() - 1);
  state_.end_allocation(pool, allocation);
}

void Services::top_up() {
  for (int service = 0; service < count_of(holdings_); ++service) {
    Holding& holding = holdings_[service];
    while (holding.pool != nullptr && holding.held < holding.wanted) {
      const int room = holding.pool->occupancy.room().most_free_on_a_node() / parts_per_gpu * parts_per_gpu;
      if (room == 0 && !evict_one_job(*holding.pool)) break;
      if (room == 0) continue;
      const int parts = std::min(room, holding.wanted - holding.held);
      holding.allocations.push_back(state_.hold_for_service(*holding.pool, service, parts));
      holding.held += parts;
    }
    const int lacking = holding.wanted - holding.held;
    if (lacking > 0 || holding.unserved > 0 || holding.rented > 0) book_the_rest(service, lacking);
  }
}

void Services::book_the_rest(int service, int lacking) {
  const ServiceLoad& load = state_.workload.services[service];
  Holding& holding = holdings_[service];
  UsageLog& usage = state_.outcome.usage;
  if (!load.may_burst) return usage.change(Use::unserved, lacking - std::exchange(holding.unserved, lacking));
  const CoarseInstant since = std::exchange(holding.rented_since, state_.now());
  state_.outcome.service_time[service] += state_.book_in_cloud(holding.rented, since, state_.now());
  const int rented = whole_gpu_parts(load.in_cloud.peak_gpus / size_of(service).peak_gpus * lacking / parts_per_gpu);
  usage.change(Use::cloud, rented - std::exchange(holding.rented, rented));
}

void Services::close_books() {
  for (int service = 0; service < count_of(holdings_); ++service) {
    if (holdings_[service].rented > 0) book_the_rest(service, 0);
  }
}

bool Services::evict_one_job(PoolState& pool) {
  const Evictee* weakest = nullptr;
  for (const auto& running : pool.running) {
    if (!running.empty() && (weakest == nullptr || *running.begin() < *weakest)) weakest = &*running.begin();
  }
  if (weakest != nullptr) state_.evict(pool, weakest->allocation, Interruption::preemption);
  return weakest != nullptr;
}

}  // namespace flopcast::core
