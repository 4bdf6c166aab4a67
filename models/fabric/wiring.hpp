#pragma once
#include <string>
#include <utility>
#include <vector>

#include "models/fabric/switch_network.hpp"

namespace flopcast::core {

// One cable of one plane. Switches are numbered through the tiers, leaves first, and ports from 0.
struct Wire {
  int tier = 0;  // 0 for a host's cable, whose `from` is the host and whose `from_port` is its NIC
  int from = 0, from_port = 0, to = 0, to_port = 0;
  // It shares no cage with an earlier cable. A cage holds one transceiver, so a bundle's cables are all of one medium.
  bool starts_bundle = false;
  Uplink uplink;
};

// Which port of which switch each cable of a network goes into.
class Wiring {
 public:
  Wiring(const SwitchNetwork& switches, int ports, int links_per_cage);

  // Fewer than the switch allows if one cage would otherwise face both down and up.
  int links_per_cage() const { return per_cage_; }
  int switch_count() const { return first_of_tier_.back(); }

  // The hosts' cables in order, and then each level's. Plans lay out millions, so nothing is divided for each one.
  template <class Visit>
  void for_each(int hosts, int nics, Visit visit) const {
    if (switch_count() == 0) return;
    std::vector<int> next = first_ports();
    const auto take_port = [&next](int number, int group) { return next[number * most_groups + group]++; };
    for (int host = 0; host < hosts; ++host) {
      const int first = switches_->leaf_of(host, 0), span = nics == 1 ? 0 : switches_->leaf_of(host, nics - 1) - first;
      for (int nic = 0; nic < nics; ++nic) {
        const int leaf = span == 0 ? first : span == nics - 1 ? first + nic : switches_->leaf_of(host, nic);
        const int port = take_port(leaf, 0);
        visit(Wire{0, host, nic, leaf, port, nic == 0 && port == 0});
      }
    }
    for (int level = 0; level < count_of(switches_->levels()); ++level) {
      if (switches_->twin({level, 0, 0})) {
        for_each_between_peers(level, take_port, visit);
      } else {
        for_each_to_parents(level, take_port, visit);
      }
    }
  }

 private:
  static constexpr int most_groups = 3;

  int number_of(SwitchId id) const { return first_of_tier_[id.tier] + id.index; }
  std::vector<int> first_ports() const;

  // Every block is wired as the first. A parent's cage takes the cables of neighbouring blocks.
  template <class TakePort, class Visit>
  void for_each_to_parents(int level, TakePort take_port, Visit& visit) const {
    const SwitchNetwork::Level& shape = switches_->levels()[level];
    std::vector<std::pair<int, int>> ends;
    ends.reserve(shape.uplinks);
    for (int index = 0; index < shape.uplinks; ++index)
      ends.emplace_back(switches_->near_end({level, 0, index}).index, switches_->far_end({level, 0, index}).index);
    for (int block = 0; block < shape.blocks; ++block) {
      const int own = number_of(switches_->near_end({level, block, 0})),
                parents = number_of(switches_->far_end({level, block, 0}));
      const bool starts = (block - switches_->first_sibling(level, block)) % per_cage_ == 0;
      for (int index = 0; index < shape.uplinks; ++index) {
        const int from = own + ends[index].first, to = parents + ends[index].second;
        visit(Wire{
            level + 1, from, take_port(from, 1), to, take_port(to, 0), starts && index == 0, {level, block, index}});
      }
    }
  }

  // Any two may share a cage, so they are one bundle.
  template <class TakePort, class Visit>
  void for_each_between_peers(int level, TakePort take_port, Visit& visit) const {
    bool first = true;
    switches_->for_each_cable([&](Uplink uplink) {
      if (uplink.level != level) return;
      const int from = number_of(switches_->near_end(uplink)), to = number_of(switches_->far_end(uplink));
      visit(Wire{level + 1, from, take_port(from, level + 1), to, take_port(to, level + 1), std::exchange(first, false),
                 uplink});
    });
  }

  const SwitchNetwork* switches_;
  int per_cage_;
  std::vector<int> first_of_tier_ = {0};
};

// "leaf", and "leaf to spine". Cables of tier 0 join nodes to leaves.
std::string tier_name(Shape shape, int tier);
std::string cable_tier_name(Shape shape, int tier);

}  // namespace flopcast::core
