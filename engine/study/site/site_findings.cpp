#include "engine/study/site/site_findings.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "engine/study/remedies.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

ScenarioEdit larger_feed(Watts load) {
  const double kw = std::ceil(load / units::kilowatt);
  return remedy_setting(fmt::format("Raise the site's power to {} kW", with_commas(kw)), "cluster.facility.site_kw",
                        kw);
}

ScenarioEdit denser_racks(const Facility& facility, Watts load) {
  const double kw = std::ceil(load / units::kilowatt);
  ScenarioEdit edit =
      remedy_setting(fmt::format("Allow {} kW a rack", with_commas(kw)), "cluster.facility.rack_kw", kw);
  // Left out, each of these follows the racks.
  if (facility.circuits_per_feed) edit.settings.emplace_back("cluster.facility.circuits_per_feed", "null");
  if (load > facility.cooling->rack_limit) {
    edit.label += ", with cooling to match";
    edit.settings.emplace_back("cluster.facility.cooling", "auto");
  }
  return edit;
}

void check_capacity(const SiteInput& input, const SiteResult& site, Findings& findings) {
  const Bytes capacity = input.site.storage.capacity, checkpoint = input.storage_need.checkpoint;
  if (site.storage_needed <= capacity) return;
  const int kept = input.storage_need.checkpoints_kept;
  const double terabytes = std::ceil(site.storage_needed / units::terabyte);
  findings.push_back(
      {capacity < checkpoint ? Severity::error : Severity::warning,
       "storage_too_small",
       fmt::format("Storage holds {}, but the data set takes {} and {} checkpoints {}. Raise "
                   "cluster.storage.capacity_tb to {}, or keep fewer checkpoints.",
                   storage_size_text(capacity), storage_size_text(site.storage_needed - kept * checkpoint), kept,
                   storage_size_text(kept * checkpoint), with_commas(terabytes)),
       {remedy_setting(fmt::format("Raise storage to {} TB", with_commas(terabytes)), "cluster.storage.capacity_tb",
                       terabytes)}});
}

void check_rack_split(const Machine& machine, const PoolRacks& racks, const Facility& facility, Findings& findings) {
  const Server& server = machine.gpu.server;
  if (racks.nodes_per_rack < std::min(server.max_per_rack, machine.nodes()) &&
      server.max_per_rack * racks.node_peak_power > facility.rack_limit) {
    findings.push_back(
        {Severity::warning,
         "rack_split",
         fmt::format("{} is sold in racks of {} nodes and {}, but a rack here takes {}. Raise "
                     "cluster.facility.{}, or lower cluster.scale_up_domain to what one holds.",
                     machine.gpu.name, server.max_per_rack, readable(server.max_per_rack * racks.node_peak_power),
                     racks.nodes_per_rack, facility.rack_limit_key()),
         {denser_racks(facility, server.max_per_rack * racks.node_peak_power)}});
  }
}

// False if the cooling is too weak.
bool check_cooling(const Machine& machine, const PoolRacks& racks, const Facility& facility, Findings& findings) {
  const Cooling& cooling = *facility.cooling;
  const Server& server = machine.gpu.server;
  if (server.needs_liquid && !cooling.liquid) {
    findings.push_back({Severity::error,
                        "cooling_too_weak",
                        fmt::format("{} cooling cannot carry {} nodes, which need liquid for their {}. Set "
                                    "cluster.facility.cooling to \"direct-liquid\".",
                                    cooling.name, machine.gpu.name, readable(racks.node_peak_power)),
                        {remedy_setting("Use liquid cooling", "cluster.facility.cooling", "direct-liquid")}});
  } else if (racks.node_peak_power > facility.rack_limit) {
    findings.push_back(
        {Severity::error,
         "cooling_too_weak",
         fmt::format("One node is rated at {}, but a rack may take only {}. Raise "
                     "cluster.facility.{}, with cooling to match, or cap the GPUs' power.",
                     readable(racks.node_peak_power), readable(facility.rack_limit), facility.rack_limit_key()),
         {denser_racks(facility, racks.node_peak_power)}});
  } else if (racks.rack_peak_power > cooling.rack_limit) {
    const double kw = cooling.rack_limit / units::kilowatt;
    std::vector<ScenarioEdit> remedies{remedy_setting("Use cooling to match", "cluster.facility.cooling", "auto")};
    if (racks.node_peak_power <= cooling.rack_limit)
      remedies.push_back(remedy_setting(fmt::format("Pack racks to {:g} kW", kw), "cluster.facility.rack_kw", kw));
    findings.push_back({Severity::warning, "cooling_too_weak",
                        fmt::format("Racks are packed to {}, but {} cooling takes about {} from one. Lower "
                                    "cluster.facility.rack_kw, or choose stronger cooling.",
                                    readable(racks.rack_peak_power), cooling.name, readable(cooling.rack_limit)),
                        std::move(remedies)});
  } else {
    check_rack_split(machine, racks, facility, findings);
    return true;
  }
  return false;
}

