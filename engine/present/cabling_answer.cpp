#include "engine/present/cabling_answer.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/present/report/report_answer.hpp"
#include "engine/study/check/cabling_findings.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

constexpr int cabling_faults_listed = 20;  // of each kind

std::string cabling_verdict(const CablingCheck& result, bool passed) {
  if (!result.compared) return "The cabling cannot be compared with the plan, since no host has a name of the plan's.";
  const std::string all = with_commas(result.planned_cables), speed = with_commas(result.link_speed / units::gbps);
  if (passed && result.right_cables == result.planned_cables)
    return fmt::format("The cabling passes. All {} cables are in the planned ports{}.", all,
                       result.unrated_links > 0 ? "" : ", at " + speed + " Gb/s");
  return fmt::format("The cabling {}. {} of {} cables are in the planned ports at {} Gb/s.",
                     passed ? "passes, with the planned topology" : "fails", with_commas(result.right_cables), all,
                     speed);
}

Table cabling_counts(const CablingCheck& result) {
  return {"",
          {{"", false}, {"Planned"}, {"Found"}},
          {{"Nodes", with_commas(result.planned_nodes), with_commas(result.found_nodes)},
           {"Switches", with_commas(result.planned_switches), with_commas(result.found_switches)},
           {"Cables", with_commas(result.planned_cables), with_commas(result.found_cables)}}};
}

void add_cabling_faults(const CablingCheck& result, Page& page) {
  for (auto first = result.faults.begin(); first != result.faults.end();) {
    const auto last = std::ranges::upper_bound(result.faults, first->kind, {}, &CablingFault::kind);
    const auto count = static_cast<int>(last - first);
    Table table{counted_faults(first->kind, count), {{"", false}}};
    if (count > cabling_faults_listed)
      table.title += fmt::format(": the first {}. --format json or csv has them all", cabling_faults_listed);
    for (int row = 0; row < std::min(count, cabling_faults_listed); ++row) table.rows.push_back({first[row].text});
    page.blocks.emplace_back(std::move(table));
    first = last;
  }
}

// Only the keys that locate its kind, as a scenario takes it.
Value scenario_fault(const Fault& fault) {
  Value entry = Value::object({{"kind", name_of(fault.kind)}});
  if (fault.kind == FaultKind::nic) {
    entry.set("node", fault.node);
    entry.set("nic", fault.nic);
  } else {
    entry.set("tier", fault.tier);
    entry.set("switch", fault.switch_index);
  }
  if (fault.kind == FaultKind::cable) entry.set("uplink", fault.uplink);
  if (fault.plane) entry.set("plane", *fault.plane);
  entry.set("speed", fault.speed);
  return entry;
}

void add_scenario_faults(const Value& entries, Page& page) {
  if (entries.items().empty()) return;
  constexpr const char* use =
      "To see what the absent, missing and slow links cost, simulate with these as cluster.faults";
  if (count_of(entries.items()) > cabling_faults_listed) {
    page.blocks.emplace_back(Paragraph{fmt::format("{}: cluster_faults in --format json.", use)});
    return;
  }
  Table table{use, {{"", false}}};
  for (const Value& entry : entries.items()) table.rows.push_back({entry.brief() + ","});
  page.blocks.emplace_back(std::move(table));
}

Value named_port_data(const NamedPort& port) {
  return Value::object({{"name", port.name},
                        {"port", port.port},
                        {"guid", port.guid ? Value(port.guid_text()) : Value()},
                        {"description", port.guid ? Value(port.description) : Value()}});
}

Value cabling_fault_data(const CablingFault& fault) {
  const auto cable_data = [](const NamedCable& cable) {
    return Value::object({{"from", named_port_data(cable[0])}, {"to", named_port_data(cable[1])}});
  };
  return Value::object({{"kind", name_of(fault.kind)},
                        {"severity", name_of(severity_of(fault.kind))},
                        {"message", fault.text},
                        {"device", fault.device ? named_port_data(*fault.device) : Value()},
                        {"rate", fault.rate ? Value(fault.rate->name()) : Value()},
                        {"gbps", fault.rate ? Value(fault.rate->speed() / units::gbps) : Value()},
                        {"planned", Value::list_of(fault.planned, cable_data)},
                        {"found", Value::list_of(fault.found, cable_data)}});
}

}  // namespace

Answer cabling_answer(const Resolved& resolved, const CablingCheck& result) {
  Answer answer = blank_answer(resolved);
  record_findings(result.findings, answer);
  Value entries = Value::list_of(result.as_simulated, scenario_fault);
  Page page{"Overview", {Paragraph{cabling_verdict(result, answer.workable), true}, cabling_counts(result)}};
  if (!result.findings.empty()) page.blocks.emplace_back(result.findings);
  add_cabling_faults(result, page);
  add_scenario_faults(entries, page);
  answer.pages.push_back(std::move(page));

  const auto counts = [](int planned, int found) { return Value::object({{"planned", planned}, {"found", found}}); };
  answer.data.set("passed", answer.workable);
  answer.data.set("cabling", Value::object({{"compared", result.compared},
                                            {"link_gbps", result.link_speed / units::gbps},
                                            {"nodes", counts(result.planned_nodes, result.found_nodes)},
                                            {"switches", counts(result.planned_switches, result.found_switches)},
                                            {"cables", counts(result.planned_cables, result.found_cables)},
                                            {"cables_as_planned", result.right_cables},
                                            {"unnamed_hcas", result.unnamed_adapters}}));
  answer.data.set(answer.rows_key = "faults", Value::list_of(result.faults, cabling_fault_data));
  answer.data.set("cluster_faults", std::move(entries));
  return answer;
}

}  // namespace flopcast::core
