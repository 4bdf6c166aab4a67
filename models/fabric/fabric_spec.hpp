#pragma once
#include <optional>
#include <vector>

#include "models/base/choice.hpp"
#include "models/base/units.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

enum class Shape { fat_tree, leaf_spine, dragonfly };
constexpr auto names_of(Shape) { return names("fat-tree", "leaf-spine", "dragonfly"); }

enum class Routing { adaptive, ecmp };
constexpr auto names_of(Routing) { return names("adaptive", "ecmp"); }

enum class LinkLayer { ethernet, infiniband };
constexpr auto names_of(LinkLayer) { return names("ethernet", "infiniband"); }

// RDMA over Ethernet is RoCE. `other` is for TCP, and for a cloud's own protocol.
enum class RdmaOver { other, infiniband, ethernet };
constexpr auto names_of(RdmaOver) { return names("other", "infiniband", "ethernet"); }

struct Switch : Part {
  static constexpr std::string_view catalog_kind = "switches";
  std::optional<LinkLayer> link_layer;
  int ports = 64;
  Bandwidth port_speed = 400 * units::gbps;
  int max_ports = 0;  // with breakout cables
  int cages = 0;      // zero where each port has its own
  int rack_units = 1;
  Watts power;  // without optics
  Watts peak_power;
  Usd price, patch_cable_price;

  int ports_at(Bandwidth speed) const;
  // Links of this speed that share one cage, and so one transceiver.
  int links_per_cage(Bandwidth speed) const;
  static const Record& record();
  auto operator<=>(const Switch&) const = default;
};

// The parts of one link at one speed.
struct LinkParts : Part {
  static constexpr std::string_view catalog_kind = "links";
  Bandwidth speed;
  Usd nic_price, copper_price, short_optics_price, long_optics_price;
  Usd fibre_price;
  UsdPerMetre fibre_price_by_length;
  double compatible_optics_share = 1;
  Watts nic_power, optics_power;

  static const Record& record();
  auto operator<=>(const LinkParts&) const = default;
};

struct Transport : Part {
  static constexpr std::string_view catalog_kind = "transports";
  RdmaOver rdma = RdmaOver::other;
  double goodput = 0;  // zero where it follows from the headers
  double wire_efficiency = 0.98;
  Bytes header;
  Seconds encapsulation;
  double incast_efficiency = 0.88;
  double in_network_efficiency = 0;  // zero where switches cannot reduce
  Seconds latency = 3 * units::microsecond;
  Seconds switch_latency = 0.5 * units::microsecond;
  Seconds queueing;
  Seconds handshake = 9 * units::microsecond;
  Bytes ramp;
  Bandwidth peer_channel = 14 * units::gb_s;
  Bandwidth ll_limit = 30 * units::gb_s;
  Bandwidth host_limit;  // zero with RDMA
  Seconds loss_stall = 100 * units::microsecond;
  Bytes packet = 4096 * units::byte;
  Routing routing = Routing::adaptive;
  int queue_pairs = 1;
  std::vector<std::string> switches;

  double payload_share() const { return goodput > 0 ? goodput : wire_efficiency * (packet / (packet + header)); }

  static const Record& record();
  auto operator<=>(const Transport&) const = default;
};

// Tiers that the list does not reach are 1:1.
double ratio_at(const std::vector<double>& ratios, int tier);

// The compute fabric as the scenario asks for it. `Machine::finish` fills whatever was left open.
struct FabricSpec {
  Transport transport;
  Shape topology = Shape::fat_tree;
  Bandwidth nic_speed;
  int nics_per_node = 0;
  int planes = 1;
  int switch_ports = 0;  // at a plane's speed
  bool rail_optimized = true;
  std::vector<double> oversubscription = {1};  // leaves first
  int pod_gpus = 0;
  std::optional<Routing> routing;
  int queue_pairs = 0;
  bool in_network_reduction = false;
  bool pxn = true;
  std::optional<Switch> switch_model;
  std::optional<LinkParts> link_parts;
  Switch in_band_switch, out_of_band_switch;

  // Of one cable: a NIC has one to each plane.
  Bandwidth link_speed() const { return nic_speed / planes; }
  double oversubscription_at(int tier) const { return ratio_at(oversubscription, tier); }
  static const Record& record();
  auto operator<=>(const FabricSpec&) const = default;
};

}  // namespace flopcast::core
