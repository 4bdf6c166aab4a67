#include <fmt/core.h>

#include <algorithm>

#include "engine/present/report/fleet_charts.hpp"
#include "engine/present/report/fleet_data.hpp"
#include "engine/present/report/fleet_usage.hpp"
#include "engine/present/report/modelled_work_views.hpp"
#include "engine/present/report/report_sections.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/report.hpp"
#include "models/base/format.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::core {
namespace {

using namespace units;

constexpr std::size_t most_teams_shown = 8;

std::string hours(Seconds gpu_time) { return rounded(gpu_time / hour); }
std::string wait(const Waits& waits, Seconds Waits::* which) { return waits.jobs > 0 ? readable(waits.*which) : "-"; }

std::string service_use_text(const Scenario& scenario, const Report& report) {
  const std::string assumed = percent(Demand::assumed_utilization, 0);
  std::string text = fmt::format("Utilization is {}. ", percent(report.fleet.utilization, 0));
  text += scenario.demand.daily_swing || scenario.demand.weekend
              ? "The service's replicas follow its load through the day and the week."
              : fmt::format("The service is taken to run at its full load {} of the time.", assumed);
  if (ceil_div(report.serving->gpus_held, scenario.cluster.gpus_per_node) >= scenario.cluster.nodes()) return text;
  return fmt::format("{} The nodes that it leaves are taken to be {} busy with other work.", text, assumed);
}

Page plain_page(const Scenario& scenario, const Report& report) {
  const std::string utilization = percent(report.fleet.utilization, 0);
  if (report.serves() && !scenario.demand.utilization) {
    Page page{"Fleet", {Paragraph{service_use_text(scenario, report)}}};
    if (!scenario.demand.daily_swing && !scenario.demand.weekend)
      page.blocks.emplace_back(
          Paragraph{.text = "Give demand.daily_swing for a daily curve, or demand.utilization.", .names_keys = true});
    return page;
  }
  const std::string source = scenario.demand.utilization
                                 ? fmt::format("Utilization is {}, as given.", utilization)
                                 : fmt::format("No demand is given, so a utilization of {} is assumed.", utilization);
  return {"Fleet",
          {Paragraph{source}, Paragraph{.text = "It decides buy against rent: give demand.jobs or demand.trace to have "
                                                "it simulated, or demand.usage to have it measured.",
                                        .names_keys = true}}};
}

std::string knee_sentence(const Demand& demand, const FleetDetail& fleet, const FleetSizing& sizing) {
  if (sizing.sizes.empty() || fleet.waits.jobs == 0 || demand.burst_after) return "";
  const std::string target = "a p95 wait within " + readable(demand.target_wait);
  if (!sizing.knee_gpus) return fmt::format(" No size tried runs every job with {}.", target);
  return fmt::format(" Of the sizes tried, {} GPUs is the least with {}.", with_commas(*sizing.knee_gpus), target);
}

Paragraph verdict(const Demand& demand, const FleetDetail& fleet, const FleetSizing& sizing) {
  std::string text = fmt::format("The work keeps {} of the GPUs allocated", percent(fleet.utilization(), 0));
  if (fleet.waits.jobs > 0) {
    text += fleet.waits.p95 > Seconds{}
                ? fmt::format(", and of the jobs let in, 19 in 20 start within {}", readable(fleet.waits.p95))
                : ", and of the jobs let in, at least 19 in 20 start at once";
  }
  if (const int left = fleet.jobs.too_large + fleet.jobs.waiting; left > 0)
    text += fmt::format(". Jobs not run: {} of {}", with_commas(left), with_commas(fleet.jobs.submitted));
  return {text + "." + knee_sentence(demand, fleet, sizing), true};
}

std::string states(const JobCounts& jobs) {
  std::vector<std::string> parts;
  const auto add = [&parts](int count, const char* state) {
    if (count > 0) parts.push_back(fmt::format("{} {}", with_commas(count), state));
  };
  add(jobs.burst, "in the cloud");
  add(jobs.too_large, "too large");
  add(jobs.running + jobs.waiting, "unfinished at the end");
  return parts.empty() ? "all finished" : joined(parts);
}

Figures headline(const Demand& demand, const FleetDetail& fleet) {
  Figures figures = {
      {"Utilization", percent(fleet.utilization()),
       fmt::format("over {}{}{}", readable(fleet.span), demand.trace ? ", replayed from " + demand.trace->start : "",
                   fleet.failures ? "" : "; no failures added")},
      {"Jobs", with_commas(fleet.jobs.submitted), states(fleet.jobs)},
      {"Their GPU-hours", hours(fleet.asked),
       fleet.time_factor != 1
           ? fmt::format("durations are {} times those on {}", rounded(fleet.time_factor), demand.measured_on->name)
           : ""},
      {"Mean wait", wait(fleet.waits, &Waits::mean),
       fmt::format("{} at p50, {} at p95", wait(fleet.waits, &Waits::p50), wait(fleet.waits, &Waits::p95))}};
  if (!demand.services.empty()) {
    figures.push_back(
        {"Services' GPU-hours", hours(fleet.services), "up to " + with_commas(fleet.service_peak) + " GPUs"});
  }
  if (demand.burst_after || fleet.cloud > Seconds{}) {
    figures.push_back({"Cloud GPU-hours", hours(fleet.cloud),
                       demand.burst_after ? "after waiting " + readable(*demand.burst_after) : "for services"});
  }
  if (fleet.network_loss() > Seconds{}) {
    figures.push_back(
        {"Lost to the network", percent(fleet.network_loss() / fleet.chain.allocated),
         fmt::format("of the hours used; jobs take {:.3f} times as long as alone and packed", fleet.network_slowdown)});
  }
  return figures;
}

Table chain_table(const FleetDetail& fleet) {
  Table table{"Where the hours go", {{"", false}, {"GPU-hours"}, {"Of owned"}}};
  for (const ChainLink& link : chain_links(fleet)) {
    const double share = link.gpu_time / fleet.chain.owned;
    if (link.is_loss && share < 0.0005) continue;
    table.rows.push_back(
        {std::string(link.is_loss ? "  less " : "") + link.label, hours(link.gpu_time), percent(share)});
  }
  return table;
}

Table waits_table(const FleetDetail& fleet) {
  Table table{"Waits by job size", {{"GPUs a job", false}, {"Jobs"}, {"Mean wait"}, {"p95 wait"}}};
  for (const SizeWaits& band : fleet.waits_by_size) {
    table.rows.push_back(
        {size_label(band), with_commas(band.waits.jobs), readable(band.waits.mean), readable(band.waits.p95)});
  }
  return table;
}

Table teams_table(const FleetDetail& fleet, const FleetSizing& sizing) {
  const std::size_t shown = std::min(fleet.teams.size(), most_teams_shown);
  Table table{
      shown < fleet.teams.size() ? fmt::format("The {} busiest of {} teams", shown, fleet.teams.size()) : "Teams",
      {{"Team", false}, {"Jobs"}, {"Mean wait"}, {"p95 wait"}, {"GPU-hours"}, {"Share"}, {"Present cost"}}};
  for (std::size_t i = 0; i < shown; ++i) {
    const TeamUse& team = fleet.teams[i];
    table.rows.push_back({team.name, with_commas(team.waits.jobs), wait(team.waits, &Waits::mean),
                          wait(team.waits, &Waits::p95), hours(team.used), percent(team.share),
                          sizing.team_costs.empty() ? "-" : readable(sizing.team_costs[i])});
  }
  return table;
}

Table sizes_table(const Scenario& scenario, const FleetDetail& fleet, const FleetSizing& sizing) {
  const bool bursts = scenario.demand.burst_after.has_value();
  Table table{"The same work on other sizes, owned",
              {{"GPUs"},
               {"Utilization"},
               {"Mean wait"},
               {"p95 wait"},
               {bursts ? "In the cloud" : "Jobs not run"},
               {"Present cost"},
               {"A GPU-hour"},
               {"", false}}};
  for (const SizePoint& size : sizing.sizes) {
    const char* remark = size.gpus == fleet.gpus ? "this design" : size.gpus == sizing.knee_gpus ? "knee" : "";
    if (size.gpus != fleet.gpus && !size.site_carries_it) remark = "over site_kw";
    table.rows.push_back({with_commas(size.gpus), percent(size.utilization), wait(size.waits, &Waits::mean),
                          wait(size.waits, &Waits::p95),
                          bursts ? percent(size.cloud_share) : with_commas(size.too_large + size.left_waiting),
                          size.present_cost ? readable(*size.present_cost) : "-",
                          size.gpu_rate ? readable(*size.gpu_rate * hour) : "-", remark});
  }
  return table;
}

Page simulated_page(const Scenario& scenario, const FleetDetail& fleet, const FleetSizing& sizing) {
  Page page{"Fleet", {verdict(scenario.demand, fleet, sizing), headline(scenario.demand, fleet)}};
  add_modelled_work(fleet.modelled, scenario.pools(), page);
  if (fleet.span == Seconds{}) return page;
  for (Chart& chart : fleet_charts(fleet)) page.blocks.emplace_back(std::move(chart));
  page.blocks.emplace_back(chain_table(fleet));
  if (fleet.useful && fleet.simulated_productive < 0.999 * fleet.chain.productive) {
    page.blocks.emplace_back(
        Paragraph{fmt::format("Work that trains no named model is taken to run at {} MFU (demand.mfu).",
                              percent(fleet.useful->assumed_mfu, 0))});
  }
  if (const Demand& demand = scenario.demand; fleet.network_loss() > Seconds{} && demand.has_stated_durations()) {
    page.blocks.emplace_back(Paragraph{
        fmt::format("Jobs on several nodes that name no model are taken to spend {} of their time in all_reduce and {} "
                    "in all_to_all, "
                    "unless their class says otherwise (demand.network). That is an assumption, and the time lost to "
                    "the network rests on it.",
                    percent(demand.network.all_reduce_share, 0), percent(demand.network.all_to_all_share, 0))});
  }
  if (fleet.waits_by_size.size() > 1) page.blocks.emplace_back(waits_table(fleet));
  if (fleet.teams.size() > 1) page.blocks.emplace_back(teams_table(fleet, sizing));
  if (!sizing.sizes.empty()) {
    page.blocks.emplace_back(sizes_table(scenario, fleet, sizing));
    for (Chart& chart : size_charts(fleet, sizing)) page.blocks.emplace_back(std::move(chart));
  } else if (fleet.effort > 1) {
    page.blocks.emplace_back(
        Paragraph{"This simulation is long, so other sizes are tried only if demand.cluster_sizes lists them."});
  }
  return page;
}

}  // namespace

void add_fleet(const Scenario& scenario, const Report& report, Answer& answer) {
  answer.pages.push_back(report.fleet.detail     ? simulated_page(scenario, *report.fleet.detail, report.sizing)
                         : report.fleet.measured ? measured_fleet_page(scenario, report)
                                                 : plain_page(scenario, report));
  answer.data.set("fleet", fleet_data(scenario, report));
}

}  // namespace flopcast::core
