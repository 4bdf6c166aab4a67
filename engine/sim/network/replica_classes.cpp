#include "engine/sim/network/replica_classes.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "models/base/percentile.hpp"
#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

// The replica of each place in a stage: those that a chain of groups connects have the same.
std::vector<int> replica_of_places(CommunicatorRoutes& routes, const ReplicaWork& work) {
  const DeviceMesh& mesh = routes.placed().mesh;
  const int places = mesh.ranks() / mesh.pp;
  boost::disjoint_sets_with_storage<> sets(places);
  for (std::size_t i = 0; i < communicator_count; ++i) {
    const auto communicator = static_cast<Communicator>(i);
    if (is_pipeline(communicator) || work.joins(communicator)) continue;
    for (const std::vector<int>& group : routes.groups().places(communicator)) {
      for (const int place : group) sets.union_set(group.front(), place);
    }
  }
  std::map<std::size_t, int> numbers;
  std::vector<int> replicas(places);
  for (int place = 0; place < places; ++place)
    replicas[place] = numbers.try_emplace(sets.find_set(place), count_of(numbers)).first->second;
  return replicas;
}

// Replicas that move together: what slows each of their stages, if all replicas send at the same moments.
struct Lockstep {
  std::vector<int> replicas;
  std::vector<double> slowness;  // by stage
  std::vector<Seconds> sending;  // for one micro batch, by use and then by stage

  void take_in(const Lockstep& other) {
    replicas.insert(replicas.end(), other.replicas.begin(), other.replicas.end());
    for (std::size_t i = 0; i < slowness.size(); ++i) slowness[i] = std::max(slowness[i], other.slowness[i]);
    for (std::size_t i = 0; i < sending.size(); ++i) sending[i] = std::max(sending[i], other.sending[i]);
  }
};

// A step's time if all traffic is hidden, and if none is.
struct StepBounds {
  Seconds hidden, exposed;
};

// The first micro batch passes through every stage, and the rest follow at the pace of the slowest.
StepBounds bounds_of(const Lockstep& one, const Lockstep& other, const ReplicaWork& work) {
  const std::size_t stages = work.compute.size();
  StepBounds sum, slowest;
  for (std::size_t stage = 0; stage < stages; ++stage) {
    const Seconds computing = work.compute[stage] * std::max(one.slowness[stage], other.slowness[stage]);
    Seconds in_all = computing;
    for (std::size_t i = stage; i < one.sending.size(); i += stages)
      in_all += std::max(one.sending[i], other.sending[i]);
    sum = {sum.hidden + computing, sum.exposed + in_all};
    slowest = {std::max(slowest.hidden, computing), std::max(slowest.exposed, in_all)};
  }
  const int rest = work.micro_batches - 1;
  return {sum.hidden + rest * slowest.hidden, sum.exposed + rest * slowest.exposed};
}

class Replicas {
 public:
  Replicas(CommunicatorRoutes& routes, const ReplicaWork& work)
      : routes_(routes),
        work_(work),
        stages_(routes.placed().mesh.pp),
        replica_of_(replica_of_places(routes, work)),
        alone_(std::ranges::max(replica_of_) + 1, Lockstep{{}, std::vector<double>(stages_)}) {}

  std::vector<ReplicaClass> classes(int most) {
    if (count_of(alone_) == 1) return {};
    measure();
    const auto alike = [&](const Lockstep& each) { return each.sending == alone_.front().sending; };
    if (routes_.is_undisturbed() && std::ranges::all_of(alone_, alike)) return {};
    std::vector<ReplicaClass> result;
    for (const Lockstep& members : sort_into(most)) result.push_back(class_of(members));
    return result;
  }

 private:
  using Use = CommunicatorRoutes::Use;

  void measure() {
    for (int replica = 0; replica < count_of(alone_); ++replica) alone_[replica].replicas = {replica};
    for (int stage = 0; stage < stages_; ++stage) {
      const std::vector<double> slowness = slowness_of_stage(routes_, stage);
      for (std::size_t place = 0; place < slowness.size(); ++place) {
        double& worst = alone_[replica_of_[place]].slowness[stage];
        worst = std::max(worst, slowness[place]);
      }
    }
    for (const Use& use : routes_.uses()) {
      if (work_.joins(use.first)) continue;
      for (int stage = 0; stage < stages_; ++stage) time_sending(use, stage, route(use, stage));
    }
  }

  using ByReplica = std::vector<std::vector<Footprint>>;  // then by group

  const ByReplica& route(const Use& use, int stage) {
    Groups groups = routes_.groups().groups(use.first, stage);
    const Groups places = is_pipeline(use.first) ? Groups() : routes_.groups().places(use.first);
    ByReplica& footprints = footprints_[use].emplace_back(alone_.size());
    for (std::size_t i = 0; i < groups.size(); ++i)
      footprints[replica_of_[places.empty() ? i : places[i].front()]].push_back(
          routes_.footprint(use, {std::move(groups[i])}));
    return footprints;
  }

