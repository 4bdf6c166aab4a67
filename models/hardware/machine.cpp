#include "models/hardware/machine.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "models/schema/reading.hpp"

namespace flopcast::core {
namespace {

constexpr int largest_mesh = 16;
constexpr double most_nics = 1 << 22;

// The first of the parts that is fast enough, or failing that the last.
template <class T>
T fast_enough(Reading& reading, const std::vector<std::string>& ids, Bandwidth T::* speed, Bandwidth wanted) {
  T part;
  for (const std::string& id : ids) {
    part = reading.part<T>(id);
    if (part.*speed >= wanted) break;
  }
  return part;
}

void finish_fabric(FabricSpec& fabric, const Server& server, int gpus_per_node, Reading& reading) {
  const Transport& transport = fabric.transport;
  if (fabric.nic_speed == Bandwidth{}) fabric.nic_speed = server.nic_speed;
  if (fabric.nics_per_node == 0) fabric.nics_per_node = ceil_div(server.nics * gpus_per_node, server.gpus);
  if (!fabric.routing) fabric.routing = transport.routing;
  if (fabric.queue_pairs == 0) fabric.queue_pairs = transport.queue_pairs;
  const Switch usual = fast_enough(reading, transport.switches, &Switch::port_speed, fabric.nic_speed);
  if (!fabric.switch_model) fabric.switch_model = usual;
  if (const auto layer = fabric.switch_model->link_layer; layer && usual.link_layer && layer != usual.link_layer) {
    reading.refuse("fabric.switch", fmt::format("the {} cannot carry {}. Use \"{}\", or leave it out.",
                                                fabric.switch_model->name, transport.name, usual.id));
  }
  if (!fabric.link_parts) {
    fabric.link_parts = fast_enough(reading, reading.library().catalog.ids(LinkParts::catalog_kind), &LinkParts::speed,
                                    fabric.nic_speed);
  }
  if (fabric.switch_ports == 0) {
    fabric.switch_ports = fabric.switch_model->ports_at(std::min(fabric.link_speed(), fabric.switch_model->port_speed));
  }
  if (fabric.in_network_reduction && transport.in_network_efficiency == 0) {
    reading.refuse(
        "fabric.in_network_reduction",
        fmt::format("true, but {} switches cannot reduce. Set it to false, or use infiniband.", transport.name));
  }
}

}  // namespace

void Machine::finish(Reading& reading) {
  const Server& server = gpu.server;
  if (gpus_per_node == 0) gpus_per_node = server.gpus;
  if (scale_up_domain == 0) {
    const bool spans_nodes = server.scale_up_domain > server.gpus && server.scale_up_domain % gpus_per_node == 0;
    scale_up_domain = spans_nodes ? server.scale_up_domain : gpus_per_node;
  }
  if (scale_up_domain % gpus_per_node != 0 && gpus_per_node % scale_up_domain != 0) {
    reading.refuse("scale_up_domain",
                   fmt::format("{} does not fit nodes of {} GPUs. Give a multiple or a divisor of {}.", scale_up_domain,
                               gpus_per_node, gpus_per_node));
  }
  if (gpu.scale_up == ScaleUp::mesh && scale_up_domain > largest_mesh) {
    reading.refuse("scale_up_domain",
                   fmt::format("{} is too many for a mesh. Give at most {}.", scale_up_domain, largest_mesh));
  }
  if (power_cap == Watts{} || power_cap > gpu.tdp) power_cap = gpu.tdp;
  if (power_cap < 1.5 * gpu.idle) {
    reading.refuse("power_cap_w", fmt::format("{:g} leaves the GPU nothing above idle. Give at least {:g}.",
                                              power_cap / units::watt, 1.5 * gpu.idle / units::watt));
  }
  finish_fabric(fabric, server, gpus_per_node, reading);
  if (1.0 * nodes() * fabric.nics_per_node * fabric.planes > most_nics) {
    reading.refuse("fabric.nics_per_node",
                   fmt::format("{} makes more than {} NIC ports in all. Lower it.", fabric.nics_per_node, most_nics));
  }
  for (std::size_t i = 0; i < faults.size(); ++i) {
    if (faults[i].plane.value_or(0) < fabric.planes) continue;
    return reading.refuse(fmt::format("faults.{}.plane", i),
                          fmt::format("{} does not exist. Give 0 to {}.", *faults[i].plane, fabric.planes - 1));
  }
  if (working_nic_speed() == Bandwidth{}) reading.refuse("faults", "leave no plane of the fabric working. Remove one.");
}

Bandwidth Machine::working_nic_speed() const { return fabric.nic_speed * share_of_planes_left(faults, fabric); }

Machine Machine::without_bottlenecks() const {
  Machine ideal = *this;
  ideal.faults.clear();
  ideal.fabric.topology = Shape::fat_tree;
  ideal.fabric.oversubscription = {1};
  ideal.fabric.routing = Routing::adaptive;
  ideal.fabric.pod_gpus = 0;
  return ideal;
}

Bill server_bill(const Machine& machine) {
  const Gpu& gpu = machine.gpu;
  const double share = static_cast<double>(std::min(machine.gpus, machine.gpus_per_node)) / gpu.server.gpus;
  return {{BillCategory::gpu, gpu.name, static_cast<double>(machine.gpus), gpu.price, gpu.provenance("price_usd")},
          {BillCategory::host, gpu.server.name, static_cast<double>(machine.nodes()), share * gpu.server.host_price,
           gpu.server.provenance("host_price_usd")}};
}

}  // namespace flopcast::core
