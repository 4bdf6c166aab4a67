#include "models/fabric/wiring.hpp"

#include <fmt/core.h>

namespace flopcast::core {
namespace {

int in_whole_cages(int ports, int per_cage) { return ceil_div(ports, per_cage) * per_cage; }

}  // namespace

Wiring::Wiring(const SwitchNetwork& switches, int ports, int links_per_cage)
    : switches_(&switches), per_cage_(links_per_cage) {
  for (const int count : switches.switches_per_tier()) {
    const std::vector<int> groups = switches.port_groups(count_of(first_of_tier_) - 1);
    const auto taken = [&] {
      int sum = 0;
      for (const int group : groups) sum += in_whole_cages(group, per_cage_);
      return sum;
    };
    while (per_cage_ > 1 && taken() > ports) per_cage_ = per_cage_ % 2 == 0 ? per_cage_ / 2 : 1;
    first_of_tier_.push_back(first_of_tier_.back() + count);
  }
}

std::vector<int> Wiring::first_ports() const {
  std::vector<int> first(switch_count() * most_groups);
  for (int tier = 0; tier + 1 < count_of(first_of_tier_); ++tier) {
    int port = 0, group = 0;
    for (const int size : switches_->port_groups(tier)) {
      for (int each = first_of_tier_[tier]; each < first_of_tier_[tier + 1]; ++each)
        first[each * most_groups + group] = port;
      port += in_whole_cages(size, per_cage_);
      ++group;
    }
  }
  return first;
}

std::string tier_name(Shape shape, int tier) {
  if (shape == Shape::dragonfly) return "router";
  return tier == 0 ? "leaf" : tier == 1 ? "spine" : tier == 2 ? "core" : fmt::format("tier{}", tier);
}

std::string cable_tier_name(Shape shape, int tier) {
  if (tier > 0 && shape == Shape::dragonfly) return tier == 1 ? "in a group" : "between groups";
  return (tier == 0 ? "node" : tier_name(shape, tier - 1)) + " to " + tier_name(shape, tier);
}

}  // namespace flopcast::core
