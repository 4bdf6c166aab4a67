#include "engine/present/report/fabric_page.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/present/collective_answer.hpp"
#include "engine/present/fabric_view.hpp"
#include "engine/present/report/racks_page.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/present/report/report_sections.hpp"
#include "engine/study/fabric/fabric_study.hpp"
#include "engine/study/report.hpp"
#include "models/base/format.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

Bill only(Bill bill, std::initializer_list<BillCategory> categories) {
  std::erase_if(bill, [&](const BillLine& line) { return std::ranges::count(categories, line.category) == 0; });
  return bill;
}
Bill compute_part(const Bill& bill) {
  return only(bill, {BillCategory::nic, BillCategory::network_switch, BillCategory::optics});
}
Usd cost_of(const Bill& bill, BillCategory category) { return total(only(bill, {category}), &BillLine::unit_price); }

std::string bit_rate_text(Bandwidth rate) {
  const double gbps = rate / units::gbps;
  return gbps < 1000 ? rounded(gbps) + " Gb/s" : rounded(gbps / 1000) + " Tb/s";
}

Value fabric_data(const Scenario& scenario, const FabricSummary& fabric) {
  const FabricSpec& spec = scenario.cluster.fabric;
  return Value::object({{"transport", spec.transport.id},
                        {"topology", name_of(spec.topology)},
                        {"routing", name_of(*spec.routing)},
                        {"planes", spec.planes},
                        {"switch_ports", spec.switch_ports},
                        {"switches_per_tier", Value::list_of(fabric.switches_per_tier)},
                        {"cables_per_tier", Value::list_of(fabric.cables_per_tier)},
                        {"bisection_gbps", fabric.bisection / units::gbps},
                        {"cost_usd", fabric.cost / units::usd},
                        {"power_kw", total(compute_part(fabric.bill), &BillLine::unit_power) / units::kilowatt},
                        {"storage_network_usd", cost_of(fabric.bill, BillCategory::storage_network) / units::usd},
                        {"management_network_usd", cost_of(fabric.bill, BillCategory::management) / units::usd},
                        {"parts", Value::list_of(fabric.bill, [](const BillLine& line) {
                           return Value::object({{"category", name_of(line.category)},
                                                 {"item", line.item},
                                                 {"quantity", line.quantity},
                                                 {"unit_price_usd", line.unit_price / units::usd},
                                                 {"cost_usd", line.cost() / units::usd},
                                                 {"watts", line.quantity * line.unit_power / units::watt},
                                                 {"price_kind", name_of(line.price_source.kind)}});
                         })}});
}

std::string description(const FabricSpec& spec, const FabricSummary& fabric) {
  std::string shape = fabric.cables_per_tier.size() == 1 ? "one switch"
                      : spec.topology == Shape::dragonfly
                          ? "a dragonfly"
                          : fmt::format("a {}-tier fat tree", fabric.switches_per_tier.size());
  if (fabric.cables_per_tier.size() > 1) {
    std::vector<std::string> ratios;
    for (int tier = 0; tier + 1 < count_of(fabric.cables_per_tier); ++tier)
      ratios.push_back(fmt::format("{:g}:1", spec.oversubscription_at(tier)));
    shape += fmt::format(" of {}-port switches, {}, {}, with {}", spec.switch_ports,
                         spec.rail_optimized ? "rail-optimized" : "top of rack", joined(ratios, " then "),
                         spec.routing == Routing::ecmp ? fmt::format("ECMP over {} queue pair{}", spec.queue_pairs,
                                                                     spec.queue_pairs == 1 ? "" : "s")
                                                       : "adaptive routing");
  }
  if (spec.planes > 1)
    shape = fmt::format("{} planes of {:g}G, each {}", spec.planes, spec.link_speed() / units::gbps, shape);
  return fmt::format("{} x {:g}G {} a node, on {}.", spec.nics_per_node, spec.nic_speed / units::gbps,
                     spec.transport.name, shape);
}

Table parts_table(std::string title, const Bill& bill) {
  Table table{std::move(title), {{"Part", false}, {"Count"}, {"Each"}, {"Total"}, {"Power"}, {"Price is", false}}};
  for (const BillLine& line : bill) {
    table.rows.push_back({line.item, with_commas(line.quantity), readable(line.unit_price), readable(line.cost()),
                          line.unit_power > Watts{} ? readable(line.quantity * line.unit_power) : "-",
                          std::string(name_of(line.price_source.kind))});
  }
  return table;
}

void add_charts(const FabricDetail& detail, Page& page) {
  Chart network = fabric_view(*detail.map, {}).chart;
  network.title = "Link load in " + detail.traffic;
  network.fabric = detail.map;
  if (!network.edges.empty()) page.blocks.emplace_back(std::move(network));
  if (detail.ring.ranks == 1 || detail.ring.rows.empty()) return;
  Chart rates = bus_bandwidth_chart(fmt::format("all_reduce over all {} GPUs", with_commas(detail.ring.ranks)));
  rates.series = {bus_bandwidth_series("Ring", detail.ring), bus_bandwidth_series("Tree", detail.tree)};
  page.blocks.emplace_back(std::move(rates));
}

Page fabric_page(const Scenario& scenario, const FabricSummary& fabric, const FabricDetail* detail) {
  const bool networked = !fabric.bill.empty();
  Page page{"Fabric",
            {Paragraph{networked ? description(scenario.cluster.fabric, fabric) : "One node needs no fabric."}}};
  const Bill compute = compute_part(fabric.bill);
  if (networked) {
    page.blocks.emplace_back(Figures{
        {"Compute fabric", readable(fabric.cost), readable(fabric.cost / scenario.cluster.gpus) + " a GPU, with NICs"},
        {"Bisection", bit_rate_text(fabric.bisection), "in one direction"},
        {"Fabric power", readable(total(compute, &BillLine::unit_power)), "switches and optics"}});
  }
  if (detail != nullptr && scenario.reliability.spare_nodes > 0) {
    page.blocks.emplace_back(
        Paragraph{"The picture is of the fabric as it is simulated, without the spare nodes. They are in the bill, and "
                  "in the cable list, which may share the nodes among the leaves differently."});
  }
  if (detail != nullptr) add_charts(*detail, page);
  if (!networked) return page;
  page.blocks.emplace_back(parts_table("Compute fabric", compute));
  page.blocks.emplace_back(parts_table("Storage and management networks",
                                       only(fabric.bill, {BillCategory::storage_network, BillCategory::management})));
  return page;
}

}  // namespace

void add_fabric(const Scenario& scenario, const Report& report, Answer& answer) {
  answer.data.set("fabric", fabric_data(scenario, report.pools.front().fabric));
  answer.pages.push_back(fabric_page(scenario, report.pools.front().fabric, report.fabric_detail.get()));
}

Answer fabric_answer(const Resolved& resolved, const PoolResult& pool) {
  const FabricSummary& fabric = pool.fabric;
  const Findings& findings = pool.findings;
  Answer answer = blank_answer(resolved);
  answer.data.set("fabric", fabric_data(resolved.scenario, fabric));
  answer.pages.push_back(fabric_page(resolved.scenario, fabric, nullptr));
  if (!findings.empty()) answer.pages.back().blocks.insert(answer.pages.back().blocks.begin(), findings);
  add_floor(resolved.scenario.cluster.facility, pool, nullptr, answer);
  record_findings(findings, answer);
  return answer;
}

}  // namespace flopcast::core