std::string from_month(const SitePeriod& period) {
  return period.first_month == 0 ? "At the start" : fmt::format("From month {}", period.first_month);
}

std::optional<Finding> check_feed_by_month(const Facility& facility, const std::vector<SitePeriod>& periods) {
  for (const SitePeriod& period : periods) {
    if (!facility.site_limit || period.peak_power <= *facility.site_limit) continue;
    return Finding{Severity::error,
                   "site_power",
                   fmt::format("{} the pools are rated at {}, which is {} over the site's {}. Raise "
                               "cluster.facility.site_kw, add fewer GPUs, or sell a pool by then with its end_month.",
                               from_month(period), readable(period.peak_power),
                               readable(period.peak_power - *facility.site_limit), readable(*facility.site_limit)),
                   {larger_feed(std::ranges::max(periods, {}, &SitePeriod::peak_power).peak_power)}};
  }
  return std::nullopt;
}

void check_floor(const Facility& facility, const std::vector<SitePeriod>& periods, Findings& findings) {
  for (const SitePeriod& period : periods) {
    if (!facility.site_racks || period.racks <= *facility.site_racks) continue;
    const int most = std::ranges::max(periods, {}, &SitePeriod::racks).racks;
    return findings.push_back(
        {Severity::error,
         "site_racks",
         fmt::format("{} the equipment fills {} racks, and the site has {}. Raise "
                     "cluster.facility.site_racks or rack_kw, or hold fewer GPUs at once.",
                     from_month(period), with_commas(period.racks), with_commas(*facility.site_racks)),
         {remedy_setting(fmt::format("Make room for {} racks", with_commas(most)), "cluster.facility.site_racks",
                         most)}});
  }
}

std::optional<Finding> check_feed(const Machine& machine, const Facility& facility, Watts peak_power) {
  const std::optional<Watts> limit = facility.site_limit;
  if (!limit || peak_power <= *limit) return std::nullopt;
  const Watts excess = peak_power - *limit, cap = machine.power_cap - excess / machine.gpus;
  const double nodes = std::floor(machine.nodes() * (*limit / peak_power));
  std::string remedy = "Raise cluster.facility.site_kw";
  if (nodes >= 1) remedy += fmt::format(", or cut to about {} GPUs", with_commas(nodes * machine.gpus_per_node));
  std::vector<ScenarioEdit> remedies{larger_feed(peak_power)};
  if (cap >= machine.gpu.tdp / 2) {
    const double watts = std::floor(cap / units::watt);
    remedy += fmt::format(", or cap each GPU at {:g} W with cluster.power_cap_w", watts);
    remedies.push_back(remedy_setting(fmt::format("Cap each GPU at {:g} W", watts), "cluster.power_cap_w", watts));
  }
  return Finding{Severity::error, "site_power",
                 fmt::format("The cluster is rated at {}, which is {} over the site's {}. {}.", readable(peak_power),
                             readable(excess), readable(*limit), remedy),
                 std::move(remedies)};
}

}  // namespace

void assess_site(const SiteInput& input, SiteResult& site) {
  const Facility& facility = input.site.facility;
  check_capacity(input, site, site.findings);
  for (std::size_t i = 0; i < input.pools.size(); ++i)
    site.cooling_suffices &= check_cooling(input.pools[i].machine, site.pools[i], facility, site.findings);
  check_floor(facility, site.periods, site.findings);
  site.over_feed = input.pools.size() > 1 ? check_feed_by_month(facility, site.periods)
                                          : check_feed(input.pools.front().machine, facility, site.peak_power);
}

}  // namespace flopcast::core
