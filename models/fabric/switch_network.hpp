#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "models/fabric/topology_spec.hpp"

namespace flopcast::core {

struct SwitchId {
  int tier = 0, index = 0;
  bool operator==(const SwitchId&) const = default;
};

// One of the cables that leave a block.
struct Uplink {
  int level = 0, block = 0, index = 0;
};

// An uplink, crossed away from its block or into it.
struct Crossing {
  Uplink uplink;
  bool outward = true;
};

// The switches and cables above the NICs, as nested blocks: a leaf is a block of level 0, a pod or a dragonfly group
// one of level 1, and so on. Traffic between two blocks crosses the uplinks of both.
class SwitchNetwork {
 public:
  struct Level {
    int blocks = 1;
    int leaves_per_block = 1;
    int switches = 1;  // in each block, sharing its uplinks
    int uplinks = 0;   // of each block
  };

  virtual ~SwitchNetwork() = default;

  const std::vector<Level>& levels() const { return levels_; }
  const std::vector<int>& switches_per_tier() const { return switches_per_tier_; }
  int leaf_of(int node, int nic) const;
  // The first of the blocks that share this one's parent.
  int first_sibling(int level, int block) const;
  int block_of(int leaf, int level) const { return leaf / levels_[level].leaves_per_block; }
  // How many levels of blocks lie between two leaves.
  int levels_apart(int leaf, int other) const;

  // The most ports that a switch of this tier gives to each use: downwards first, and then to each level that it
  // serves.
  virtual std::vector<int> port_groups(int tier) const = 0;
  virtual int switches_between(int leaf, int other) const = 0;
  virtual SwitchId near_end(Uplink uplink) const = 0;
  virtual SwitchId far_end(Uplink uplink) const = 0;
  // The same cable as its far end counts it, where that end is a peer rather than a parent.
  virtual std::optional<Uplink> twin(Uplink /*uplink*/) const { return std::nullopt; }
  // One shortest path, with `hash` choosing at every switch.
  virtual void hashed_path(int from_leaf, int to_leaf, std::uint64_t hash, std::vector<Crossing>& path) const = 0;
  // Links used for each one needed, when adaptive routing spreads a flow that turns round at this level.
  virtual double detour(int /*level*/) const { return 1; }
  // The share of a level's uplinks that cross an even cut of the network.
  virtual double share_across_cut(int /*level*/) const { return 0.5; }

  // Visits each cable between switches once.
  template <class Visit>
  void for_each_cable(Visit visit) const {
    for (int level = 0; level < count_of(levels_); ++level) {
      for (int block = 0; block < levels_[level].blocks; ++block) {
        for (int index = 0; index < levels_[level].uplinks; ++index) {
          const Uplink uplink{level, block, index};
          const std::optional<Uplink> other = twin(uplink);
          if (!other || other->block > block) visit(uplink);
        }
      }
    }
  }

 protected:
  // Puts the NICs on leaves that take up to `room` of them. With `even`, leaves are filled evenly rather than in turn.
  // Returns how many NICs the fullest leaf is laid out for.
  int place_nics(const TopologySpec& spec, int room, bool even);
  void place_on_one_switch(const TopologySpec& spec);
  int leaves() const { return leaves_; }
  int nics_per_leaf() const { return nics_per_leaf_; }
  int leaves_per_pod() const { return leaves_per_pod_; }

  std::vector<Level> levels_;
  std::vector<int> switches_per_tier_;

 private:
  bool by_rail_ = false;
  int nics_per_node_ = 1, nodes_per_pod_ = 1, nics_per_leaf_ = 1, leaves_per_pod_ = 1, leaves_ = 1;
};

// These throw an InputError when the switches cannot make the shape.
std::unique_ptr<SwitchNetwork> make_fat_tree(const TopologySpec& spec);
std::unique_ptr<SwitchNetwork> make_dragonfly(const TopologySpec& spec);
inline std::unique_ptr<SwitchNetwork> make_switch_network(const TopologySpec& spec) {
  return spec.topology == Shape::dragonfly ? make_dragonfly(spec) : make_fat_tree(spec);
}

}  // namespace flopcast::core
