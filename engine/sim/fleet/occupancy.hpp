#pragma once
#include <memory_resource>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "engine/sim/core/event_queue.hpp"
#include "engine/sim/fleet/node_pool.hpp"
#include "engine/sim/fleet/shared_fabric.hpp"

namespace flopcast::core {

enum class Tenant { none, job, service, repair, maintenance };
inline bool is_closed(Tenant tenant) { return tenant == Tenant::repair || tenant == Tenant::maintenance; }

// One stay on some nodes.
struct Allocation {
  Tenant tenant = Tenant::none;
  int owner = 0;  // which job or service
  int parts = 0;
  CoarseInstant start, expected_end;
  double rate = 1;  // at which a job works here, but for the network
  Slowdown slowdown;
  CoarseInstant slowed_since;  // by just that much
  double delay = 0;            // the ticks that the network had cost it by then
  std::vector<Grant> grants;
  int generation = 0;  // ids are reused; this tells an event that its allocation is over
};

// Who holds the nodes now, and how they will stand at the reservation of the job that is first in line.
//
// That forecast is the free room again, without the allocations expected to end by a moving moment. Moving the moment
// costs only the allocations that it passes, so a reservation does not get dearer as the cluster grows.
class Occupancy {
 public:
  Occupancy(const NodeLayout& layout, RandomStream placement);

  const NodePool& pool() const { return now_; }
  const NodeRoom& room() const { return now_.room(); }
  const Allocation& operator[](int id) const { return allocations_[id]; }
  Allocation& operator[](int id) { return allocations_[id]; }
  const std::vector<Allocation>& allocations() const { return allocations_; }
  const std::vector<int>& on_node(int node) const { return on_node_[node]; }

  // Both return the new allocation's id. `admit` places it, and `close_node` gives it all of a node that is empty.
  int admit(const Allocation& request, int rest_node);
  int close_node(int node, Tenant reason, CoarseInstant now, CoarseInstant until);
  void vacate(int id);
  // For a job that will outlast its expected end.
  void postpone(int id, CoarseInstant expected_end);

  // The earliest moment at which `parts` are sure to fit, if there is one.
  std::optional<CoarseInstant> reserve(int parts);
  // For a job that fits now and outlasts the last reservation: a `rest_node` that leaves the reservation intact.
  std::optional<int> spot_beside_reservation(int parts);

  // For trying out evictions. Whatever is lifted must be put back before anything else changes.
  void lift(int id) { now_.give_back(allocations_[id].grants); }
  void put_back(int id) { now_.take(allocations_[id].grants); }

 private:
  int open(const Allocation& request);
  void enter(int id);
  bool look_further();
  void look_nearer();
  int nodes_lacking() const;

  NodePool now_;
  NodeRoom then_;
  CoarseInstant moment_;  // of `then_`
  int reserved_parts_ = 0;
  int nodes_short_ = 0;  // just before the moment; until so many are freed, the reservation cannot come sooner

  std::vector<Allocation> allocations_;
  std::vector<int> unused_ids_;
  std::vector<std::vector<int>> on_node_;
  using End = std::pair<CoarseInstant, int>;
  std::pmr::unsynchronized_pool_resource memory_;
  std::pmr::set<End> ends_{&memory_};
  std::vector<std::pmr::set<End>::iterator> end_of_;  // by id
};

}  // namespace flopcast::core
