#include "models/fabric/fabric_spec.hpp"

#include <algorithm>
#include <cmath>

#include "models/schema/declare.hpp"

namespace flopcast::core {

int Switch::ports_at(Bandwidth speed) const {
  // A breakout cable splits a port into 2, 4 or 8, so a speed in between takes the port of the next above it.
  const double split = std::exp2(std::floor(std::log2(port_speed / speed) + 1e-9));
  return std::clamp(static_cast<int>(std::min(ports * split, 1e6)), 4, std::max({4, ports, max_ports}));
}

int Switch::links_per_cage(Bandwidth speed) const {
  return std::max(1, ports_at(std::min(speed, port_speed)) / (cages > 0 ? cages : ports));
}

const Record& Switch::record() {
  static const Record record =
      Declare<Switch>()
          .field("link_layer", &Switch::link_layer, "What it switches. Left out, it suits any transport.")
          .field("ports", &Switch::ports, "Ports at full speed.", {.min = 4, .max = 4096})
          .field("port_gbps", &Switch::port_speed, "Their speed.", {.min = 1, .max = 6400})
          .field("max_ports", &Switch::max_ports, "Ports with breakout cables; no more than ports by default.",
                 {.min = 4, .max = 4096})
          .field("cages", &Switch::cages,
                 "Sockets for transceivers: half the ports where they are twin-port cages. One a port by default.",
                 {.min = 1, .max = 4096})
          .field("rack_units", &Switch::rack_units, "Height.", {.min = 1, .max = 48})
          .field("typical_w", &Switch::power, "Draw with passive cables.", {.max = 1e6})
          .field("max_w", &Switch::peak_power, "Rating with every optic fitted.", {.max = 1e6})
          .field("price_usd", &Switch::price, "Without optics.", {.max = 1e9})
          .field("patch_cable_usd", &Switch::patch_cable_price,
                 "A twisted-pair cable to a port, where it is the out-of-band switch.", {.max = 1e7});
  return record;
}

const Record& LinkParts::record() {
  static const Record record =
      Declare<LinkParts>()
          .field("speed_gbps", &LinkParts::speed, "The speed that these figures are for.",
                 {.min = 1, .max = 6400, .required = true})
          .field("nic_usd", &LinkParts::nic_price, "One NIC port.", {.max = 1e7})
          .field("compatible_optics_share", &LinkParts::compatible_optics_share,
                 "Over the catalog's short_optics_usd, the price with third parties' optics, which Ethernet switches "
                 "take.",
                 {.min = 0.01, .max = 1})
          .field("nic_w", &LinkParts::nic_power, "Its draw.", {.max = 1e4})
          .field("copper_usd", &LinkParts::copper_price, "A copper cable, up to 3 m.", {.max = 1e7})
          .field("short_optics_usd", &LinkParts::short_optics_price, "Multimode fibre and both ends, up to 50 m.",
                 {.max = 1e7})
          .field("long_optics_usd", &LinkParts::long_optics_price, "Single-mode fibre and both ends, up to 500 m.",
                 {.max = 1e7})
          .field("fibre_usd", &LinkParts::fibre_price,
                 "A fibre's connectors. The catalog's prices of optics include a fibre of 30 m, or 100 m if "
                 "single-mode, and change with its length. Your own are for any length.",
                 {.max = 1e7})
          .field("fibre_usd_per_metre", &LinkParts::fibre_price_by_length, "What each metre adds to that.",
                 {.max = 1e5})
          .field("optics_w", &LinkParts::optics_power, "Draw of both ends.", {.max = 1e4});
  return record;
}

const Record& Transport::record() {
  constexpr FieldRules share{.min = 0.01, .max = 1}, delay{.max = 1e7};
  static const Record record =
      Declare<Transport>()
          .field("rdma", &Transport::rdma,
                 "What carries RDMA. A comparison sets infiniband against ethernet, which is RoCE.")
          .field("goodput", &Transport::goodput,
                 "Payload as a share of the line rate. By default, wire_efficiency less the headers.", share)
          .field("wire_efficiency", &Transport::wire_efficiency,
                 "Share of the line rate that a NIC keeps full of packets.", share)
          .field("header_bytes", &Transport::header, "Headers, checksums and the gap around each packet.", {.max = 1e4})
          .field("incast_efficiency", &Transport::incast_efficiency,
                 "Share of the goodput left when several nodes send to one NIC.", share)
          .field("in_network_efficiency", &Transport::in_network_efficiency,
                 "Share of the goodput that reducing switches sustain; 0 if they cannot reduce.", {.max = 1})
          .field("latency_us", &Transport::latency, "GPU to GPU through one switch, for flagged (LL) data.", delay)
          .field("encapsulation_us", &Transport::encapsulation, "What carrying RDMA over another network adds to that.",
                 delay)
          .field("handshake_us", &Transport::handshake,
                 "What the Simple protocol's flush and grant add to a network hop.", delay)
          .field("switch_latency_us", &Transport::switch_latency, "Each further switch.", delay)
          .field("queueing_us", &Transport::queueing, "Wait in a switch whose uplink is offered twice what it carries.",
                 delay)
          .field("ramp_kib", &Transport::ramp, "Bytes on a NIC at which a collective reaches half its rate.",
                 {.max = 1e6})
          .field("peer_channel_gb_s", &Transport::peer_channel, "What one send and receive channel moves.",
                 {.min = 0.01, .max = 1e9})
          .field("ll_limit_gb_s", &Transport::ll_limit, "What a node's CPU can relay under the LL protocol.",
                 {.min = 0.01, .max = 1e9})
          .field("host_limit_gb_s", &Transport::host_limit,
                 "What a node's CPUs can move through sockets; no limit by default.", {.min = 0.01, .max = 1e9})
          .field("loss_stall_us", &Transport::loss_stall, "Mean stall for each lost packet.", delay)
          .field("packet_bytes", &Transport::packet, "Payload of a packet.", {.min = 64, .max = 1e6})
          .field("routing", &Transport::routing, "The default routing.")
          .field("queue_pairs", &Transport::queue_pairs, "The default queue pairs.", {.min = 1, .max = 128})
          .field("switches", &Transport::switches,
                 "Catalog switches, slowest first. The first fast enough for the NICs is the default.",
                 {.required = true});
  return record;
}

double ratio_at(const std::vector<double>& ratios, int tier) {
  return static_cast<std::size_t>(tier) < ratios.size() ? ratios[tier] : 1;
}

const Record& FabricSpec::record() {
  static const Record record =
      Declare<FabricSpec>()
          .field("transport", &FabricSpec::transport, "Brings its own switch, latency and routing defaults.",
                 {.primary = true, .fallback = "infiniband"})
          .field("topology", &FabricSpec::topology,
                 "A fat tree has as many tiers as it needs; leaf-spine has exactly two.")
          .field("nic_gbps", &FabricSpec::nic_speed, "Speed of each NIC; the server's by default.",
                 {.min = 1, .max = 1e6, .primary = true})
          .field("nics_per_node", &FabricSpec::nics_per_node, "The server's by default.", {.min = 1, .max = 128})
          .field("planes", &FabricSpec::planes,
                 "Separate, identical fabrics. Each NIC has a slower port on every one, and spreads its traffic over "
                 "them.",
                 {.min = 1, .max = 8})
          .field("switch_ports", &FabricSpec::switch_ports,
                 "Ports of a switch at a plane's speed, which with one plane is the NICs'; the switch's by default. "
                 "Price and power scale with it.",
                 {.min = 4, .max = 4096})
          .field("rail_optimized", &FabricSpec::rail_optimized,
                 "NIC i of every node shares a leaf. Otherwise a node's NICs all go to one top-of-rack switch.")
          .field("oversubscription", &FabricSpec::oversubscription,
                 "Downlinks over uplinks: 4 or \"4:1\" at the leaves, or one a tier, such as [1, 7].",
                 {.min = 1, .max = 256, .primary = true})
          .field("pod_gpus", &FabricSpec::pod_gpus,
                 "GPUs under one group of spines; by default as many as the switches allow.",
                 {.min = 1, .max = 1 << 20})
          .field("routing", &FabricSpec::routing, "How flows are spread over paths; the transport's by default.")
          .field("queue_pairs", &FabricSpec::queue_pairs,
                 "Queue pairs that ECMP hashes each connection over; the transport's by default.",
                 {.min = 1, .max = 128})
          .field("in_network_reduction", &FabricSpec::in_network_reduction,
                 "Switches sum all_reduce data, as with SHARP.")
          .field("pxn", &FabricSpec::pxn,
                 "Data crosses the scale-up links to the receiver's rail before it leaves the node.")
          .field("switch", &FabricSpec::switch_model, "The switch model; the transport's by default.")
          .field("link", &FabricSpec::link_parts,
                 "NIC, cable and optics prices; by default the catalog's for the NICs' speed.")
          .field("in_band_switch", &FabricSpec::in_band_switch, "The management network's switch.",
                 {.fallback = "sn4600c"})
          .field("out_of_band_switch", &FabricSpec::out_of_band_switch, "The switch for consoles and power control.",
                 {.fallback = "sn2201"});
  return record;
}

}  // namespace flopcast::core
