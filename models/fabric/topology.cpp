#include "models/fabric/topology.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

void expect_below(int value, int count, const std::string& key) {
  if (value < count) return;
  throw InputError(key, count == 0 ? "names a part that this cluster does not have. Remove the fault."
                                   : fmt::format("{} does not exist. Give 0 to {}.", value, count - 1));
}

}  // namespace

Topology::Topology(const TopologySpec& spec)
    : switches_(make_switch_network(spec)),
      gpus_(spec.gpus),
      gpus_per_node_(spec.gpus_per_node),
      nics_per_node_(spec.nics_per_node),
      domain_size_(spec.scale_up_domain),
      queue_pairs_(spec.queue_pairs),
      mesh_(spec.scale_up == ScaleUp::mesh),
      hashes_(spec.routing == Routing::ecmp),
      relays_(spec.relays_to_rail()),
      scale_up_speed_(spec.scale_up_speed),
      nic_speed_(spec.nic_speed),
      host_limit_(spec.host_limit),
      first_host_(gpus_ * (mesh_ ? domain_size_ : 2)),
      first_nic_(first_host_ + nodes()),
      first_of_level_{first_nic_ + 2 * nodes() * nics_per_node_} {
  for (const SwitchNetwork::Level& level : switches_->levels()) {
    first_of_level_.push_back(first_of_level_.back() + 2 * level.blocks * (hashes_ ? level.uplinks : 1));
  }
  for (std::size_t i = 0; i < spec.faults.size(); ++i) apply(spec.faults[i], fmt::format("cluster.faults.{}.", i));
}

LinkId Topology::switch_link(Crossing crossing) const {
  const Uplink uplink = crossing.uplink;
  const int number = hashes_ ? uplink.block * switches_->levels()[uplink.level].uplinks + uplink.index : uplink.block;
  return first_of_level_[uplink.level] + 2 * number + (crossing.outward ? 0 : 1);
}

Crossing Topology::crossing_of(LinkId link) const {
  int level = 0;
  while (link >= first_of_level_[level + 1]) ++level;
  const int offset = link - first_of_level_[level], per_block = hashes_ ? switches_->levels()[level].uplinks : 1;
  return {{level, offset / 2 / per_block, offset / 2 % per_block}, offset % 2 == 0};
}

LinkKind Topology::kind_of(LinkId link) const {
  if (link < first_nic_) return link < first_host_ ? LinkKind::scale_up : LinkKind::host;
  return link < first_of_level_.front() ? LinkKind::nic : LinkKind::uplink;
}

double Topology::speed_of(LinkId link) const {
  const auto found = speed_.find(link);
  return found == speed_.end() ? 1 : found->second;
}

std::int64_t Topology::cable_number(Uplink uplink) const {
  return (std::int64_t{uplink.block} * switches_->levels()[uplink.level].uplinks + uplink.index) * 64 + uplink.level;
}

double Topology::speed_of(Uplink uplink) const {
  const auto found = cable_speed_.find(cable_number(uplink));
  return found == cable_speed_.end() ? 1 : found->second;
}

Bandwidth Topology::capacity(LinkId link) const {
  const LinkKind kind = kind_of(link);
  if (kind == LinkKind::scale_up) return scale_up_speed_;
  if (kind == LinkKind::host) return host_limit_;
  const int cables =
      kind == LinkKind::uplink && !hashes_ ? switches_->levels()[crossing_of(link).uplink.level].uplinks : 1;
  return nic_speed_ * cables * (has_faults() ? speed_of(link) : 1);
}

std::string Topology::name_of(LinkId link) const {
  const auto way = [](bool outward) { return outward ? "out" : "in"; };
  switch (kind_of(link)) {
    case LinkKind::scale_up:
      if (mesh_) return fmt::format("GPU {} to its peer {}", link / domain_size_, link % domain_size_);
      return fmt::format("GPU {} scale-up, {}", link / 2, way(link % 2 == 0));
    case LinkKind::host:
      return fmt::format("node {} sockets", link - first_host_);
    case LinkKind::nic: {
      const int nic = (link - first_nic_) / 2;
      return fmt::format("node {} NIC {}, {}", nic / nics_per_node_, nic % nics_per_node_,
                         way((link - first_nic_) % 2 == 0));
    }
    case LinkKind::uplink:
      break;
  }
  const auto [uplink, outward] = crossing_of(link);
  const std::string block = fmt::format("{} {}",
                                        uplink.level == 0   ? "leaf"
                                        : uplink.level == 1 ? "pod"
                                                            : fmt::format("level-{} pod", uplink.level),
                                        uplink.block);
  return hashes_ ? fmt::format("{} uplink {}, {}", block, uplink.index, way(outward))
                 : fmt::format("{} uplinks, {}", block, way(outward));
}

void Topology::apply(const Fault& fault, const std::string& key) {
  if (fault.kind == FaultKind::plane) return;  // it is in every link's speed
  const double speed = fault.speed;
  if (fault.kind == FaultKind::gpu || fault.kind == FaultKind::nic) {
    expect_below(fault.node, nodes(), key + "node");
    if (fault.kind == FaultKind::gpu)
      return expect_below(fault.gpu, std::min(gpus_per_node_, gpus_ - fault.node * gpus_per_node_), key + "gpu");
    expect_below(fault.nic, nics_per_node_, key + "nic");
    return slow_nic(fault.node, fault.nic, speed);
  }
  const std::vector<int>& tiers = switches_->switches_per_tier();
  expect_below(fault.tier, count_of(tiers), key + "tier");
  expect_below(fault.switch_index, tiers[fault.tier], key + "switch");
  const SwitchId id{fault.tier, fault.switch_index};
  if (fault.kind == FaultKind::network_switch) return slow_switch(id, speed);

  std::vector<Uplink> own;
  for (int level = 0; level < count_of(switches_->levels()); ++level) {
    const SwitchNetwork::Level& shape = switches_->levels()[level];
    const int block = id.index / shape.switches;
    for (int index = 0; block < shape.blocks && index < shape.uplinks; ++index) {
      if (switches_->near_end({level, block, index}) == id) own.push_back({level, block, index});
    }
  }
  expect_below(fault.uplink, count_of(own), key + "uplink");
  slow_cable(own[fault.uplink], speed);
}

void Topology::slow_nic(int node, int nic, double speed) {
  for (const bool outward : {true, false}) {
    const LinkId link = nic_link(node, nic, outward);
    const double left = std::min(speed, speed_of(link));
    speed_[link] = left;
  }
}

void Topology::slow_cable(Uplink uplink, double speed) {
  for (const std::optional<Uplink>& end : {std::optional(uplink), switches_->twin(uplink)}) {
    if (!end || speed >= speed_of(*end)) continue;
    const double lost = (speed_of(*end) - speed) / (hashes_ ? 1 : switches_->levels()[end->level].uplinks);
    cable_speed_[cable_number(*end)] = speed;
    for (const bool outward : {true, false}) {
      const LinkId link = switch_link({*end, outward});
      const double left = speed_of(link) - lost;
      speed_[link] = left < 1e-12 ? 0 : left;
    }
  }
}

void Topology::slow_switch(SwitchId id, double speed) {
  switches_->for_each_cable([&](Uplink uplink) {
    if (switches_->near_end(uplink) == id || switches_->far_end(uplink) == id) slow_cable(uplink, speed);
  });
  for (int node = 0; id.tier == 0 && node < nodes(); ++node) {
    for (int nic = 0; nic < nics_per_node_; ++nic) {
      if (switches_->leaf_of(node, nic) == id.index) slow_nic(node, nic, speed);
    }
  }
}

}  // namespace flopcast::core
