#include "engine/study/check/cabling_findings.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

struct CablingWords {
  CablingFaultKind kind;
  const char *one, *many, *remedy;
};

constexpr std::array<CablingWords, names_of(CablingFaultKind{}).size()> cabling_words = {{
    {CablingFaultKind::absent_switch, "absent switch", "absent switches", "Check the power, and the uplinks."},
    {CablingFaultKind::absent_node, "absent node", "absent nodes", "Check that each is up, and run ibstat on it."},
    {CablingFaultKind::missing_cable, "missing cable", "missing cables",
     "A link that is down looks the same: reseat both ends, and see the port's state with iblinkinfo."},
    {CablingFaultKind::crossed_cable, "crossed cable or pair", "crossed cables or pairs",
     "The topology differs from the plan's, so traffic leaves its rail or loads some uplinks more. Move each as "
     "listed."},
    {CablingFaultKind::slow_link, "link at a lower speed", "links at a lower speed",
     "Check the cable's rating, and the enabled speeds with mlxlink. A ring runs at its slowest link's pace."},
    {CablingFaultKind::narrow_link, "link at a lower width", "links at a lower width",
     "Lanes are down, or the port is split: clean and reseat the cable, and see mlxlink. A ring runs at its slowest "
     "link's pace."},
    {CablingFaultKind::unplanned_cable, "unplanned cable", "unplanned cables",
     "Routing may take the fabric for another topology. Remove each."},
    {CablingFaultKind::unplanned_device, "unplanned device", "unplanned devices",
     "Management and storage hosts are usual. If one is a node of the plan, correct its host name or "
     "cluster.host_names."},
    {CablingFaultKind::wrong_port, "cable or pair in other ports", "cables or pairs in other ports",
     "Each joins the planned devices, so only the labels and records are wrong."},
}};

const CablingWords& words_for(CablingFaultKind kind) {
  return *std::ranges::find(cabling_words, kind, &CablingWords::kind);
}

// A few faults of a small fabric may also be a quarter of it.
bool is_another_design(const CablingCheck& check) {
  constexpr int many_faults = 20;
  int astray = check.planned_cables - check.found_cables;
  for (const CablingFault& fault : check.faults) {
    if (fault.kind == CablingFaultKind::crossed_cable) astray += count_of(fault.found);
  }
  return count_of(check.faults) > many_faults && 4 * astray > check.planned_cables;
}

}  // namespace

Severity severity_of(CablingFaultKind kind) {
  const bool harmless = kind == CablingFaultKind::wrong_port || kind == CablingFaultKind::unplanned_device;
  return harmless ? Severity::warning : Severity::error;
}

std::string counted_faults(CablingFaultKind kind, int count) {
  return fmt::format("{} {}", with_commas(count), count == 1 ? words_for(kind).one : words_for(kind).many);
}

Findings cabling_findings(const CablingCheck& check) {
  Findings findings;
  if (!check.compared) {
    findings.push_back(
        {Severity::error, "hosts_unmatched",
         check.found_host.empty()
             ? "No HCA's description names its host, so only speeds and widths were checked. Run rdma-ndd on the "
               "hosts, and set cluster.host_names to the pattern of their names."
             : fmt::format("No host has a name of the plan's, so only speeds and widths were checked. The plan has "
                           "\"{}\" and the fabric \"{}\". Set cluster.host_names to the hosts' pattern.",
                           check.planned_host, check.found_host)});
  }
  if (check.compared && is_another_design(check)) {
    findings.push_back({Severity::error, "other_design",
                        "Over a quarter of the planned cables do not join the planned devices, so the fabric may be of "
                        "another design, or only partly built. Check the scenario's GPUs, spare nodes and "
                        "cluster.fabric, and that cluster.host_names numbers the hosts in order."});
  }
  for (const CablingWords& words : cabling_words) {
    const auto count = static_cast<int>(std::ranges::count(check.faults, words.kind, &CablingFault::kind));
    if (count == 0) continue;
    findings.push_back({severity_of(words.kind), std::string(name_of(words.kind)),
                        fmt::format("{}. {}", counted_faults(words.kind, count), words.remedy)});
  }
  if (check.unrated_links > 0) {
    findings.push_back({Severity::warning, "rates_unknown",
                        fmt::format("The speed of {} of the links was not checked, since the file gives none that is "
                                    "known. Use a newer ibnetdiscover.",
                                    with_commas(check.unrated_links))});
  }
  if (check.unnamed_adapters > 0) {
    findings.push_back({Severity::warning, "hosts_unnamed",
                        fmt::format("{} of the HCAs name no host, and are taken for the NICs that the plan has there, "
                                    "so a swap among them cannot be seen. Set the host names, and run rdma-ndd.",
                                    with_commas(check.unnamed_adapters))});
  }
  if (check.planes > 1) {
    findings.push_back({Severity::note, "one_plane",
                        fmt::format("This is one of {} planes, so check each of the others too. Here its switches' "
                                    "names lack the plane, and cluster_faults takes it for plane 0.",
                                    check.planes)});
  }
  return findings;
}

}  // namespace flopcast::core