  void time_sending(const Use& use, int stage, const ByReplica& footprints) {
    const auto sent = work_.volumes[stage].find(use);
    const Bytes volume = sent == work_.volumes[stage].end() ? Bytes{} : sent->second;
    std::vector<double> of_all(routes_.topology().link_count());
    for (const std::vector<Footprint>& own : footprints) {
      for (const Footprint& footprint : own) {
        for (const auto [link, load] : footprint.loads) of_all[link] += load;
      }
    }
    for (std::size_t replica = 0; replica < alone_.size(); ++replica) {
      SecondsPerByte busiest{};
      for (const Footprint& footprint : footprints[replica]) {
        for (const auto [link, load] : footprint.loads)
          busiest = std::max(busiest, of_all[link] / routes_.topology().capacity(link));
      }
      alone_[replica].sending.push_back(volume * busiest);
    }
  }

  // Replicas that collide on a link drift apart until they collide less, which those in one class cannot do. So each
  // has its own while they last, the slowest first. The rest join whichever class they slow least.
  std::vector<Lockstep> sort_into(int most) const {
    std::vector<std::pair<Seconds, int>> order;
    StepBounds real;
    for (int replica = 0; replica < count_of(alone_); ++replica) {
      const StepBounds own = bounds_of(alone_[replica], alone_[replica], work_);
      real = {std::max(real.hidden, own.hidden), std::max(real.exposed, own.exposed)};
      order.emplace_back(-own.exposed, replica);
    }
    std::ranges::sort(order);

    std::vector<Lockstep> classes;
    for (const auto& [time, index] : order) {
      const Lockstep& replica = alone_[index];
      if (count_of(classes) < most) {
        classes.push_back(replica);
        continue;
      }
      const auto slowdown = [&](const Lockstep& candidate) {
        const StepBounds joined = bounds_of(candidate, replica, work_);
        return std::max(joined.hidden / real.hidden, joined.exposed / real.exposed);
      };
      std::vector<double> slowdowns(classes.size());
      std::ranges::transform(classes, slowdowns.begin(), slowdown);
      classes[std::ranges::min_element(slowdowns) - slowdowns.begin()].take_in(replica);
    }
    return classes;
  }

  ReplicaClass class_of(const Lockstep& members) const {
    ReplicaClass result{members.slowness};
    for (const auto& [use, by_stage] : footprints_) {
      for (const ByReplica& by_replica : by_stage) {
        std::vector<std::vector<const Footprint*>> by_group;
        for (const int replica : members.replicas) {
          by_group.resize(std::max(by_group.size(), by_replica[replica].size()));
          for (std::size_t group = 0; group < by_replica[replica].size(); ++group)
            by_group[group].push_back(&by_replica[replica][group]);
        }
        std::vector<Footprint>& own = result.footprints[use].emplace_back();
        for (const auto& parts : by_group) own.push_back(combined(parts, routes_.topology()));
      }
    }
    return result;
  }

  CommunicatorRoutes& routes_;
  const ReplicaWork& work_;
  int stages_;
  std::vector<int> replica_of_;
  std::vector<Lockstep> alone_;
  std::map<Use, std::vector<ByReplica>> footprints_;  // by stage
};

}  // namespace

// No two GPUs are quite as fast. A stage's speeds are the quantiles of their spread, so that only who has which is
// drawn. Every stage has the same draw: the spread was fitted in lockstep, where the slowest GPUs share a replica.
std::vector<double> slowness_of_stage(CommunicatorRoutes& routes, int stage) {
  const Machine& machine = routes.machine();
  const DeviceMesh& mesh = routes.placed().mesh;
  const int count = mesh.ranks() / mesh.pp, turn = RandomStream(routes.placed().seed, "speed").below(count);
  std::vector<double> slowness(count);
  for (int i = 0; i < count; ++i)
    slowness[i] = 1 + machine.gpu.architecture.speed_spread * quantile_of_rank((i + turn) % count, count);
  for (const Fault& fault : machine.faults) {
    if (fault.kind != FaultKind::gpu) continue;
    const std::vector<int>& gpus = routes.groups().stage_gpus(stage);
    const auto found = std::ranges::find(gpus, fault.node * machine.gpus_per_node + fault.gpu);
    if (found != gpus.end()) slowness[found - gpus.begin()] /= fault.speed;
  }
  return slowness;
}

std::vector<ReplicaClass> replica_classes(CommunicatorRoutes& routes, const ReplicaWork& work, int most) {
  return Replicas(routes, work).classes(most);
}

}  // namespace flopcast::core
