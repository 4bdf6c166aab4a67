#include "engine/study/check/diagnosis.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <set>

#include "engine/study/check/curve_shape.hpp"
#include "engine/study/check/stated_causes.hpp"
#include "engine/study/check/test_command.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

// A supposed fault fits if the test runs within this share of what it would give.
constexpr double fit_tolerance = 0.15;
// Several sockets and threads have been seen to double TCP's measured rate.
constexpr double best_of_tcp = 2;
// Staging through the host has been measured at 25 to 55% of a NIC's rate. A link that trains down keeps half.
constexpr double most_without_gpudirect = 0.6, least_of_a_slow_link = 0.42;
constexpr std::size_t hosts_named = 4;

bool fits(double share) { return std::abs(share - 1) <= fit_tolerance; }
bool uses_nvls(Algorithm algorithm) { return algorithm == Algorithm::nvls || algorithm == Algorithm::nvls_tree; }
Bandwidth expected_of(const CheckedTest& test) { return test.points.back().predicted_bus; }

class Diagnoser {
 public:
  Diagnoser(const TestEvidence& slow, std::span<const TestEvidence> log, const Cluster& design)
      : sweep_(*slow.sweep), model_(slow.model), test_(slow.test), log_(log), design_(design) {}

  Diagnosis run() {
    result_.causes = stated_causes(sweep_, model_, test_);
    if (!result_.causes.empty() && !leaves_a_shortfall()) return result_;
    if (const std::optional<Collapse> collapse = collapse_in(test_.points)) {
      explain_collapse(*collapse);
    } else if (const std::optional<Seconds> delay = fixed_delay_in(test_.points)) {
      explain_delay(*delay);
    } else {
      explain_low_rate();
    }
    return result_;
  }

 private:
  void add(CauseKind kind, std::string text, std::string command) {
    result_.causes.push_back({kind, std::move(text), std::move(command)});
  }
  void observe(std::string sentence) { result_.observations.push_back(std::move(sentence)); }
  std::string rerun(std::string_view environment, std::string_view filter = "") const {
    return test_command(test_, environment, fmt::format("-b 8M -e 8G -f 4{}", filter));
  }

  // The stated causes whose effect can be predicted are taken into the model. Any other may explain any rate.
  bool leaves_a_shortfall() {
    const std::optional<int> nics = fewer_nics(sweep_, model_);
    Tuning tuning = model_.tuning();
    for (const Cause& cause : result_.causes) {
      if (cause.kind == CauseKind::nvls_off) {
        tuning = tuning.without_nvls();
      } else if (cause.kind == CauseKind::sharp_off) {
        tuning = tuning.without(Algorithm::in_network);
      } else if (cause.kind != CauseKind::few_nics) {
        return false;
      }
    }
    if (nics) model_ = model_.with("cluster.fabric.nics_per_node", *nics);
    model_ = model_.with(tuning);
    const Allowance allowance = test_.allowance;
    test_ = model_.checked();
    test_.allowance = allowance;
    if (!is_slow(test_)) return false;
    observe(fmt::format("What the log states would still leave {}, so there is more.", readable(expected_of(test_))));
    return true;
  }

  void explain_collapse(const Collapse& collapse) {
    observe(fmt::format("It reaches {} at {}, then collapses to {} from {} up, so no fixed limit explains it.",
                        readable(collapse.peak.measured_bus), readable(collapse.peak.size),
                        readable(collapse.after.front().measured_bus), readable(collapse.after.front().size)));
    if (model_.crosses_network() && model_.cluster().fabric.transport.rdma == RdmaOver::infiniband) {
      add(CauseKind::packet_loss, "retransmissions or congestion once large messages fill the links",
          "ibqueryerrors --data, before and after a run");
    } else if (model_.crosses_network()) {
      add(CauseKind::packet_loss,
          "packets dropped once large messages fill the switches' buffers (PFC or ECN set wrongly)",
          "rdma statistic show | grep -E 'out_of_sequence|packet_seq_err'; mlnx_qos -i INTERFACE");
    }
    if (model_.tuning() == Tuning{} && test_.algorithm != Algorithm::direct) {
      add(CauseKind::algorithm, "NCCL changes at that size to an algorithm or protocol that runs badly here",
          rerun("NCCL_ALGO=Ring NCCL_PROTO=Simple"));
    }
    if (!model_.crosses_network()) add_throttling();
  }

