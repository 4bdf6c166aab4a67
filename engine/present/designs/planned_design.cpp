#include "engine/present/designs/planned_design.hpp"

#include <fmt/core.h>

#include "engine/present/designs/design_figures.hpp"
#include "engine/study/run/run_detail.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

using namespace units;

// The cooling plant is the building's, and the finance page says who pays for it.
Bill equipment_of(const Report& report) {
  Bill bill;
  for (const BillLine& line : report.bill()) {
    if (line.category == BillCategory::facility || line.quantity == 0) continue;
    const auto same = std::ranges::find_if(
        bill, [&](const BillLine& other) { return other.item == line.item && other.unit_price == line.unit_price; });
    if (same == bill.end()) {
      bill.push_back(line);
    } else {
      same->quantity += line.quantity;
    }
  }
  return bill;
}

}  // namespace

int spare_nodes_of(const Design& design) {
  const std::optional<int> bought = design.scenario.reliability.spare_nodes;
  return bought && design.report.run ? *design.report.run->detail->spec.job.spares : bought.value_or(0);
}

std::string design_summary(const Design& design) {
  const Scenario& scenario = design.scenario;
  std::string text = cluster_summary(scenario.cluster);
  if (!scenario.cluster.fabric.rail_optimized && scenario.cluster.nodes() > 1) text += " without rails";
  if (scenario.trains() && !scenario.plan.precisions.empty())
    text += fmt::format(", in {}", name_of(scenario.training.precision));
  return text;
}

Value candidate_data(const Candidate& candidate) {
  const Design& design = *candidate.design;
  const Cluster& cluster = design.scenario.cluster;
  Value data = overlaid(Value::object({{"name", cluster_summary(cluster)},
                                       {"days", design.finishes() ? Value(design.report.run->planned / day) : Value()},
                                       {"transport", cluster.fabric.transport.id},
                                       {"oversubscription", cluster.fabric.oversubscription_at(0)},
                                       {"storage", cluster.storage.kind->id},
                                       {"cooling", cluster.facility.cooling->id}}),
                        design_data(design));
  data.set("days_scattered", candidate.scattered_time ? Value(*candidate.scattered_time / day) : Value());
  data.set("rail_optimized", cluster.fabric.rail_optimized);
  data.set("precision", design.scenario.trains() ? Value(name_of(design.scenario.training.precision)) : Value());
  data.set("spare_nodes", spare_nodes_of(design));
  data.set("scenario", design.document.own);
  return data;
}

Value order_data(const Report& report) {
  return Value::list_of(equipment_of(report), [](const BillLine& line) {
    return Value::object({{"category", name_of(line.category)},
                          {"item", line.item},
                          {"quantity", line.quantity},
                          {"unit_price_usd", line.unit_price / usd}});
  });
}

Table order_table(const Report& report) {
  Table table{"Bill of materials", {{"Item", false}, {"Quantity"}, {"Each"}, {"Cost"}}};
  const Bill bill = equipment_of(report);
  for (const BillLine& line : bill) {
    table.rows.push_back({line.item, with_commas(line.quantity), readable(line.unit_price), readable(line.cost())});
  }
  const Usd rest = report.cost.capex - total(bill, &BillLine::unit_price);
  if (rest >= usd || rest <= -usd) table.rows.push_back({"Installation and other adjustments", "", "", readable(rest)});
  table.rows.push_back({"Capex", "", "", readable(report.cost.capex)});
  return table;
}

}  // namespace flopcast::core
