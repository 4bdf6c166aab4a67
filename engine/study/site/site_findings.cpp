#include "engine/study/site/site_findings.hpp"

#include <fmt/core.h>
#include <cmath>

#include "models/base/format.hpp"
#include "models/scenario/scenario.hpp"
#include "models/site/checkpoint.hpp"

namespace flopcast::core {
namespace {

void check_capacity(const Scenario& scenario, const SiteResult& site, Findings& findings) {
  const Bytes capacity = scenario.cluster.storage.capacity, checkpoint = checkpoint_size(scenario);
  if (site.storage_needed <= capacity) return;
  const int kept = scenario.reliability.checkpoints_kept;
  findings.push_back(
      {capacity < checkpoint ? Severity::error : Severity::warning, "storage_too_small",
       fmt::format("Storage holds {}, but the data set takes {} and {} checkpoints {}. Raise "
                   "cluster.storage.capacity_tb to {}, or keep fewer checkpoints.",
                   storage_size_text(capacity), storage_size_text(site.storage_needed - kept * checkpoint), kept,
                   storage_size_text(kept * checkpoint),
                   with_commas(std::ceil(site.storage_needed / units::terabyte)))});
}

void check_cooling(const Cluster& cluster, const SiteResult& site, Findings& findings) {
  const Facility& facility = cluster.facility;
  const Cooling& cooling = *facility.cooling;
  const Server& server = cluster.gpu.server;
  if (server.needs_liquid && !cooling.liquid) {
    findings.push_back({Severity::error, "cooling_too_weak",
                        fmt::format("{} cooling cannot carry {} nodes, which need liquid for their {}. Set "
                                    "cluster.facility.cooling to \"direct-liquid\".",
                                    cooling.name, cluster.gpu.name, readable(site.node_peak_power))});
  } else if (site.node_peak_power > facility.rack_limit) {
    findings.push_back({Severity::error, "cooling_too_weak",
                        fmt::format("One node is rated at {}, but a rack may take only {}. Raise "
                                    "cluster.facility.rack_kw, with cooling to match, or cap the GPUs' power.",
                                    readable(site.node_peak_power), readable(facility.rack_limit))});
  } else if (site.rack_peak_power > cooling.rack_limit) {
    findings.push_back({Severity::warning, "cooling_too_weak",
                        fmt::format("Racks are packed to {}, but {} cooling takes about {} from one. Lower "
                                    "cluster.facility.rack_kw, or choose stronger cooling.",
                                    readable(site.rack_peak_power), cooling.name, readable(cooling.rack_limit))});
  } else if (site.nodes_per_rack < std::min(server.max_per_rack, cluster.nodes()) &&
             server.max_per_rack * site.node_peak_power > facility.rack_limit) {
    findings.push_back({Severity::warning, "rack_split",
                        fmt::format("{} is sold in racks of {} nodes and {}, but a rack here takes {}. Raise "
                                    "cluster.facility.rack_kw, or lower cluster.scale_up_domain to what one holds.",
                                    cluster.gpu.name, server.max_per_rack,
                                    readable(server.max_per_rack * site.node_peak_power), site.nodes_per_rack)});
  }
}

void check_feed(const Cluster& cluster, const SiteResult& site, Findings& findings) {
  const std::optional<Watts> limit = cluster.facility.site_limit;
  if (!limit || site.peak_power <= *limit) return;
  const Watts excess = site.peak_power - *limit, cap = cluster.power_cap - excess / cluster.gpus;
  const double nodes = std::floor(cluster.nodes() * (*limit / site.peak_power));
  std::string remedy = "Raise cluster.facility.site_kw";
  if (nodes >= 1) remedy += fmt::format(", or cut to about {} GPUs", with_commas(nodes * cluster.gpus_per_node));
  if (cap >= cluster.gpu.tdp / 2) remedy += fmt::format(", or cap each GPU at {:g} W", std::floor(cap / units::watt));
  findings.push_back({Severity::error, "site_power",
                      fmt::format("The cluster is rated at {}, which is {} over the site's {}. {}.",
                                  readable(site.peak_power), readable(excess), readable(*limit), remedy)});
}

}  // namespace

Findings site_findings(const Scenario& scenario, const SiteResult& site) {
  Findings findings;
  check_capacity(scenario, site, findings);
  check_cooling(scenario.cluster, site, findings);
  check_feed(scenario.cluster, site, findings);
  return findings;
}

}  // namespace flopcast::core
