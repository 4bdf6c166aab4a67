#include "engine/sim/fleet/preemption.hpp"

#include <algorithm>

namespace flopcast::core {
namespace {

// A search that fails after looking at many jobs is not repeated at every event, but once for every so many of them.
constexpr int jobs_searched_per_pass = 16;

}  // namespace

bool Preemption::make_room_for(int job) {
  // A job that was stopped in this instant waits for the next, or two could take turns for ever.
  if (!state_.jobs_may_preempt() || state_.stopped_just_now(job)) return false;
  const int parts = state_.parts_on(pool_, job), own = state_.group_of(job);
  const QuotaGroup& own_group = state_.groups[own];
  const Claim claim{parts, state_.workload.jobs[job].priority, own, own_group.used + parts <= own_group.quota};
  if (!worth_trying(claim)) return false;

  is_lifted_.resize(pool_.occupancy.allocations().size());
  int searched = 0;
  for (int group = 0; group < count_of(state_.groups); ++group) {
    if (group != own) searched += lift_from(group, claim);
  }
  searched += lift_from(own, claim);

  const bool fits = pool_.occupancy.room().fits(parts);
  for (const int allocation : lifted_) put_back(allocation);
  if (fits) {
    for (const int allocation : lifted_) state_.evict(pool_, allocation, Interruption::preemption);
  } else if (searched >= jobs_searched_per_pass) {
    last_failed_ = claim;
    passes_to_skip_ = searched / jobs_searched_per_pass;
  }
  lifted_.clear();
  return fits;
}

bool Preemption::worth_trying(const Claim& claim) {
  const bool no_stronger = claim.group == last_failed_.group && claim.parts >= last_failed_.parts &&
                           claim.priority <= last_failed_.priority &&
                           (last_failed_.within_quota || !claim.within_quota);
  if (passes_to_skip_ == 0) return true;
  --passes_to_skip_;
  return !no_stronger;
}

bool Preemption::yields(int allocation, const Claim& claim) const {
  const Allocation& stay = pool_.occupancy[allocation];
  if (stay.tenant != Tenant::job || is_lifted_[allocation] || !state_.kind_of(stay.owner).preemptible) return false;
  const bool outranked = state_.workload.jobs[stay.owner].priority < claim.priority;
  const int group = state_.group_of(stay.owner);
  if (group == claim.group) return outranked;
  return state_.groups[group].used > state_.groups[group].quota && (outranked || claim.within_quota);
}

// Returns how many jobs it looked at.
int Preemption::lift_from(int index, const Claim& claim) {
  const QuotaGroup& group = state_.groups[index];
  const bool own = index == claim.group;
  int searched = 0;
  for (const Evictee& evictee : pool_.running[index]) {
    const bool protected_by_quota = !own && group.used <= group.quota;
    const bool protected_by_priority = evictee.priority >= claim.priority && (own || !claim.within_quota);
    if (protected_by_quota || protected_by_priority || pool_.occupancy.room().fits(claim.parts)) break;
    ++searched;
    if (yields(evictee.allocation, claim)) clear_node(pool_.occupancy[evictee.allocation].grants.front().node, claim);
  }
  return searched;
}

// Lifts jobs from a node only if that frees what the claim lacks: a whole node, or room for its remainder.
void Preemption::clear_node(int node, const Claim& claim) {
  const NodeRoom& room = pool_.occupancy.room();
  const bool lacks_whole = room.idle_count() < claim.parts / room.node_parts();
  const int wanted = lacks_whole ? room.node_parts() : claim.parts % room.node_parts();
  int within_reach = room.free_parts(node);
  on_node_.clear();
  for (const int allocation : pool_.occupancy.on_node(node)) {
    if (!yields(allocation, claim)) continue;
    on_node_.push_back(state_.as_evictee(pool_, allocation));
    within_reach += std::ranges::find(pool_.occupancy[allocation].grants, node, &Grant::node)->parts;
  }
  if (within_reach < wanted) return;
  std::ranges::sort(on_node_);
  for (const Evictee& evictee : on_node_) {
    if (room.free_parts(node) < wanted) lift(evictee.allocation);
  }
}

void Preemption::lift(int allocation) {
  pool_.occupancy.lift(allocation);
  state_.groups[state_.group_of(pool_.occupancy[allocation].owner)].used -= pool_.occupancy[allocation].parts;
  is_lifted_[allocation] = true;
  lifted_.push_back(allocation);
}

void Preemption::put_back(int allocation) {
  pool_.occupancy.put_back(allocation);
  state_.groups[state_.group_of(pool_.occupancy[allocation].owner)].used += pool_.occupancy[allocation].parts;
  is_lifted_[allocation] = false;
}

}  // namespace flopcast::core
