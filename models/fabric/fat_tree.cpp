#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "models/base/random.hpp"
#include "models/fabric/switch_network.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

// The most ports that a switch can turn downwards and still keep to the ratio.
int downlinks_at(int ports, double ratio) {
  const int up = std::max(1, static_cast<int>(ports / (ratio + 1)));
  return std::clamp(static_cast<int>(std::lround(up * ratio)), 2, ports - up);
}

int uplinks_for(double downlinks, double ratio) {
  return std::max(1, static_cast<int>(std::lround(downlinks / ratio)));
}

// The fewest parents among which every child can share its uplinks evenly.
int parents_for(const SwitchNetwork::Level& child, int children, int downlinks) {
  return ceil_div(child.uplinks, downlinks / children);
}

// A folded Clos. Every block of a level is wired alike: its uplinks go to the parent's switches in equal runs.
class FatTree final : public SwitchNetwork {
 public:
  explicit FatTree(const TopologySpec& spec) {
    const int ports = spec.switch_ports;
    const bool two_tiers = spec.topology == Shape::leaf_spine;
    const bool pods = spec.pod_gpus > 0 && ceil_div(spec.pod_gpus, spec.gpus_per_node) < spec.nodes();
    if (spec.nodes() == 1 || (spec.nodes() * spec.nics_per_node <= ports && !pods && !two_tiers)) {
      place_on_one_switch(spec);
      return;
    }
    const double ratio = spec.oversubscription_at(0);
    int down = place_nics(spec, downlinks_at(ports, ratio), ratio > 1);
    // A part-filled leaf keeps its uplinks for growth, but not where even the fullest is half empty.
    const int fullest = spec.rail_optimized ? spec.nodes() : spec.nodes() * spec.nics_per_node;
    while (down % 2 == 0 && down >= 2 * fullest) down /= 2;
    levels_.push_back({leaves(), 1, 1, std::min(ports - down, uplinks_for(down, ratio))});
    if (two_tiers && (pods || leaves() > ports)) {
      throw InputError("cluster.fabric.topology",
                       pods ? "\"leaf-spine\" has no tier to join pods. Use \"fat-tree\", or leave pod_gpus out."
                            : fmt::format("\"leaf-spine\" needs {} leaves, but a {}-port spine joins only {}. Use "
                                          "\"fat-tree\", or more switch_ports.",
                                          leaves(), ports, ports));
    }
    if (pods) add_level(spec, leaves_per_pod());
    while (levels_.back().blocks > ports) add_level(spec, 0);
    for (const Level& level : levels_) {
      switches_per_tier_.push_back(level.blocks * level.switches);
      uplinks_per_switch_.push_back(level.uplinks / level.switches);
    }
    switches_per_tier_.push_back(parents_for(levels_.back(), levels_.back().blocks, ports));
  }

  std::vector<int> port_groups(int tier) const override {
    const bool top = tier == count_of(levels_);
    const int up = top ? 0 : per_switch(tier);
    if (tier == 0) return {nics_per_leaf(), up};
    const Level& child = levels_[tier - 1];
    const int children = top ? child.blocks : levels_[tier].leaves_per_block / child.leaves_per_block;
    return {children * ceil_div(child.uplinks, parents(tier - 1)), up};
  }

  int switches_between(int leaf, int other) const override { return 2 * levels_apart(leaf, other) + 1; }

  SwitchId near_end(Uplink uplink) const override {
    return {uplink.level, uplink.block * levels_[uplink.level].switches + uplink.index / per_switch(uplink.level)};
  }

  SwitchId far_end(Uplink uplink) const override {
    const int tier = uplink.level + 1, leaf = uplink.block * levels_[uplink.level].leaves_per_block;
    const int block = tier < count_of(levels_) ? block_of(leaf, tier) : 0;
    return {tier, block * parents(uplink.level) + parent_of(uplink.level, uplink.index)};
  }

  void hashed_path(int from_leaf, int to_leaf, std::uint64_t hash, std::vector<Crossing>& path) const override {
    const auto pick = [&hash](int choices) {
      hash = hash_of(hash, 0);
      return static_cast<int>((hash >> 32) * static_cast<std::uint64_t>(choices) >> 32);
    };
    const int top = levels_apart(from_leaf, to_leaf);
    int at = 0;  // which of its block's switches the flow has reached
    for (int level = 0; level < top; ++level) {
      const int index = at * per_switch(level) + pick(per_switch(level));
      path.push_back({{level, block_of(from_leaf, level), index}, true});
      at = parent_of(level, index);
    }
    for (int level = top - 1; level >= 0; --level) {
      const int first = first_uplink_to(level, at), index = first + pick(first_uplink_to(level, at + 1) - first);
      path.push_back({{level, block_of(to_leaf, level), index}, false});
      at = index / per_switch(level);
    }
  }

 private:
  // Groups the top level's blocks, `children` at a time or as many as fit, under a new tier that has uplinks of its
  // own.
  void add_level(const TopologySpec& spec, int children) {
    const Level child = levels_.back();
    const double ratio = spec.oversubscription_at(count_of(levels_));
    const int down = downlinks_at(spec.switch_ports, ratio);
    if (children > down) {
      throw InputError(
          "cluster.fabric.pod_gpus",
          fmt::format("{} needs {} leaves in a pod, but a spine has ports for {}. Lower it, or raise switch_ports.",
                      spec.pod_gpus, children, down));
    }
    if (children == 0) {
      const bool whole_rails = levels_.size() == 1 && spec.rail_optimized && down >= spec.nics_per_node;
      const int unit = whole_rails ? spec.nics_per_node : 1, units = ceil_div(child.blocks, unit);
      // Every block is wired as the fullest, so they are filled evenly.
      children = unit * ceil_div(units, ceil_div(units, down / unit));
    }
    const int switches = parents_for(child, children, down);
    const int up = std::min(spec.switch_ports - down, uplinks_for(1.0 * children * child.uplinks / switches, ratio));
    levels_.push_back({ceil_div(child.blocks, children), child.leaves_per_block * children, switches, switches * up});
  }

  int per_switch(int level) const { return uplinks_per_switch_[level]; }
  int parents(int level) const {
    return level + 1 < count_of(levels_) ? levels_[level + 1].switches : switches_per_tier_.back();
  }
  int parent_of(int level, int index) const {
    return static_cast<int>(std::int64_t{index} * parents(level) / levels_[level].uplinks);
  }
  int first_uplink_to(int level, int parent) const {
    return static_cast<int>(ceil_div<std::int64_t>(std::int64_t{parent} * levels_[level].uplinks, parents(level)));
  }

  std::vector<int> uplinks_per_switch_;  // by level
};

}  // namespace

std::unique_ptr<SwitchNetwork> make_fat_tree(const TopologySpec& spec) { return std::make_unique<FatTree>(spec); }

}  // namespace flopcast::core
