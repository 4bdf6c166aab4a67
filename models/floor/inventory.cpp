#include "models/floor/inventory.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/schema/input_error.hpp"
#include "models/site/node.hpp"

namespace flopcast::core {
namespace {

// As in NVIDIA's SuperPOD, which has 16 storage, 8 in-band and 8 out-of-band switches for 127 nodes.
// Its nodes read 40 GB/s, through two 400G ports each and half a port on the storage servers.
constexpr Bandwidth read_through_a_node_port = 20 * units::gb_s, fastest_storage_port = 400 * units::gbps;
constexpr double server_ports_per_node_port = 0.25, most_node_ports = 2;
constexpr double least_node_ports = 0.25;  // one leg of a breakout cable
constexpr int in_band_ports_per_node = 2, nodes_per_out_of_band_switch = 16;
constexpr int most_consoles = 1 << 23;
constexpr double in_band_oversubscription = 3;

TopologySpec spec_with_spares(const Machine& machine, int spare_nodes) {
  TopologySpec spec = topology_spec(machine);
  if (spare_nodes > 0) spec.gpus = (machine.nodes() + spare_nodes) * machine.gpus_per_node;
  return spec;
}

// How much bigger than the catalog's a switch must be to have the fabric's ports at their speed.
double switch_size(const FabricSpec& fabric) {
  const Bandwidth port = std::min(fabric.link_speed(), fabric.switch_model->port_speed);
  return fabric.switch_ports * fabric.link_speed() / (fabric.switch_model->ports_at(port) * port);
}

class InventoryBuilder {
 public:
  explicit InventoryBuilder(Inventory& inventory)
      : all_(inventory), fabric_(inventory.machine.fabric), nodes_(inventory.nodes()) {}

  void add_nodes() {
    const Machine& machine = all_.machine;
    Equipment node{.rack_units = node_rack_units(machine), .peak_power = node_peak_power(machine)};
    for (; node.index < nodes_; ++node.index) {
      node.kind = node.index < machine.nodes() ? EquipmentKind::node : EquipmentKind::spare_node;
      node.centre = node.index + 0.5;
      add(node, fabric_.nics_per_node * fabric_.planes);
    }
  }

  void add_shelves(const Shelves& shelves) {
    for (int index = 0; index < shelves.count; ++index) {
      add({.kind = EquipmentKind::shelf,
           .index = index,
           .rack_units = shelves.rack_units,
           .peak_power = shelves.peak_power,
           .centre = nodes_ / 2.0},
          0);
    }
    shelves_ = shelves.count;
  }

  void add_compute_fabric() {
    const int nics_per_cage = all_.machine.gpu.server.nics_per_cage;
    Network network = like_the_fabric(NetworkKind::compute, fabric_.link_speed());
    network.planes = fabric_.planes;
    network.links_per_host_cage = fabric_.planes * (fabric_.nics_per_node % nics_per_cage == 0 ? nics_per_cage : 1);
    const SwitchNetwork& switches = all_.topology.switches();
    add_switches(network, switches, fabric_.switch_model->links_per_cage(network.speed));
    if (!fabric_.rail_optimized) centre_leaves_on_their_nodes(network, switches);
    all_.networks.push_back(std::move(network));
  }

