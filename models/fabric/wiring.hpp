#pragma once
#include <string>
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

  // The hosts' cables in order, and then each level's.
  template <class Visit>
  void for_each(int hosts, int nics, Visit visit) const {
    if (switch_count() == 0) return;
    std::vector<int> next = first_ports();
    const auto take_port = [&](SwitchId id, int group) { return next[number_of(id) * most_groups + group]++; };
    for (int host = 0; host < hosts; ++host) {
      for (int nic = 0; nic < nics; ++nic) {
        const int leaf = switches_->leaf_of(host, nic), port = take_port({0, leaf}, 0);
        visit(Wire{0, host, nic, leaf, port, nic == 0 && port == 0});
      }
    }
    int level = -1;
    switches_->for_each_cable([&](Uplink uplink) {
      const SwitchId near = switches_->near_end(uplink), far = switches_->far_end(uplink);
      const int group = uplink.level - near.tier + 1;
      const bool upward = far.tier > near.tier;
      // A parent's cage takes the cables of neighbouring blocks.
      const bool starts =
          uplink.level != level || (upward && uplink.index == 0 &&
                                    (uplink.block - switches_->first_sibling(level, uplink.block)) % per_cage_ == 0);
      level = uplink.level;
      visit(Wire{level + 1, number_of(near), take_port(near, group), number_of(far), take_port(far, upward ? 0 : group),
                 starts, uplink});
    });
  }

 private:
  static constexpr int most_groups = 3;

  int number_of(SwitchId id) const { return first_of_tier_[id.tier] + id.index; }
  std::vector<int> first_ports() const;

  const SwitchNetwork* switches_;
  int per_cage_;
  std::vector<int> first_of_tier_ = {0};
};

// "leaf", and "leaf to spine". Cables of tier 0 join nodes to leaves.
std::string tier_name(Shape shape, int tier);
std::string cable_tier_name(Shape shape, int tier);

}  // namespace flopcast::core
