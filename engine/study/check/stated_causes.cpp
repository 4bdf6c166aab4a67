#include "engine/study/check/stated_causes.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/study/check/logged_gpu.hpp"
#include "engine/study/check/test_command.hpp"

namespace flopcast::core {
namespace {

// NCCL's own choice is 16 or more wherever there is NVLink.
constexpr int usual_channels = 16;

void add_network_statements(const MeasuredSweep& sweep, const TestModel& model, const CheckedTest& test,
                            std::vector<Cause>& causes) {
  const NetworkHints& hints = sweep.hints;
  const NcclSettings& settings = sweep.settings;
  const FabricSpec& fabric = model.cluster().fabric;
  if (fabric.transport.host_limit > Bandwidth{}) return;  // TCP is what the scenario has
  const bool rdma_off =
      hints.network.empty() && (is_set(settings, "NCCL_NET", "Socket") ||
                                (is_set(settings, "NCCL_IB_DISABLE", "1") && fabric.transport.rdma != RdmaOver::other));
  if (hints.sockets || rdma_off) {
    causes.push_back({CauseKind::sockets, "NCCL runs over TCP sockets instead of RDMA",
                      "ibv_devinfo; env | grep -E 'NCCL_(IB_DISABLE|NET)='"});
    return;
  }
  if (const std::optional<int> nics = fewer_nics(sweep, model)) {
    const std::string list = assignments(settings, {"NCCL_IB_HCA"});
    causes.push_back({CauseKind::few_nics,
                      fmt::format("only {} of {}'s {} NICs {} in use{}", *nics,
                                  hints.nics_host.empty() ? "each node" : hints.nics_host, fabric.nics_per_node,
                                  *nics == 1 ? "is" : "are", list.empty() ? "" : " (" + list + ")"),
                      "ibstat; echo $NCCL_IB_HCA"});
  }
  // NCCL also reports GPUDirect as disabled between a GPU and far NICs that it then does not use.
  const bool gpudirect_off = hints.gpudirect_disabled || hints.without_gpudirect ||
                             is_set(settings, "NCCL_NET_GDR_LEVEL", "0") ||
                             is_set(settings, "NCCL_NET_GDR_LEVEL", "LOC");
  if (gpudirect_off && !hints.with_gpudirect) {
    causes.push_back({CauseKind::gpudirect_off, "GPUDirect RDMA is off, so data is staged through host memory",
                      "lsmod | grep nvidia_peermem; nvidia-smi topo -m; echo $NCCL_NET_GDR_LEVEL"});
  }
  if (test.algorithm == Algorithm::in_network && is_set(settings, "NCCL_COLLNET_ENABLE", "0")) {
    causes.push_back({CauseKind::sharp_off, "SHARP is turned off, and needs NCCL_COLLNET_ENABLE=1",
                      test_command(test, "NCCL_COLLNET_ENABLE=1 NCCL_DEBUG=INFO", "-b 8G -e 8G | grep -i collnet")});
  }
}

void add_scale_up_statements(const MeasuredSweep& sweep, const TestModel& model, const CheckedTest& test,
                             std::vector<Cause>& causes) {
  const NetworkHints& hints = sweep.hints;
  const NcclSettings& settings = sweep.settings;
  const Cluster& cluster = model.cluster();
  if (cluster.gpu.scale_up == ScaleUp::pcie || cluster.scale_up_domain == 1) return;
  if (hints.through_host_memory || is_set(settings, "NCCL_P2P_DISABLE", "1") ||
      is_set(settings, "NCCL_P2P_LEVEL", "LOC") || is_set(settings, "NCCL_P2P_LEVEL", "0")) {
    const std::string set = assignments(settings, {"NCCL_P2P_DISABLE", "NCCL_P2P_LEVEL"});
    causes.push_back({CauseKind::p2p_off,
                      fmt::format("peer-to-peer (P2P) access is off{}, so a node's GPUs do not use their own links",
                                  set.empty() ? "" : " (" + set + ")"),
                      "nvidia-smi topo -p2p n; env | grep NCCL_P2P"});
  }
  if (cluster.scale_up_domain > cluster.gpus_per_node && test.nodes > 1 &&
      (hints.multi_node_nvlink == false || is_set(settings, "NCCL_MNNVL_ENABLE", "0"))) {
    causes.push_back({CauseKind::mnnvl_off,
                      "multi-node NVLink (MNNVL) is off, so the nodes of a rack talk over the network",
                      "nvidia-imex-ctl -N; echo $NCCL_MNNVL_ENABLE"});
  }
  if (hints.nvls == false && (test.algorithm == Algorithm::nvls || test.algorithm == Algorithm::nvls_tree)) {
    causes.push_back({CauseKind::nvls_off, "NVLS is off, since NVSwitch multicast is not available",
                      "systemctl status nvidia-fabricmanager; nvidia-smi -q | grep -A2 Fabric"});
  }
  for (const std::string_view limit : {"NCCL_MAX_NCHANNELS", "NCCL_MAX_CTAS", "NCCL_MAX_NRINGS"}) {
    const int channels = number_set(settings, limit).value_or(0);
    if (channels < 1 || channels >= usual_channels) continue;
    causes.push_back({CauseKind::few_channels, fmt::format("{}={} leaves NCCL too few channels", limit, channels),
                      fmt::format("unset {}, and run it again", limit)});
  }
}

}  // namespace

std::optional<int> fewer_nics(const MeasuredSweep& sweep, const TestModel& model) {
  const std::optional<int> nics = sweep.hints.nics ? sweep.hints.nics : nics_named(sweep.settings);
  return model.crosses_network() && nics && *nics < model.cluster().fabric.nics_per_node ? nics : std::nullopt;
}

std::vector<Cause> stated_causes(const MeasuredSweep& sweep, const TestModel& model, const CheckedTest& test) {
  std::vector<Cause> causes;
  if (model.crosses_network()) add_network_statements(sweep, model, test, causes);
  add_scale_up_statements(sweep, model, test, causes);
  const Gpu& gpu = model.cluster().gpu;
  const auto other = std::ranges::find(sweep.gpus, GpuMatch::other_part,
                                       [&](const std::string& name) { return match_gpu(name, gpu); });
  if (other != sweep.gpus.end()) {
    causes.push_back({CauseKind::other_gpu,
                      fmt::format("the GPU is {}, which is another part than the scenario's {}", *other,
                                  gpu.id.empty() ? gpu.name : gpu.id),
                      "nvidia-smi -L"});
  }
  for (Cause& cause : causes) cause.stated = true;
  return causes;
}

}  // namespace flopcast::core
