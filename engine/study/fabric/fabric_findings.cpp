#include "engine/study/fabric/fabric_findings.hpp"

#include <fmt/core.h>

#include "engine/sim/network/communicator_routes.hpp"
#include "engine/study/remedies.hpp"
#include "models/base/format.hpp"
#include "models/fabric/cable_list.hpp"

namespace flopcast::core {
namespace {

// Whole cables seldom make a ratio exactly.
constexpr double ratio_tolerance = 1.25;

ScenarioEdit removal_of_ratio(const FabricSpec& spec, int tier) {
  std::vector<std::string> ratios;
  ratios.reserve(spec.oversubscription.size());
  for (int i = 0; i < count_of(spec.oversubscription); ++i)
    ratios.push_back(i == tier ? "1" : fmt::format("{}", spec.oversubscription_at(i)));
  return remedy_setting("Remove the unused ratio", "cluster.fabric.oversubscription", "[" + joined(ratios, ",") + "]");
}

// Each generation of NICs is half as fast as the next.
std::vector<ScenarioEdit> slower_nics(const Machine& machine) {
  constexpr Bandwidth slowest = 100 * units::gbps;
  Bandwidth speed = machine.fabric.nic_speed;
  while (speed >= slowest && machine.outruns_host(speed)) speed = speed / 2;
  const double gbps = speed / units::gbps;
  return remedy_if(speed >= slowest,
                   remedy_setting(fmt::format("Use {:g}G NICs", gbps), "cluster.fabric.nic_gbps", gbps));
}

void check_ratio(const FabricSpec& spec, const std::vector<int>& cables, int tier, Findings& findings) {
  const double asked = spec.oversubscription_at(tier);
  if (asked == 1) return;
  const bool dragonfly = spec.topology == Shape::dragonfly;
  if (dragonfly ? tier > 0 || cables.size() < 3 : tier + 1 >= count_of(cables)) {
    findings.push_back({Severity::warning,
                        "oversubscription_unused",
                        fmt::format("The {:g}:1 of tier {} does nothing: a fabric of this size has no such uplinks. "
                                    "Add GPUs, or use fewer switch_ports or pod_gpus.",
                                    asked, tier),
                        {removal_of_ratio(spec, tier)}});
    return;
  }
  const double built = 1.0 * cables[tier] / cables[tier + 1];
  if (dragonfly || (built < asked * ratio_tolerance && asked < built * ratio_tolerance)) return;
  findings.push_back({Severity::note, "oversubscription_rounded",
                      fmt::format("Tier {} is built at {:.3g}:1, the nearest to {:g}:1 that whole cables allow.", tier,
                                  built, asked)});
}

void check_reach(const std::vector<CableOrder>& orders, Findings& findings) {
  for (const CableOrder& order : orders) {
    const int beyond = order.longer_than(reach_of(order.medium));
    if (beyond == 0) continue;
    return findings.push_back(
        {Severity::warning, "cable_too_long",
         fmt::format("{} of the {} cables are beyond the reach of {}. Shorten cluster.facility.racks_per_row or "
                     "row_pitch_metres, or raise rack_kw to make the floor smaller.",
                     with_commas(beyond), order.role, name_of(order.medium))});
  }
}

void check_planes(const Machine& machine, Findings& findings) {
  const FabricSpec& spec = machine.fabric;
  if (machine.working_nic_speed() == spec.nic_speed) return;
  findings.push_back({Severity::note,
                      "plane_lost",
                      fmt::format("Faults of whole planes leave each {:g}G NIC {:.3g}G. Jobs go on at that speed.",
                                  spec.nic_speed / units::gbps, machine.working_nic_speed() / units::gbps),
                      {repair_of_faults()}});
}

}  // namespace

Findings design_findings(const Machine& machine, const FabricSummary& fabric) {
  const FabricSpec& spec = machine.fabric;
  const Server& server = machine.gpu.server;
  Findings findings;
  if (machine.scale_up_domain > std::max(server.scale_up_domain, machine.gpus_per_node) &&
      machine.gpus > server.scale_up_domain) {
    findings.push_back({Severity::warning, "domain_not_priced",
                        fmt::format("The {} joins {} GPUs, and the switches and cables that would join {} are not "
                                    "priced. Add them to cluster.gpu.server.host_price_usd.",
                                    server.name, server.scale_up_domain, machine.scale_up_domain)});
  }
  if (fabric.bill.empty()) return findings;
  check_reach(fabric.cables, findings);
  check_planes(machine, findings);
  for (int tier = 0; tier < count_of(spec.oversubscription); ++tier)
    check_ratio(spec, fabric.cables_per_tier, tier, findings);
  if (machine.outruns_host(spec.nic_speed)) {
    findings.push_back(
        {Severity::warning, "nics_outrun_host",
         fmt::format("The NICs give each GPU {}, and its PCIe link carries about {}. The results take "
                     "the host to keep up, so they are too good: use slower or fewer NICs.",
                     readable(spec.nics_per_node * spec.nic_speed / machine.gpus_per_node), readable(*server.gpu_link)),
         slower_nics(machine)});
  }
  return findings;
}

Findings fabric_caveats(const Machine& machine, const FabricSummary& fabric) {
  const FabricSpec& spec = machine.fabric;
  const std::vector<int>& tiers = fabric.switches_per_tier;
  if (tiers.empty()) return {};
  if (machine.gpus <= machine.scale_up_domain) {
    return {{Severity::note, "fabric_unused",
             fmt::format("All {} GPUs share one scale-up domain, so the fabric's {} of NICs, switches and cables "
                         "carry none of their collectives. They are priced for the racks that may follow.",
                         with_commas(machine.gpus), readable(fabric.cost))}};
  }
  Findings findings;
  if (tiers.size() > 1 && tiers.back() == 1) {
    findings.push_back({Severity::note, "single_top_switch",
                        fmt::format("One {} joins the whole fabric, so its failure would part the cluster. Keep a "
                                    "spare switch, or lower cluster.fabric.oversubscription.",
                                    tier_name(spec.topology, count_of(tiers) - 1))});
  }
  const bool hashed = spec.routing == Routing::ecmp && fabric.cables_per_tier.size() > 1;
  if (hashed && spec.queue_pairs > 1 && spec.transport.rdma != RdmaOver::other) {
    findings.push_back(
        {Severity::note,
         "queue_pairs_assumed",
         fmt::format("ECMP is taken to spread each connection over {0} queue pairs, and NCCL's default is 1. Run "
                     "with NCCL_IB_QPS_PER_CONNECTION={0} on switches that hash the queue pair, or set "
                     "cluster.fabric.queue_pairs to 1.",
                     spec.queue_pairs),
         {remedy_setting("Use one queue pair", "cluster.fabric.queue_pairs", 1)}});
  }
  return findings;
}

Findings fault_findings(const Machine& machine, Context& context) {
  if (machine.faults.empty()) return {};
  const int cut_off = nodes_cut_off(cable_list(machine, *topology_of(topology_spec(machine), context)));
  if (cut_off == 0) return {};
  return {{Severity::error,
           "partitioned",
           fmt::format("The faults partition the fabric: {} of {} nodes are cut off from the rest. Repair a cable or "
                       "switch that joins them.",
                       cut_off, machine.nodes()),
           {repair_of_faults()}}};
}

}  // namespace flopcast::core
