#include "engine/sim/network/flow_network.hpp"

#include <algorithm>

#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

// Rounding must not split completions that are simultaneous, or each would cost a solve.
constexpr std::int64_t same_moment_ticks = 16;
constexpr double same_level = 1e-9;

}  // namespace

void FlowNetwork::reach(int link) {
  if (links_[link].reached) return;
  links_[link].reached = true;
  reached_.push_back(link);
}

void FlowNetwork::start(FineInstant now, const FlowSpec& spec, std::span<const Coefficient> path) {
  if (free_.empty()) {
    free_.push_back(count_of(flows_));
    flows_.emplace_back();
    shares_.emplace_back();
  }
  const int id = free_.back();
  free_.pop_back();
  Flow& flow = flows_[id];
  flow.hops.clear();
  flow.work = spec.work;
  flow.weight = spec.weight;
  flow.cap_level = spec.cap / spec.weight;
  flow.since = now;
  flow.tag = spec.tag;
  flow.place = count_of(active_);
  shares_[id] = {0, Share::State::open};
  opened_.push_back(id);
  active_.push_back(id);
  finish_.push_back(FineInstant::never());
  for (const auto [link, coefficient] : path) {
    std::vector<User>& users = links_[link].users;
    users.push_back({id, count_of(flow.hops), coefficient * spec.weight});
    flow.hops.push_back({link, count_of(users) - 1, coefficient * spec.weight});
    reach(link);
  }
  visits_ += 2 * path.size();
  lowest_changed_ = 0;
  changed_ = true;
  changed_at_ = now;
}

void FlowNetwork::remove(int id) {
  const Flow& flow = flows_[id];
  for (const Hop& hop : flow.hops) {
    std::vector<User>& users = links_[hop.link].users;
    const User moved = users[hop.place] = users.back();
    flows_[moved.flow].hops[moved.hop].place = hop.place;
    users.pop_back();
    if (!users.empty()) reach(hop.link);
  }
  // What a departure frees can only go to flows that were held at its level or above.
  lowest_changed_ = std::min(lowest_changed_, shares_[id].level * (1 - same_level));
  const int place = flow.place;
  active_[place] = active_.back();
  finish_[place] = finish_.back();
  flows_[active_[place]].place = place;
  active_.pop_back();
  finish_.pop_back();
  free_.push_back(id);
}

void FlowNetwork::complete(FineInstant now, std::vector<int>& tags) {
  for (int place = count_of(active_) - 1; place >= 0; --place) {
    if (finish_[place].ticks > now.ticks + same_moment_ticks) continue;
    tags.push_back(flows_[active_[place]].tag);
    remove(active_[place]);
  }
  changed_ = true;
  changed_at_ = now;
}

FineInstant FlowNetwork::next_completion() {
  if (!changed_) return next_;
  solve();
  changed_ = false;
  next_ = FineInstant::never();
  visits_ += finish_.size() / 4;
  for (const FineInstant finish : finish_) next_.ticks = std::min(next_.ticks, finish.ticks);
  return next_;
}

void FlowNetwork::open_reachable_flows() {
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows as it is walked
  for (std::size_t next = 0; next < reached_.size(); ++next) {
    const int id = reached_[next];
    double room = 1, demand = 0;
    int open = 0;
    for (const User& user : links_[id].users) {
      Share& share = shares_[user.flow];
      if (share.level < lowest_changed_) {
        room -= share.level * user.demand;
        continue;
      }
      demand += user.demand;
      ++open;
      if (share.state == Share::State::open) continue;
      share.state = Share::State::open;
      opened_.push_back(user.flow);
      for (const Hop& hop : flows_[user.flow].hops) reach(hop.link);
    }
    Link& link = links_[id];
    visits_ += link.users.size() + 4;
    link.room = room;
    link.demand = demand;
    link.open = open;
    if (open > 0) bottlenecks_.push_back({room / demand, id});
  }
}

void FlowNetwork::freeze(int id, double level) {
  Flow& flow = flows_[id];
  Share& share = shares_[id];
  share.state = Share::State::frozen;
  for (const Hop& hop : flow.hops) {
    Link& link = links_[hop.link];
    link.room -= level * hop.demand;
    link.demand -= hop.demand;
    --link.open;
  }
  if (level == share.level) return;
  flow.work = std::max(0.0, flow.work - share.level * flow.weight * ((changed_at_ - flow.since) / units::second));
  flow.since = changed_at_;
  share.level = level;
  finish_[flow.place] = changed_at_.after(flow.work / (level * flow.weight) * units::second);
}

// Progressive filling. A link's level only rises as its flows freeze elsewhere, so a stale entry is just put back.
void FlowNetwork::solve() {
  open_reachable_flows();
  for (const int id : opened_) {
    if (std::isfinite(flows_[id].cap_level)) bottlenecks_.push_back({flows_[id].cap_level, ~id});
  }
  std::make_heap(bottlenecks_.begin(), bottlenecks_.end());
  for (std::size_t left = opened_.size(); left > 0 && !bottlenecks_.empty();) {
    std::pop_heap(bottlenecks_.begin(), bottlenecks_.end());
    const auto [level, id] = bottlenecks_.back();
    bottlenecks_.pop_back();
    const auto hold = [&](int flow, double at) {
      if (shares_[flow].state != Share::State::open) return;
      freeze(flow, at);
      --left;
    };
    if (id < 0) {
      hold(~id, level);
      continue;
    }
    const Link& link = links_[id];
    if (link.open == 0) continue;
    const double current = link.room / link.demand;
    if (current > level * (1 + same_level)) {
      bottlenecks_.push_back({current, id});
      std::push_heap(bottlenecks_.begin(), bottlenecks_.end());
    } else {
      for (const User& user : link.users) hold(user.flow, level);
    }
  }
  for (const int id : opened_) shares_[id].state = Share::State::settled;
  for (const int id : reached_) links_[id].reached = false;
  opened_.clear();
  reached_.clear();
  bottlenecks_.clear();
  lowest_changed_ = std::numeric_limits<double>::infinity();
}

}  // namespace flopcast::core