  void explain_delay(Seconds delay) {
    observe(fmt::format("Each added byte moves at the predicted rate, but every call takes about {} more.",
                        readable(delay)));
    add(CauseKind::late_rank, "a rank that starts each call late, from sharing a CPU core or driving several GPUs",
        "mpirun --bind-to numa --report-bindings, with -g 1");
    add(CauseKind::warm_up, "connections set up inside the timed calls", rerun("", " -w 20 -n 100"));
  }

  void explain_low_rate() {
    const TestEvidence* witness = weigh_other_tests();
    suppose_missing_reduction();
    if (inner_fault_ || !model_.crosses_network()) {
      if (witness == nullptr) suppose_scale_up_fault();
    } else {
      if (test_.collective == Collective::all_to_all) suppose_uplinks(witness);
      if (witness == nullptr && !nodes_sound_) suppose_node_faults();
      if (test_.collective != Collective::all_to_all) suppose_uplinks(witness);
    }
    if (witness != nullptr || result_.causes.empty()) suppose_own_algorithm(witness);
  }

  // Whether `other` drove the same kind of links as this test, at their rate.
  bool vouches(const TestEvidence& other) const {
    const CheckedTest& test = other.test;
    if (other.sweep == &sweep_ || !test.large || is_slow(test) || test.share < least_healthy_share) return false;
    if (test.per_node * other.sweep->groups_per_node < test_.per_node * sweep_.groups_per_node) return false;
    if (!model_.crosses_network()) return !other.model.crosses_network() && test.ranks >= test_.ranks;
    return other.model.crosses_network() && other.model.network_share() >= least_healthy_share * (1 - fit_tolerance);
  }

  bool has_all_hosts(const TestEvidence& other) const {
    if (sweep_.hosts.empty() || other.sweep->hosts.empty()) return other.test.ranks >= test_.ranks;
    return std::ranges::includes(other.sweep->hosts, sweep_.hosts);
  }

  // Gives a healthy test of all the same GPUs, if there is one. Smaller ones clear their own nodes.
  const TestEvidence* weigh_other_tests() {
    std::set<std::string> suspects = sweep_.hosts;
    for (const TestEvidence& other : log_) {
      if (!vouches(other)) continue;
      if (has_all_hosts(other) && other.test.ranks >= test_.ranks) {
        observe(fmt::format("{} reaches {} on the same GPUs, so their links are sound.", name_of(other.test.collective),
                            percent(other.test.share, 0)));
        return &other;
      }
      for (const std::string& host : other.sweep->hosts) suspects.erase(host);
    }
    if (suspects.size() < sweep_.hosts.size()) name_suspects(suspects);
    for (const TestEvidence& other : log_) {
      const bool among_these = other.sweep->hosts.empty() || std::ranges::includes(sweep_.hosts, other.sweep->hosts);
      if (!model_.crosses_network() || other.model.crosses_network() || !among_these || !is_slow(other.test)) continue;
      // It can only hold this test back to its own rate.
      if (other.test.points.back().measured_bus > test_.points.back().measured_bus / (1 - 2 * fit_tolerance)) continue;
      observe(
          fmt::format("{} is as slow with no network, on {} GPUs.", name_of(other.test.collective), other.test.ranks));
      inner_fault_ = true;
      break;
    }
    return nullptr;
  }

  void name_suspects(const std::set<std::string>& suspects) {
    nodes_sound_ = suspects.empty();
    if (nodes_sound_) return observe("Each of its nodes passes a smaller test, so the fault lies between them.");
    if (suspects.size() > hosts_named) return;
    observe(fmt::format("Its other nodes pass another test, which leaves {}.",
                        joined(std::vector<std::string>(suspects.begin(), suspects.end()))));
  }

  // Reduction in the switches is the first thing to go missing, and leaves an exact rate behind.
  void suppose_missing_reduction() {
    if (test_.algorithm == Algorithm::in_network && !sweep_.hints.collnet) {
      const Tuning without = model_.tuning().without(Algorithm::in_network);
      if (!fits(model_.checked(without).share) && !fits(model_.checked(without.without_nvls()).share)) return;
      add(CauseKind::sharp_off,
          "SHARP is not in use, for this is the rate without it: it needs NCCL_COLLNET_ENABLE=1 and its plugin",
          rerun("NCCL_COLLNET_ENABLE=1 NCCL_DEBUG=INFO", " | grep -i collnet"));
      exact_fit_ = reduction_missing_ = true;
    } else if (uses_nvls(test_.algorithm) && sweep_.hints.nvls != true &&
               fits(model_.checked(model_.tuning().without_nvls()).share)) {
      add(CauseKind::nvls_off, "NVLS is not in use, for this is the rate without it",
          rerun("NCCL_DEBUG=INFO", " | grep NVLS"));
      reduction_missing_ = true;
    }
  }

