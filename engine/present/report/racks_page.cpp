#include "engine/present/report/racks_page.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "engine/present/report/report_sections.hpp"
#include "engine/study/report.hpp"
#include "engine/study/site/floor_detail.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

// Beyond this, neighbours of one use are drawn as one.
constexpr std::size_t most_racks_apart = 400;
constexpr double least_units_drawn = 16;

std::vector<Series> rack_uses() {
  std::vector<Series> uses;
  for (const std::string_view name : names_of(RackUse{})) uses.push_back({std::string(name)});
  return uses;
}

Chart floor_plan(const FloorDetail& detail, const FloorFigures& floor) {
  Chart chart{"The floor from above", ChartKind::timeline, {"Metres"}};
  const int lines = std::ranges::max(detail.plan, {}, &RackSpot::line).line + 1;
  for (int line = 0; line < lines; ++line)
    chart.categories.push_back(lines == floor.rows
                                   ? fmt::format("Row {}", line + 1)
                                   : fmt::format("{:.0f} m", line * floor.depth / lines / units::metre));
  chart.series = rack_uses();
  const double width = rack_width / units::metre;
  for (const RackSpot& rack : detail.plan) {
    const double x = rack.x / units::metre;
    const auto use = static_cast<int>(index_of(rack.use));
    Span* last = chart.spans.empty() || detail.plan.size() <= most_racks_apart ? nullptr : &chart.spans.back();
    if (last != nullptr && last->row == rack.line && last->series == use && x < last->end + width / 2 &&
        x > last->start - 1.5 * width) {
      *last = {rack.line, use, std::min(last->start, x), std::max(last->end, x + width), ""};
    } else {
      chart.spans.push_back(
          {rack.line, use, x, x + width, fmt::format("{}, {}", rack.name, readable(rack.peak_power))});
    }
  }
  return chart;
}

Chart elevations(const FloorDetail& detail) {
  Chart chart{detail.elevations.size() == detail.plan.size() ? "The racks" : "A rack of each kind", ChartKind::racks};
  chart.series = rack_uses();
  for (const RackElevation& rack : detail.elevations) {
    for (const RackedDevice& device : rack.devices) {
      chart.spans.push_back({count_of(chart.categories), static_cast<int>(index_of(device.use)),
                             1.0 * device.lowest_unit, 1.0 * device.lowest_unit + device.rack_units, device.name});
    }
    chart.categories.push_back(fmt::format("{}\n{}{}", rack.name, readable(rack.peak_power),
                                           rack.alike > 1 ? fmt::format("\n1 of {}", with_commas(rack.alike)) : ""));
  }
  // Space that is empty in every rack is not drawn.
  chart.marks = {{0, std::max(least_units_drawn, std::ranges::max(chart.spans, {}, &Span::end).end)}};
  return chart;
}

std::string transceivers_text(const CableOrder& order, CableOrder::Transceivers each) {
  return each.count == 0
             ? "-"
             : fmt::format("{} of {} x {:g}G", with_commas(each.count), each.links, order.speed / units::gbps);
}

Table cables_table(const std::vector<CableOrder>& orders) {
  Table table{"Cables and transceivers",
              {{"For", false}, {"Medium", false}, {"Cables"}, {"Longest"}, {"In switches"}, {"In hosts"}}};
  for (const CableOrder& order : orders) {
    table.rows.push_back({order.role, std::string(short_name_of(order.medium)), with_commas(order.cables()),
                          fmt::format("{:g} m", order.longest() / units::metre),
                          transceivers_text(order, order.in_switches), transceivers_text(order, order.in_hosts)});
  }
  return table;
}

Value floor_data(const Facility& facility, const PoolResult& pool) {
  const FloorFigures& floor = pool.floor;
  return Value::object({{"racks", floor.racks},
                        {"rows", floor.rows},
                        {"width_metres", floor.width / units::metre},
                        {"depth_metres", floor.depth / units::metre},
                        {"fullest_rack_kw", floor.fullest_rack / units::kilowatt},
                        {"feeds", facility.feeds},
                        {"circuits", floor.circuits},
                        {"cables", Value::list_of(pool.fabric.cables, [](const CableOrder& order) {
                           return Value::object({{"network", name_of(order.network)},
                                                 {"role", order.role},
                                                 {"medium", short_name_of(order.medium)},
                                                 {"speed_gbps", order.speed / units::gbps},
                                                 {"count", order.cables()},
                                                 {"longest_metres", order.longest() / units::metre},
                                                 {"switch_transceivers", order.in_switches.count},
                                                 {"host_transceivers", order.in_hosts.count}});
                         })}});
}

Figures floor_figures(const Facility& facility, const FloorFigures& floor) {
  return {
      {"Floor",
       fmt::format("{:.0f} x {:.0f} m", std::ceil(floor.width / units::metre), std::ceil(floor.depth / units::metre)),
       fmt::format("{} rack{} in {}", with_commas(floor.racks), floor.racks == 1 ? "" : "s",
                   floor.rows == 1 ? "one row" : with_commas(floor.rows) + " rows")},
      {"Fullest rack", readable(floor.fullest_rack),
       fmt::format("nameplate; a rack may take {}", readable(facility.rack_limit))},
      {"Circuits", with_commas(floor.circuits),
       fmt::format("of {:g} A at {:g} V, loaded to {} at most{}", facility.breaker / units::ampere,
                   facility.feed_voltage / units::volt, percent(facility.breaker_derating, 0),
                   facility.feeds > 1 ? fmt::format(" with one of {} feeds lost", facility.feeds) : "")}};
}

}  // namespace

void add_floor(const Facility& facility, const PoolResult& pool, const FloorDetail* detail, Answer& answer) {
  answer.data.set("floor", floor_data(facility, pool));
  Page page{"Racks", {floor_figures(facility, pool.floor)}};
  if (detail != nullptr) page.blocks.emplace_back(elevations(*detail));
  if (detail != nullptr && detail->elevations.size() < detail->plan.size())
    page.blocks.emplace_back(floor_plan(*detail, pool.floor));
  if (!pool.fabric.cables.empty()) page.blocks.emplace_back(cables_table(pool.fabric.cables));
  answer.pages.push_back(std::move(page));
}

void add_racks(const Scenario& scenario, const Report& report, Answer& answer) {
  add_floor(scenario.cluster.facility, report.pools.front(), report.floor_detail.get(), answer);
  if (scenario.more_pools.empty()) return;
  std::vector<Block>& blocks = answer.pages.back().blocks;
  blocks.insert(blocks.begin(),
                Paragraph{fmt::format("These are the racks of {}. Each pool has its own, which deploy lays out.",
                                      scenario.cluster.name)});
}

}  // namespace flopcast::core