  // The servers' ports are spread over the leaves, so a third tier carries only what the servers can give.
  void add_storage_network(const StorageTraffic& storage) {
    const double wanted = std::min(storage.node, storage.system) / read_through_a_node_port;
    const double node_ports =
        std::exp2(std::ceil(std::log2(std::clamp(wanted, least_node_ports, most_node_ports)) - 1e-9));
    const int per_node = static_cast<int>(std::ceil(node_ports)), on_nodes = nodes_ * per_node;
    Network network = like_the_fabric(NetworkKind::storage,
                                      std::min(fabric_.nic_speed, fastest_storage_port) * (node_ports / per_node));
    const auto on_servers = static_cast<int>(std::ceil(
        std::clamp<double>(storage.system / network.speed - 1e-9, server_ports_per_node_port * on_nodes, on_nodes)));
    int server_port = 0;
    for (int node = 0; node < nodes_; ++node) {
      for (int link = 0; link < per_node; ++link) network.hosts.push_back(next_port(node));
      for (; server_port < ceil_div<std::int64_t>(std::int64_t{node + 1} * on_servers, nodes_); ++server_port)
        network.hosts.push_back(next_port(nodes_ + server_port % shelves_));
    }
    const int per_cage =
        fabric_.switch_model->links_per_cage(fabric_.link_speed()) * network.ports / fabric_.switch_ports;
    add_tree(network, {1, std::floor(1.0 * on_nodes / on_servers)}, std::max(1, per_cage));
    all_.networks.push_back(std::move(network));
  }

  void add_management() {
    const Switch &in_band_switch = fabric_.in_band_switch, &console_switch = fabric_.out_of_band_switch;
    Network in_band{NetworkKind::in_band, &in_band_switch, in_band_switch.port_speed, in_band_switch.ports};
    in_band.link_size = in_band.speed / fabric_.link_parts->speed;
    Network out_of_band{NetworkKind::out_of_band, &console_switch, console_switch.port_speed, console_switch.ports};
    const int consoles = consoles_beside(in_band);
    const int first_console = count_of(all_.equipment);
    out_of_band.switches_per_tier = {consoles};
    add_tier(out_of_band, 0, [](int) { return 0.0; });
    out_of_band.first_switch = first_console;

    int console = 0;
    for (int node = 0; node < nodes_; ++node) {
      for (int link = 0; link < in_band_ports_per_node; ++link) in_band.hosts.push_back(next_port(node));
      for (; console < ceil_div<std::int64_t>(std::int64_t{node + 1} * consoles, nodes_); ++console)
        in_band.hosts.push_back(next_port(first_console + console));
    }
    add_tree(in_band, {in_band_oversubscription}, in_band_switch.links_per_cage(in_band.speed));
    join_consoles(out_of_band);
    all_.networks.push_back(std::move(in_band));
    all_.networks.push_back(std::move(out_of_band));
  }

 private:
  void add(const Equipment& device, int ports_taken) {
    all_.equipment.push_back(device);
    free_port_.push_back(ports_taken);
  }
  Port next_port(int device) { return {device, free_port_[device]++}; }

  // On the fabric's switches, with their ports split or joined to give this speed.
  Network like_the_fabric(NetworkKind kind, Bandwidth speed) const {
    const int ports = static_cast<int>(fabric_.switch_ports * (fabric_.link_speed() / speed) + 1e-9);
    return {kind,
            &*fabric_.switch_model,
            speed,
            std::max(4, ports),
            switch_size(fabric_),
            speed / std::min(fabric_.nic_speed, fabric_.link_parts->speed)};
  }

  static TopologySpec tree_spec(int hosts, int ports, std::vector<double> oversubscription) {
    return {.gpus = hosts,
            .gpus_per_node = 1,
            .nics_per_node = 1,
            .switch_ports = ports,
            .rail_optimized = false,
            .oversubscription = std::move(oversubscription)};
  }

  // Every device has a console port, the in-band switches too, and those carry the out-of-band switches' uplinks.
  int consoles_beside(const Network& in_band) const {
    for (int consoles = ceil_div(nodes_, nodes_per_out_of_band_switch);;) {
      const std::vector<int> tiers = make_fat_tree(tree_spec(nodes_ * in_band_ports_per_node + consoles, in_band.ports,
                                                             {in_band_oversubscription}))
                                         ->switches_per_tier();
      const int needed =
          ceil_div(std::reduce(tiers.begin(), tiers.end(), count_of(all_.equipment)), fabric_.out_of_band_switch.ports);
      if (needed <= consoles) return consoles;
      if (needed > most_consoles)
        throw InputError("cluster.fabric.out_of_band_switch",
                         "has too few ports to reach every device. Choose a larger one.");
      consoles = needed;
    }
  }

