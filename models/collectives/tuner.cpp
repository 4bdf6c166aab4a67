#include "models/collectives/tuner.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace flopcast::core {
namespace {

constexpr double ll128_payload = 120.0 / 128, ll_payload = 0.5;
constexpr int tree_channels = 8;
// Pipelined algorithms keep every edge busy at once; the exact simulation cuts them into this many slices.
constexpr int pipeline_slices = 4;
// NCCL shares this many send and receive channels among a communicator's ranks, and gives one peer at most four.
constexpr unsigned peer_channel_budget = 128, most_peer_channels = 4;

bool is_peer_to_peer(Collective collective) {
  return collective == Collective::all_to_all || collective == Collective::send_recv;
}

bool allowed(Algorithm algorithm, const Call& call, const Machine& machine, const Bottlenecks& shape) {
  const bool reduces = call.collective == Collective::all_reduce;
  const bool peer_to_peer = is_peer_to_peer(call.collective);
  const bool nvls =
      machine.gpu.architecture.nvls_efficiency > 0 && machine.gpu.scale_up == ScaleUp::switched && shape.per_domain > 2;
  switch (algorithm) {
    case Algorithm::ring:
      return !peer_to_peer;
    case Algorithm::tree:
      return reduces;
    case Algorithm::nvls:
      return nvls && shape.domains == 1 && !peer_to_peer && call.collective != Collective::broadcast;
    case Algorithm::nvls_tree:
      return nvls && shape.domains > 1 && reduces;
    case Algorithm::in_network:
      return machine.fabric.in_network_reduction && shape.domains > 1 && reduces;
    default:
      return peer_to_peer;
  }
}

Pattern pattern_for(Algorithm algorithm, const Call& call) {
  switch (algorithm) {
    case Algorithm::ring:
      return call.collective == Collective::broadcast ? Pattern::chain : Pattern::ring;
    case Algorithm::tree:
      return Pattern::tree;
    case Algorithm::nvls:
      return Pattern::nvls;
    case Algorithm::nvls_tree:
      return Pattern::nvls_tree;
    case Algorithm::in_network:
      return Pattern::in_network;
    default:
      if (call.collective == Collective::all_to_all) return Pattern::exchange;
      return call.one_way ? Pattern::chain : Pattern::shift;
  }
}

// Works out one algorithm and protocol at one set of bottlenecks.
class Candidate {
 public:
  Candidate(const Call& call, Algorithm algorithm, Protocol protocol, const Machine& machine,
            const Bottlenecks& bottlenecks)
      : call_(call),
        machine_(machine),
        gpu_(machine.gpu.architecture),
        net_(machine.fabric.transport),
        bottlenecks_(bottlenecks),
        transfer_{pattern_for(algorithm, call), algorithm, protocol, gpu_.launch, call.size, pipeline_slices} {
    const double payload = protocol == Protocol::ll ? ll_payload : protocol == Protocol::ll128 ? ll128_payload : 1;
    scale_up_ = gpu_.link_efficiency * (protocol == Protocol::ll      ? gpu_.ll_efficiency
                                        : protocol == Protocol::ll128 ? gpu_.ll128_efficiency
                                                                      : 1);
    network_ = net_.payload_share() * payload * call.network_efficiency;
  }

  Transfer transfer() {
    switch (transfer_.algorithm) {
      case Algorithm::ring:
        ring();
        break;
      case Algorithm::tree:
        tree();
        break;
      case Algorithm::direct:
        direct();
        break;
      default:
        in_switch();
    }
    if (transfer_.protocol == Protocol::ll && bottlenecks_.domains > 1) limit_to(net_.ll_limit);
    return finished();
  }

 private:
  Seconds domain_hop() const {
    if (transfer_.protocol == Protocol::simple) return gpu_.hop_simple;
    return transfer_.protocol == Protocol::ll ? gpu_.hop_ll : gpu_.hop_ll128;
  }

  Seconds network_hop() const {
    if (bottlenecks_.domains == 1) return {};
    const double overload =
        bottlenecks_.busiest.of(LinkKind::uplink) / (bottlenecks_.nic_load / machine_.working_nic_speed()) - 1;
    const Seconds per_switch = net_.switch_latency + net_.queueing * std::clamp(overload, 0.0, 1.0);
    return net_.latency + net_.encapsulation + (bottlenecks_.switches - 1) * per_switch + domain_hop() +
           (transfer_.protocol == Protocol::simple ? net_.handshake : Seconds{});
  }

  void limit_to(Bandwidth rate) { transfer_.pace = std::max(transfer_.pace, 1 / rate); }
  double tree_depth() const { return std::log2(bottlenecks_.domains); }

  void ring() {
    const int passes = call_.collective == Collective::all_reduce ? 2 : 1;
    transfer_.latency += passes * ((bottlenecks_.ranks - bottlenecks_.domains) * domain_hop() +
                                   (bottlenecks_.domains - 1) * network_hop());
    transfer_.volume *= bus_factor(call_.collective, bottlenecks_.ranks);
    if (call_.collective != Collective::broadcast) transfer_.rounds = passes * (bottlenecks_.ranks - 1);
  }

  void tree() {
    transfer_.latency += 2 * ((bottlenecks_.per_domain - 1) * domain_hop() + tree_depth() * network_hop());
    // A GPU that sums several inputs moves less than one that only passes data on.
    const Bandwidth channel = bottlenecks_.domains == 1   ? gpu_.tree_channel_one_node
                              : bottlenecks_.domains == 2 ? gpu_.tree_channel_two_nodes
                                                          : gpu_.tree_channel;
    limit_to(tree_channels * channel / 2 * (scale_up_ / gpu_.link_efficiency));
    if (bottlenecks_.domains > 2) network_ *= net_.incast_efficiency;
  }

