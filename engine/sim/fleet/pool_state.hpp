#pragma once
#include <map>
#include <set>
#include <vector>
#include "engine/sim/fleet/fleet_simulation.hpp"
#include "engine/sim/fleet/job_queue.hpp"
#include "engine/sim/fleet/occupancy.hpp"

namespace flopcast::core {

// A running job, in the order in which jobs are stopped: the lowest priority first, and of those the newest.
struct Evictee {
  int priority = 0;
  std::int64_t newness = 0;
  int allocation = 0;

  auto operator<=>(const Evictee&) const = default;
};

// One pool's nodes and uplinks, and the jobs that run there or wait for it.
struct PoolState {
  PoolState(int number, const PoolRules& pool_rules, std::uint64_t seed)
      : index(number),
        rules(pool_rules),
        occupancy(rules.layout, {seed, "placement", static_cast<std::uint64_t>(index)}),
        fabric(rules.uplinks, {seed, "phases", static_cast<std::uint64_t>(index)}),
        open(rules.start == Seconds{}) {}

  const int index;
  const PoolRules& rules;
  Occupancy occupancy;
  SharedFabric fabric;
  bool open;

  std::pmr::unsynchronized_pool_resource memory;
  std::vector<JobQueue> lines;                                // by quota group
  std::vector<JobQueue::Seat> seats;                          // by job
  std::pmr::vector<std::pmr::set<Evictee>> running{&memory};  // by quota group; kept only if something may stop them
  std::multimap<int, int> set_aside;                          // jobs, by their parts
  bool room_will_grow = false;                                // when the services shrink

  std::uint64_t bit() const { return std::uint64_t{1} << index; }
  int parts() const { return rules.layout.gpus * parts_per_gpu; }
};

}  // namespace flopcast::core
