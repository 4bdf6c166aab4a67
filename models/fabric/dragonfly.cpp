#include <fmt/core.h>
#include <algorithm>

#include "models/base/random.hpp"
#include "models/fabric/switch_network.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

// Routers are joined all to all in groups (level 0), and groups all to all (level 1). A router gives a quarter of its
// ports to NICs, half to its group and a quarter to other groups.
class Dragonfly final : public SwitchNetwork {
 public:
  explicit Dragonfly(const TopologySpec& spec) {
    const int ports = spec.switch_ports;
    if (spec.nodes() == 1 || spec.nodes() * spec.nics_per_node <= ports) {
      place_on_one_switch(spec);
      return;
    }
    place_nics(spec, ports / 4, false);
    const int largest_group = std::min(leaves_per_pod(), ports / 2 + 1);
    groups_ = ceil_div(leaves(), largest_group);
    routers_ = largest_group == leaves_per_pod() ? largest_group : ceil_div(leaves(), groups_);
    levels_.push_back({groups_ * routers_, 1, 1, routers_ > 1 ? ports / 2 / (routers_ - 1) * (routers_ - 1) : 0});
    switches_per_tier_ = {groups_ * routers_};
    if (routers_ == 1) throw InputError("cluster.fabric.pod_gpus", "leaves a dragonfly group one router. Raise it.");
    if (groups_ == 1) return;

    const int global_ports = ports / 4;
    const int to_each_group = static_cast<int>(routers_ * global_ports / spec.oversubscription_at(0)) / (groups_ - 1);
    if (to_each_group == 0) {
      throw InputError("cluster.fabric.topology",
                       fmt::format("\"dragonfly\" needs {} groups, more than {}-port switches can join. Use "
                                   "\"fat-tree\", more switch_ports or less oversubscription.",
                                   groups_, ports));
    }
    levels_.push_back({groups_, routers_, routers_, to_each_group * (groups_ - 1)});
  }

  std::vector<int> port_groups(int /*tier*/) const override {
    std::vector<int> groups = {nics_per_leaf()};
    for (const Level& level : levels_) groups.push_back(ceil_div(level.uplinks, level.switches));
    return groups;
  }

  int switches_between(int leaf, int other) const override { return 1 << levels_apart(leaf, other); }

  SwitchId near_end(Uplink uplink) const override {
    return {0,
            uplink.level == 0 ? uplink.block : uplink.block * routers_ + uplink.index * routers_ / levels_[1].uplinks};
  }
  SwitchId far_end(Uplink uplink) const override { return near_end(*twin(uplink)); }

  // Uplink i of a block goes to the peer 1 + i % (peers - 1) places on.
  std::optional<Uplink> twin(Uplink uplink) const override {
    const int size = peers(uplink.level), offset = 1 + uplink.index % (size - 1);
    const int block = uplink.block / size * size + (uplink.block + offset) % size;
    return Uplink{uplink.level, block, uplink.index / (size - 1) * (size - 1) + size - offset - 1};
  }

  void hashed_path(int from_leaf, int to_leaf, std::uint64_t hash, std::vector<Crossing>& path) const override {
    const auto hop = [&](int level, int from, int to) {
      if (from == to) return;
      const int size = peers(level), parallel = levels_[level].uplinks / (size - 1);
      hash = hash_of(hash, 0);
      path.push_back(
          {{level, from, static_cast<int>(hash % parallel) * (size - 1) + (to - from + size) % size - 1}, true});
    };
    if (levels_apart(from_leaf, to_leaf) < 2) return hop(0, from_leaf, to_leaf);
    hop(1, block_of(from_leaf, 1), block_of(to_leaf, 1));
    const Uplink global = path.back().uplink;
    hop(0, from_leaf, near_end(global).index);
    hop(0, far_end(global).index, to_leaf);
  }

  // Only one peer in (peers - 1) is the destination; the rest of a spread flow takes two hops.
  double detour(int level) const override { return 2 - 1.0 / (peers(level) - 1); }

  double share_across_cut(int level) const override {
    if (level + 1 < count_of(levels_)) return 0.5;
    const int size = peers(level), half = size / 2;
    return 1.0 * half * (size - half) / (size * (size - 1.0));
  }

 private:
  int peers(int level) const { return level == 0 ? routers_ : groups_; }

  int routers_ = 1, groups_ = 1;
};

}  // namespace

std::unique_ptr<SwitchNetwork> make_dragonfly(const TopologySpec& spec) { return std::make_unique<Dragonfly>(spec); }

}  // namespace flopcast::core