  void add_throttling() {
    add(CauseKind::throttled_gpu, "a GPU whose clocks are held down", "nvidia-smi -q -d PERFORMANCE");
  }

  void suppose_scale_up_fault() {
    const Cluster& cluster = model_.cluster();
    if (cluster.gpu.scale_up == ScaleUp::pcie) {
      add(CauseKind::pcie_acs, "PCIe ACS sends peer-to-peer traffic through the CPU", "sudo lspci -vvv | grep ACSCtl");
      add(CauseKind::pcie_link, "a PCIe link that trained narrow or slow",
          "sudo lspci -vv | grep 'LnkSta:.*downgraded'");
      return;
    }
    const bool mesh = cluster.gpu.scale_up == ScaleUp::mesh;
    // Without its own links a GPU has only PCIe.
    const Bandwidth rate = test_.points.back().measured_bus;
    if (rate <= cluster.gpu.server.gpu_link.value_or(cluster.gpu.scale_up_bandwidth / 4)) {
      add(CauseKind::p2p_off, "peer-to-peer (P2P) access is off or the fabric manager is down, for this is PCIe's rate",
          mesh ? "rocm-smi --showtopoaccess" : "nvidia-smi topo -p2p n; systemctl status nvidia-fabricmanager");
    }
    if (cluster.scale_up_domain > cluster.gpus_per_node && test_.nodes > 1 && sweep_.hints.multi_node_nvlink != true &&
        rate <= cluster.fabric.nics_per_node * cluster.fabric.nic_speed) {
      add(CauseKind::mnnvl_off, "multi-node NVLink (MNNVL) is off, for the network could give this rate",
          "nvidia-imex-ctl -N");
    }
    add(CauseKind::scale_up_link, "scale-up links that are down or retrying",
        mesh ? "rocm-smi --showxgmierr" : "nvidia-smi nvlink --status; nvidia-smi nvlink --errorcounters");
    add_throttling();
  }

  bool could_be_sockets() const {
    if (!sweep_.hints.network.empty() || sweep_.hints.with_gpudirect) return false;
    const Transport& transport = model_.cluster().fabric.transport;
    if (transport.host_limit > Bandwidth{}) return false;
    // Any test of these nodes, at any size, that beats TCP rules it out.
    return std::ranges::none_of(log_, [&](const TestEvidence& other) {
      if (!other.model.crosses_network() || !has_all_hosts(other)) return false;
      const CheckedTest over_tcp = other.model.with("cluster.fabric.transport", "tcp").checked();
      return std::ranges::max(over_tcp.points, {}, &CheckedPoint::measured_bus).measured_bus >
             best_of_tcp * std::ranges::max(over_tcp.points, {}, &CheckedPoint::predicted_bus).predicted_bus;
    });
  }

  void suppose_node_faults() {
    if (exact_fit_) return;
    const FabricSpec& fabric = model_.cluster().fabric;
    if (could_be_sockets()) {
      return add(CauseKind::sockets, "NCCL runs over TCP sockets instead of RDMA, for this is their rate",
                 rerun("NCCL_DEBUG=INFO", " | grep 'Using network'"));
    }
    if (sweep_.hints.mixed_link_layers) {
      add(CauseKind::mixed_nics,
          "NCCL lists both InfiniBand and RoCE ports, and may be using a storage or management NIC",
          "ibstat, then name the compute NICs in NCCL_IB_HCA");
    }
    const double share = model_.network_share();
    const bool rdma = fabric.transport.host_limit == Bandwidth{};
    if (!rdma) {
      add(CauseKind::socket_threads, "too few sockets and threads, for the hosts' CPUs limit TCP",
          rerun("NCCL_SOCKET_NTHREADS=4 NCCL_NSOCKS_PERTHREAD=4"));
    }
    const auto slow_link = [&] {
      add(CauseKind::slow_link,
          fmt::format("one slow link, at about {} Gb/s, which holds back the rest",
                      rounded(share * (fabric.nic_speed / units::gbps))),
          fmt::format("{}; sudo lspci -vv | grep 'LnkSta:.*downgraded'",
                      fabric.transport.rdma == RdmaOver::other ? "ethtool INTERFACE" : "ibstat | grep Rate"));
    };
    if (share >= least_of_a_slow_link) slow_link();
    if (rdma && share < least_of_a_slow_link) suppose_gpudirect();
    const auto used = static_cast<int>(std::lround(share * fabric.nics_per_node));
    if (!sweep_.hints.nics && used >= 1 && used < fabric.nics_per_node && fits(share * fabric.nics_per_node / used)) {
      add(CauseKind::few_nics,
          fmt::format("only {} of each node's {} NICs in use (NCCL_IB_HCA)", used, fabric.nics_per_node),
          rerun("NCCL_DEBUG=INFO", " | grep 'NET/.* Using'"));
    }
    if (share < least_of_a_slow_link) slow_link();
    if (rdma && share >= least_of_a_slow_link && share < most_without_gpudirect) suppose_gpudirect();
  }

