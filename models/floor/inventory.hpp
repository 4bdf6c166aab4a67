#pragma once
#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "models/fabric/topology.hpp"
#include "models/fabric/wiring.hpp"
#include "models/site/storage.hpp"

namespace flopcast::core {

enum class NetworkKind { compute, storage, in_band, out_of_band };
constexpr auto names_of(NetworkKind) { return names("compute", "storage", "in-band", "out-of-band"); }

enum class EquipmentKind { node, spare_node, network_switch, shelf };
constexpr auto names_of(EquipmentKind) { return names("node", "spare node", "switch", "storage shelf"); }

// Anything that goes in a rack.
struct Equipment {
  EquipmentKind kind = EquipmentKind::node;
  NetworkKind network = NetworkKind::compute;  // of a switch
  int tier = 0, plane = 0, index = 0;
  int rack_units = 1;
  Watts peak_power;
  double centre = 0;  // the middle of the nodes that it serves, counted in nodes
  int rack = 0, lowest_unit = 0;

  bool is_node() const { return kind == EquipmentKind::node || kind == EquipmentKind::spare_node; }
};

struct Port {
  int device = 0, number = 0;
};

struct Network {
  NetworkKind kind = NetworkKind::compute;
  const Switch* model = nullptr;
  Bandwidth speed;         // of one cable
  int ports = 0;           // of a switch, at that speed
  double switch_size = 1;  // over the catalog's, in price and power
  double link_size = 1;    // over the fabric's `link_parts`, likewise
  int planes = 1, links_per_host_cage = 1;
  std::vector<int> switches_per_tier;         // of one plane
  int first_switch = 0;                       // of the equipment; a switch's twins in the other planes follow it
  std::vector<Port> hosts;                    // what plugs into it; on the compute fabric, the nodes' NICs are implied
  std::shared_ptr<const SwitchNetwork> tree;  // of the storage and in-band networks
  std::optional<Wiring> wiring;               // the out-of-band switches share the hosts evenly, and have none
};

// What a storage network of its own must carry.
struct StorageTraffic {
  Bandwidth node, system;
};

// A pool's nodes, its spares and its shelves, and the networks that join them. It refers to the machine.
struct Inventory {
  Inventory(const Machine& pool, int spare_nodes, const Shelves& shelves, const std::optional<StorageTraffic>& storage);

  const Machine& machine;
  Topology topology;                 // with the spares
  std::vector<Equipment> equipment;  // the nodes first
  std::vector<Network> networks;     // none for one node; otherwise the compute fabric first

  int nodes() const { return topology.nodes(); }
  const Network& network(NetworkKind kind) const { return *std::ranges::find(networks, kind, &Network::kind); }
};

// An out-of-band switch's hosts are those from this one to the next switch's first.
int first_host_of(const Network& out_of_band, int index);

}  // namespace flopcast::core
