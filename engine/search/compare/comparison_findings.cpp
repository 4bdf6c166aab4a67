#include "engine/search/compare/comparison_findings.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

bool differs(const Comparison& comparison, std::string_view section) {
  return std::ranges::any_of(comparison.differences,
                             [&](const Difference& row) { return row.key.starts_with(section); });
}

template <class Test>
bool any_scenario(const Comparison& comparison, Test test) {
  return std::ranges::any_of(comparison.designs, [&](const Compared& each) { return test(each.design->scenario); });
}

void note_unranked(const Comparison& comparison, Findings& findings) {
  const Severity severity = comparison.cheapest ? Severity::warning : Severity::error;
  for (const Compared& each : comparison.designs) {
    const std::string& label = each.label;
    const SharedDesign& design = each.design;
    if (!design->problem().empty()) {
      findings.push_back({severity, "design_cannot_work",
                          fmt::format("{} cannot work, and is not ranked. {}", label, design->problem())});
    } else if (comparison.metric == CostMetric::served_token && !design->meets_targets()) {
      findings.push_back({severity, "design_misses_targets",
                          fmt::format("{} does not serve the load within the targets, and is not ranked.", label)});
    } else if (comparison.metric == CostMetric::jobs && !design->keeps_up()) {
      findings.push_back({severity, "design_falls_behind",
                          fmt::format("{} leaves {} of the work undone, and is not ranked. Set "
                                      "demand.burst_after_hours to rent GPUs for the rest.",
                                      label, percent(design->report.fleet.shortfall, 0))});
    }
  }
}

// One that every design has is given once. The others say whose they are.
void keep_warnings(const Comparison& comparison, Findings& findings) {
  std::vector<std::pair<Finding, std::vector<std::string>>> owners;
  for (const Compared& each : comparison.designs) {
    for (const Finding& finding : each.design->report.warnings()) {
      auto known = std::ranges::find(owners, finding.message, [](const auto& entry) { return entry.first.message; });
      if (known == owners.end()) known = owners.insert(known, {finding, {}});
      known->second.push_back(each.label);
    }
  }
  for (auto& [finding, labels] : owners) {
    if (labels.size() < comparison.designs.size()) finding.message.insert(0, joined(labels) + ": ");
    findings.push_back(std::move(finding));
  }
}

bool work_differs(const Comparison& comparison) {
  if (comparison.metric == CostMetric::token) return differs(comparison, "model");
  if (differs(comparison, "demand") || differs(comparison, "finance.years")) return true;
  constexpr auto requests = names("model", "serving.input", "serving.output", "serving.trace", "serving.requests",
                                  "serving.concurrency", "serving.arrival", "serving.max_", "serving.percentile");
  return comparison.metric == CostMetric::served_token &&
         std::ranges::any_of(requests, [&](std::string_view key) { return differs(comparison, key); });
}

void note_work(const Comparison& comparison, Findings& findings) {
  if (comparison.resized) {
    findings.push_back({Severity::note, "sized_to_the_service",
                        "Each design has the nodes that its service needs, in place of cluster.gpus. To compare given "
                        "sizes, give each design its own, or give serving.replicas."});
  }
  if (comparison.metric == CostMetric::reference_job) {
    findings.push_back({Severity::warning, "no_workload",
                        "The designs share no kind of work, so they are ranked on a reference job that fills one node, "
                        "which ignores the fabric and storage. Give them all a model to train, a service or jobs."});
  } else if (work_differs(comparison)) {
    findings.push_back({Severity::warning, "different_work",
                        "The designs do different work, so their costs are not like for like. Give them the same "
                        "model, demand and horizon to rank the hardware."});
  }
}

void note_left_out(const Comparison& comparison, Findings& findings) {
  const auto note = [&findings](std::string message) {
    findings.push_back({Severity::warning, "effect_left_out", std::move(message)});
  };
  const bool fabric = differs(comparison, "cluster.fabric"), storage = differs(comparison, "cluster.storage");
  const bool stated = comparison.metric == CostMetric::jobs && any_scenario(comparison, [](const Scenario& scenario) {
                        return scenario.demand.has_stated_durations();
                      });
  if (stated && storage)
    note(
        "Jobs given by their duration take as long on any storage, so only its price counts here. Give a model to see "
        "what it does to speed.");
  if (stated && fabric) {
    findings.push_back({Severity::note, "network_profile_assumed",
                        "Jobs given by their duration use the network as demand.network says, which by default is an "
                        "assumption. Give it their own shares, or give them a model."});
  }
  if ((fabric || storage) && !differs(comparison, "finance.quote") &&
      any_scenario(comparison, [](const Scenario& scenario) { return scenario.finance.quote != nullptr; }))
    note(
        "The designs share one quote, so any network or storage that it covers costs the same in each. Give each "
        "design its own.");
  if (differs(comparison, "cluster.facility.cooling") && any_scenario(comparison, [](const Scenario& scenario) {
        return scenario.finance.hosting != Hosting::own_facility;
      }))
    note(
        "In colocation the cooling plant is the provider's, so only the PUE counts here. Give each design its own "
        "finance.colocation_usd_per_kw_month, or set finance.hosting to own-facility.");
}

}  // namespace

Findings comparison_findings(const Comparison& comparison) {
  Findings findings;
  note_unranked(comparison, findings);
  note_work(comparison, findings);
  note_left_out(comparison, findings);
  keep_warnings(comparison, findings);
  return findings;
}

}  // namespace flopcast::core