  void in_switch() {
    const bool reducing_domain = gpu_.nvls_efficiency > 0;
    transfer_.latency += reducing_domain ? gpu_.nvls_latency : 2 * (bottlenecks_.per_domain - 1) * domain_hop();
    scale_up_ = reducing_domain ? gpu_.nvls_efficiency : scale_up_ / 2;
    if (reducing_domain) limit_to(gpu_.nvls_bus / std::max(1.0, bus_factor(call_.collective, bottlenecks_.per_domain)));
    if (call_.collective != Collective::all_reduce) transfer_.volume /= 1 + 1.0 / bottlenecks_.ranks;
    if (transfer_.algorithm == Algorithm::in_network) {
      transfer_.latency += 2 * network_hop();
      network_ *= net_.in_network_efficiency;
      return;
    }
    transfer_.latency += 2 * tree_depth() * network_hop();
    if (bottlenecks_.domains > 2) network_ *= net_.incast_efficiency;
  }

  void direct() {
    const bool exchange = call_.collective == Collective::all_to_all;
    transfer_.rounds = 1;
    transfer_.latency += (exchange ? bottlenecks_.ranks - 1 : 1) * gpu_.peer + std::max(gpu_.hop_ll, network_hop());
    scale_up_ = gpu_.all_to_all_efficiency;
    if (bottlenecks_.domains > 2 || !exchange) network_ *= net_.incast_efficiency;
    if (exchange || bottlenecks_.domains == 1) return;
    const auto nics = static_cast<unsigned>(
        ceil_div(machine_.fabric.nics_per_node * bottlenecks_.per_domain, machine_.gpus_per_node));
    const unsigned channels = std::clamp(std::bit_floor(peer_channel_budget / bottlenecks_.ranks), 1U,
                                         std::clamp(nics, 2U, most_peer_channels));
    limit_to(channels * net_.peer_channel * std::max(1.0, machine_.fabric.nic_speed / (400 * units::gbps)));
  }

  // Short messages never fill the pipeline of slices. With the best slice size the loss goes as a square root.
  static double filled(Bytes ramp, Bytes moved) { return moved > Bytes{} ? 1 / (1 + std::sqrt(ramp / moved)) : 1; }

  Transfer finished() {
    const Bytes on_a_nic = transfer_.volume * bottlenecks_.nic_load;
    const double fill = transfer_.protocol == Protocol::simple ? filled(gpu_.ramp, transfer_.volume)
                                                               : filled(gpu_.ramp_ll, transfer_.volume);
    const double network = network_ * filled(net_.ramp, on_a_nic);
    transfer_.efficiency = {{scale_up_ * fill, 1, network, network}};
    transfer_.pace /= fill;
    transfer_.latency *= call_.latency_share;
    const auto time_over = [this](const ByLinkKind<SecondsPerByte>& links) {
      SecondsPerByte slowest = transfer_.pace;
      for (std::size_t kind = 0; kind < link_kinds; ++kind)
        slowest = std::max(slowest, links[kind] / transfer_.efficiency[kind]);
      return transfer_.latency + transfer_.volume * slowest;
    };
    transfer_.time_alone = time_over(bottlenecks_.busiest);
    transfer_.least_time = time_over(bottlenecks_.lightest);
    const ByLinkKind<SecondsPerByte>& links = bottlenecks_.lightest;
    transfer_.sending = {transfer_.volume * std::max(links.of(LinkKind::host), links.of(LinkKind::nic) / network),
                         transfer_.volume * bottlenecks_.even_uplink / network};
    return transfer_;
  }

  const Call& call_;
  const Machine& machine_;
  const CollectiveRates& gpu_;
  const Transport& net_;
  const Bottlenecks& bottlenecks_;
  Transfer transfer_;
  double scale_up_ = 1, network_ = 1;
};

}  // namespace

std::optional<Transfer> tune(const Call& call, const Machine& machine, const Bottlenecks& shape,
                             const BottlenecksOf& bottlenecks_of) {
  if (shape.ranks == 1) return Transfer{};
  Algorithm wanted = call.algorithm == Algorithm::nvls && shape.domains > 1 ? Algorithm::nvls_tree : call.algorithm;
  // NCCL ignores a forced algorithm for sends and receives.
  if (is_peer_to_peer(call.collective)) wanted = Algorithm::direct;
  std::optional<Transfer> best;
  for (const Algorithm algorithm : {Algorithm::ring, Algorithm::tree, Algorithm::nvls, Algorithm::nvls_tree,
                                    Algorithm::in_network, Algorithm::direct}) {
    if ((wanted != Algorithm::automatic && wanted != algorithm) || !allowed(algorithm, call, machine, shape)) continue;
    const Bottlenecks bottlenecks = bottlenecks_of(pattern_for(algorithm, call));
    for (const Protocol protocol : {Protocol::simple, Protocol::ll128, Protocol::ll}) {
      if (protocol != Protocol::simple && algorithm != Algorithm::ring && algorithm != Algorithm::tree) break;
      if (call.protocol && protocol != call.protocol && algorithm != Algorithm::direct) continue;
      if (protocol == Protocol::ll128 && machine.gpu.scale_up == ScaleUp::pcie) continue;
      const Transfer transfer = Candidate(call, algorithm, protocol, machine, bottlenecks).transfer();
      if (!best || transfer.time_alone < best->time_alone) best = transfer;
    }
  }
  return best;
}

}  // namespace flopcast::core