  void add_tree(Network& network, std::vector<double> oversubscription, int links_per_cage) {
    network.tree = make_fat_tree(tree_spec(count_of(network.hosts), network.ports, std::move(oversubscription)));
    add_switches(network, *network.tree, links_per_cage);
  }

  // A block's switches stand in the middle of it.
  void add_switches(Network& network, const SwitchNetwork& switches, int links_per_cage) {
    network.wiring.emplace(switches, network.ports, links_per_cage);
    network.switches_per_tier = switches.switches_per_tier();
    network.first_switch = count_of(all_.equipment);
    const int leaves = network.switches_per_tier.front();
    for (int tier = 0; tier < count_of(network.switches_per_tier); ++tier) {
      add_tier(network, tier, [&](int index) {
        if (tier == count_of(switches.levels())) return nodes_ / 2.0;
        const SwitchNetwork::Level& level = switches.levels()[tier];
        const int first = index / level.switches * level.leaves_per_block;
        return (first + std::min(first + level.leaves_per_block, leaves)) / 2.0 / leaves * nodes_;
      });
    }
  }

  template <class Centre>
  void add_tier(const Network& network, int tier, Centre centre_of) {
    for (int index = 0; index < network.switches_per_tier[tier]; ++index) {
      for (int plane = 0; plane < network.planes; ++plane) {
        add({EquipmentKind::network_switch, network.kind, tier, plane, index, network.model->rack_units,
             network.switch_size * network.model->peak_power, centre_of(index)},
            network.ports);
      }
    }
  }

  void centre_leaves_on_their_nodes(const Network& network, const SwitchNetwork& switches) {
    for (int first = 0, last = 0; first < nodes_; first = ++last) {
      const int leaf = switches.leaf_of(first, 0);
      while (last + 1 < nodes_ && switches.leaf_of(last + 1, 0) == leaf) ++last;
      const int after = switches.leaf_of(last, fabric_.nics_per_node - 1) + 1;
      for (int each = leaf * network.planes; each < after * network.planes; ++each)
        all_.equipment[network.first_switch + each].centre = (first + last + 1) / 2.0;
    }
  }

  // Each takes a run of neighbours, and stands among them.
  void join_consoles(Network& out_of_band) {
    std::vector<Equipment>& equipment = all_.equipment;
    for (int device = 0; device < count_of(equipment); ++device) {
      const bool is_console = equipment[device].network == NetworkKind::out_of_band;
      if (!is_console) out_of_band.hosts.push_back(next_port(device));
    }
    std::ranges::stable_sort(out_of_band.hosts, {}, [&](const Port& port) { return equipment[port.device].centre; });
    for (int index = 0; index < out_of_band.switches_per_tier.front(); ++index) {
      const int middle = std::midpoint(first_host_of(out_of_band, index), first_host_of(out_of_band, index + 1));
      equipment[out_of_band.first_switch + index].centre = equipment[out_of_band.hosts[middle].device].centre;
    }
  }

  Inventory& all_;
  const FabricSpec& fabric_;
  int nodes_, shelves_ = 0;
  std::vector<int> free_port_;  // by device
};

}  // namespace

Inventory::Inventory(const Machine& pool, int spare_nodes, const Shelves& shelves,
                     const std::optional<StorageTraffic>& storage)
    : machine(pool), topology(spec_with_spares(pool, spare_nodes)) {
  InventoryBuilder builder(*this);
  builder.add_nodes();
  builder.add_shelves(shelves);
  if (nodes() == 1) return;
  builder.add_compute_fabric();
  if (storage) builder.add_storage_network(*storage);
  builder.add_management();
}

int first_host_of(const Network& out_of_band, int index) {
  return static_cast<int>(std::int64_t{index} * count_of(out_of_band.hosts) / out_of_band.switches_per_tier.front());
}

}  // namespace flopcast::core