  void suppose_gpudirect() {
    if (!sweep_.hints.with_gpudirect)
      add(CauseKind::gpudirect_off, "no GPUDirect RDMA", rerun("NCCL_DEBUG=INFO", " | grep -c GDRDMA"));
    add(CauseKind::gpudirect_throttled, "GPUDirect throttled by the IOMMU or PCIe ACS",
        "sudo lspci -vvv | grep ACSCtl; grep -o 'iommu=[a-z]*' /proc/cmdline");
  }

  void suppose_uplinks(const TestEvidence* witness) {
    const FabricSpec& fabric = design_.fabric;
    const bool one_switch = std::max(design_.nodes(), test_.nodes) * fabric.nics_per_node <= fabric.switch_ports;
    if (exact_fit_ || (!nodes_sound_ && (test_.nodes <= 2 || one_switch))) return;
    // all_to_all loads the uplinks more than any other test does, and a ring less.
    if (witness != nullptr && test_.algorithm != Algorithm::direct &&
        (witness->test.collective == Collective::all_to_all || witness->test.algorithm == test_.algorithm))
      return;
    if (std::ranges::count(result_.causes, CauseKind::sockets, &Cause::kind) > 0) return;
    add(CauseKind::uplinks,
        "flows colliding on uplinks, or uplinks that are down (adaptive routing or more queue pairs spread them)",
        rerun("NCCL_IB_QPS_PER_CONNECTION=4"));
  }

  // The links are sound, so what is left is what this collective alone does.
  void suppose_own_algorithm(const TestEvidence* witness) {
    if (witness != nullptr && witness->test.collective == test_.collective) {
      add(CauseKind::passing_load, "other traffic, or a setting that differed between the two runs",
          rerun("NCCL_DEBUG=INFO", " | grep 'set by environment'"));
    } else if (test_.algorithm == Algorithm::direct) {
      add(CauseKind::peer_channels, "too few channels for each peer, or PXN turned off",
          rerun("NCCL_NCHANNELS_PER_NET_PEER=4 NCCL_PXN_DISABLE=0"));
    } else if (!reduction_missing_) {
      const CheckedTest ring = model_.checked({.algorithms = {Algorithm::ring}});
      add(CauseKind::algorithm,
          fmt::format("NCCL's algorithm for {} runs badly here{}; a ring should give {}", name_of(test_.collective),
                      uses_nvls(test_.algorithm) ? " (NVLS, or a tuner plugin's choice)" : "",
                      readable(expected_of(ring))),
          rerun("NCCL_ALGO=Ring NCCL_PROTO=Simple"));
      if (test_.collective == Collective::all_reduce || test_.collective == Collective::reduce_scatter)
        add_throttling();
    }
  }

  const MeasuredSweep& sweep_;
  TestModel model_;
  CheckedTest test_;
  std::span<const TestEvidence> log_;
  const Cluster& design_;
  Diagnosis result_;
  bool nodes_sound_ = false;        // smaller tests have cleared every node
  bool inner_fault_ = false;        // a test inside a scale-up domain is as slow
  bool reduction_missing_ = false;  // the rate is that without NVLS or SHARP
  bool exact_fit_ = false;          // a setting that is off by default gives just this rate
};

}  // namespace

bool is_slow(const CheckedTest& test) {
  if (!test.large) return false;
  if (test.share < test.allowance.least_share) return true;
  const std::optional<Collapse> collapse = collapse_in(test.points);
  return collapse && collapse->after.front().size < collapse->after.back().size;
}

Diagnosis diagnose(const TestEvidence& slow, std::span<const TestEvidence> log, const Cluster& design) {
  return Diagnoser(slow, log, design).run();
}

}  // namespace flopcast::core
