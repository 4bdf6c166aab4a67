#include "engine/study/deploy/nccl_assumptions.hpp"

#include <fmt/core.h>

#include "models/fabric/topology_spec.hpp"

namespace flopcast::core {
namespace {

void add_scale_up_settings(const Machine& machine, std::vector<NcclAssumption>& all) {
  if (machine.gpu.architecture.vendor != Vendor::nvidia) return;
  const bool nvls = machine.gpu.architecture.nvls_efficiency > 0 && machine.gpu.scale_up == ScaleUp::switched;
  all.push_back({"NCCL_NVLS_ENABLE", nvls ? "2" : "0",
                 nvls ? "The NVSwitch sums the data wherever that is faster." : "No scale-up switch sums the data."});
  if (machine.scale_up_domain > machine.gpus_per_node && machine.nodes() > 1) {
    all.push_back(
        {"NCCL_MNNVL_ENABLE", "1",
         fmt::format("NVLink joins {} GPUs across nodes. With 1, a job fails if IMEX is not set up, and does not "
                     "quietly use the NICs.",
                     machine.scale_up_domain)});
  }
}

void add_rdma_settings(const FabricSpec& fabric, std::vector<NcclAssumption>& all) {
  const bool adaptive = fabric.routing == Routing::adaptive;
  const int queue_pairs = adaptive ? 1 : fabric.queue_pairs;
  all.push_back({"NCCL_IB_DISABLE", "0", "Traffic between nodes goes by RDMA, straight from the GPUs' memory."});
  all.push_back({"NCCL_IB_ADAPTIVE_ROUTING", adaptive ? "1" : "0",
                 adaptive ? "A flow spreads over every uplink. The switches must have adaptive routing on too."
                          : "The switches hash each queue pair onto one path."});
  all.push_back({"NCCL_IB_QPS_PER_CONNECTION", std::to_string(queue_pairs),
                 queue_pairs > 1 ? "A connection is spread over this many paths. The switches must hash the queue pair."
                                 : "A connection has one queue pair."});
  if (queue_pairs > 1)
    all.push_back({"NCCL_IB_SPLIT_DATA_ON_QPS", "1",
                   "Each message is shared among the queue pairs, and does not take them in turn."});
  all.push_back({"NCCL_COLLNET_ENABLE", fabric.in_network_reduction ? "1" : "0",
                 fabric.in_network_reduction ? "The switches sum all_reduce data. This needs the SHARP plug-in."
                                             : "The switches sum nothing."});
  all.push_back({"NCCL_IB_HCA", "",
                 fmt::format("Name the {} compute NICs of a node, and not its storage NICs, as in =mlx5_0,mlx5_3.",
                             fabric.nics_per_node)});
  if (fabric.transport.rdma == RdmaOver::ethernet)
    all.push_back(
        {"NCCL_IB_TC", "", "Give the traffic class that your switches keep lossless. No packet loss is simulated."});
}

}  // namespace

std::vector<NcclAssumption> nccl_assumptions(const Machine& machine) {
  std::vector<NcclAssumption> all;
  add_scale_up_settings(machine, all);
  if (machine.nodes() == 1) return all;
  const FabricSpec& fabric = machine.fabric;
  if (fabric.transport.rdma != RdmaOver::other) {
    add_rdma_settings(fabric, all);
  } else if (fabric.transport.host_limit > Bandwidth{}) {
    all.push_back({"NCCL_IB_DISABLE", "1", "Traffic between nodes goes through the hosts' sockets."});
  }
  const bool relays = topology_spec(machine).relays_to_rail();
  all.push_back({"NCCL_PXN_DISABLE", relays ? "0" : "1",
                 relays ? "Data crosses the scale-up links to the receiver's rail before it leaves the node."
                        : "Data leaves by the sender's own NIC."});
  all.push_back({"NCCL_SOCKET_IFNAME", "", "Name the interface on which the ranks reach each other."});
  return all;
}

}  // namespace flopcast::core
