#include "engine/present/designs/plan_answer.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <iterator>

#include "engine/present/designs/design_figures.hpp"
#include "engine/present/designs/plan_text.hpp"
#include "engine/present/designs/planned_design.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/present/report/serving_views.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

using namespace units;

std::string percentile_name(const Goal& goal) { return fmt::format("p{:g}", 100 * goal.confidence); }

Figures winner_figures(const Plan& plan) {
  const Design& winner = *plan.designs.front().design;
  const Cluster& cluster = winner.scenario.cluster;
  const Report& report = winner.report;
  Figures figures{{"GPUs", with_commas(cluster.gpus),
                   fmt::format("{}, in {} node{}; {} rack{} in all", cluster.gpu.name, with_commas(cluster.nodes()),
                               cluster.nodes() == 1 ? "" : "s", with_commas(report.site.racks),
                               report.site.racks == 1 ? "" : "s")}};
  if (const int spares = spare_nodes_of(winner); spares > 0) {
    const bool on_top = *winner.scenario.reliability.spare_nodes > 0;
    figures.push_back(
        {"Spare nodes", with_commas(spares), on_top ? "racked and cabled too" : "that the job leaves idle"});
  }
  if (winner.finishes()) {
    figures.push_back({"MFU", percent(report.training->step.mfu), summary(report.training->layout)});
    figures.push_back(
        {"Time to train", readable(report.run->p50),
         fmt::format("{} at {}; {} tokens a day", readable(report.run->planned), percentile_name(plan.goal),
                     abbreviated(winner.scenario.training.tokens * (day / report.run->mean)))});
  }
  if (const std::optional<Seconds>& scattered = plan.designs.front().scattered_time)
    figures.push_back({"On scattered nodes", readable(*scattered), "at " + percentile_name(plan.goal)});
  if (const std::optional<Usd>& tokens = report.cost.million_served_tokens)
    std::ranges::move(priced_serving_figures(*winner.scenario.serving, *report.serving, *tokens),
                      std::back_inserter(figures));
  if (winner.wait()) figures.push_back({"Wait at p95", readable(*winner.wait()), "of the other jobs"});
  figures.push_back({"Storage", readable(cluster.storage.write), "of writes, on " + cluster.storage.kind->name});
  figures.push_back({"IT nameplate", readable(report.site.peak_power), cluster.facility.cooling->name + " cooling"});
  figures.push_back({"Capex", readable(report.cost.capex), readable(report.cost.capex / cluster.gpus) + " a GPU"});
  figures.push_back({"Present cost of owning", readable(report.cost.present_cost_of_owning),
                     fmt::format("over {:g} years", winner.scenario.finance.horizon / year)});
  return figures;
}

const char* capacity_title(const Plan& plan) {
  return plan.designs.front().design->reference ? "Reference tokens a day (B)" : "Most output tokens a day (B)";
}

Table candidates_table(std::string title, const Plan& plan) {
  const bool timed = plan.designs.front().metrics.has(Metric::time);
  return {std::move(title),
          {{"", false},
           {timed ? "Time at " + percentile_name(plan.goal) : capacity_title(plan)},
           {"Capex"},
           {"Present cost"},
           {"Nameplate"},
           {"", false}}};
}

// Of the reference job or the service, in billions a day.
double daily_tokens(const Candidate& candidate) { return day / Seconds(candidate.metrics[Metric::pace]) / 1e9; }

std::vector<std::string> candidate_row(std::string label, const Candidate& candidate, std::string note) {
  const Scenario& scenario = candidate.design->scenario;
  const auto text = [&](Metric metric) { return metric_text(metric, candidate.metrics[metric]); };
  const std::string or_more = candidate.evidence == Evidence::screened && candidate.sound ? " or more" : "";
  return {std::move(label),    scenario.trains() ? text(Metric::time) + or_more : rounded(daily_tokens(candidate)),
          text(Metric::capex), text(Metric::cost),
          text(Metric::power), std::move(note)};
}

Table designs_table(const Plan& plan) {
  Table table = candidates_table("Designs that meet the limits, best first", plan);
  table.columns.insert(table.columns.end() - 1, {"Chance of being best"});
  table.winning_row = 0;
  for (int i = 0; i < count_of(plan.designs); ++i) {
    const Cluster& cluster = plan.designs[i].design->scenario.cluster;
    std::vector<std::string> notes;
    if (std::ranges::count(plan.best_of_type, i) > 0) notes.push_back("best " + cluster.gpu.name);
    if (std::ranges::count(plan.front, i) > 0) notes.emplace_back("Pareto front");
    auto& row = table.rows.emplace_back(candidate_row(
        fmt::format("{}. {}, {}", i + 1, design_summary(*plan.designs[i].design), cluster.storage.kind->id),
        plan.designs[i], joined(notes)));
    row.insert(row.end() - 1, percent(plan.chances_best[i], 0));
  }
  return table;
}

std::string change_from(const Scenario& winning, const Scenario& losing) {
  const Cluster &winner = winning.cluster, &other = losing.cluster;
  if (other.gpus != winner.gpus) {
    return fmt::format("One {} {}", winner.scale_up_domain > winner.gpus_per_node ? "rack" : "node",
                       other.gpus < winner.gpus ? "fewer" : "more");
  }
  if (other.fabric.rail_optimized != winner.fabric.rail_optimized)
    return other.fabric.rail_optimized ? "With rails" : "Without rails";
  if (losing.training.precision != winning.training.precision)
    return fmt::format("In {}", name_of(losing.training.precision));
  std::vector<std::string> changes;
  if (other.storage.kind->name != winner.storage.kind->name) changes.push_back(other.storage.kind->name);
  if (other.facility.cooling->name != winner.facility.cooling->name)
    changes.push_back(other.facility.cooling->name + " cooling");
  return changes.empty() ? fabric_summary(other.fabric) : joined(changes);
}

Table near_misses_table(const Plan& plan) {
  const Candidate& winner = plan.designs.front();
  Table table = candidates_table("Why it won: the winner with one thing changed", plan);
  for (const Candidate& other : plan.near_misses) {
    const std::string reason = losing_reason(plan.goal, winner, other);
    if (reason.empty()) continue;  // such as a fabric that one node does not use
    table.rows.push_back(candidate_row(change_from(winner.design->scenario, other.design->scenario), other, reason));
  }
  return table;
}

Chart front_chart(const Plan& plan) {
  const bool timed = plan.designs.front().metrics.has(Metric::time);
  Chart chart{.title = timed ? "Cost against time" : "Cost against capacity",
              .kind = ChartKind::scatter,
              .x = timed ? ChartAxis{"Time to train at " + percentile_name(plan.goal), NumberStyle::days}
                         : ChartAxis{capacity_title(plan)},
              .y = {"Present cost of owning", NumberStyle::usd},
              .series = {{"Winner"}, {"Pareto front"}, {"Best of another GPU"}}};
  for (int i = 0; i < count_of(plan.designs); ++i) {
    const Candidate& each = plan.designs[i];
    const Cluster& cluster = each.design->scenario.cluster;
    const int series = i == 0 ? 0 : std::ranges::count(plan.front, i) > 0 ? 1 : 2;
    chart.series[series].points.push_back({timed ? each.metrics[Metric::time] / day.base() : daily_tokens(each),
                                           each.metrics[Metric::cost], cluster_summary(cluster), i});
    const auto& point = chart.series[series].points.back();
    // Numbered as in the table, since designs of one size differ in fabric or storage.
    chart.marks.push_back(
        {point.x, point.y, fmt::format("{}. {} {}", i + 1, with_commas(cluster.gpus), cluster.gpu.name)});
  }
  std::erase_if(chart.series, [](const Series& series) { return series.points.empty(); });
  return chart;
}

Value relaxation_data(const Scenario& scenario, const Relaxation& relaxation) {
  Value needed = Value::object();
  for (const Metric limit : relaxation.limits) {
    needed.set(limit_key(scenario, limit), relaxation.candidate.metrics[limit] / limit_unit(limit));
  }
  return Value::object({{"needs", needed}, {"design", candidate_data(relaxation.candidate)}});
}

void add_data(const Scenario& scenario, const Plan& plan, Value& data) {
  const Metric least = plan.goal.least;
  data.set("objective", name_of(least == Metric::cost   ? Objective::cheapest
                                : least == Metric::time ? Objective::fastest
                                                        : Objective::most_work));
  data.set("binding_limit", plan.binding ? Value(limit_key(scenario, *plan.binding)) : Value());
  Value& designs = data.set("designs", Value::list_of(plan.designs, candidate_data));
  for (int i = 0; i < count_of(plan.designs); ++i) {
    designs.items()[i].set("pareto", std::ranges::count(plan.front, i) > 0);
    designs.items()[i].set("chance_best", plan.chances_best[i]);
  }
  data.set("confidence", plan.goal.confidence);
  data.set("bill", plan.designs.empty() ? Value::list() : order_data(plan.designs.front().design->report));
  data.set("relaxations",
           Value::list_of(plan.relaxations, [&](const Relaxation& each) { return relaxation_data(scenario, each); }));
  data.set("designs_simulated", plan.simulated);
  data.set("interrupted", plan.interrupted);
}

// The winner's, and then those of the best design with each other GPU.
void keep_warnings(const Plan& plan, Findings& findings) {
  const Findings of_winner = plan.designs.front().design->report.warnings();
  findings.insert(findings.end(), of_winner.begin(), of_winner.end());
  for (const int i : plan.best_of_type) {
    const Design& other = *plan.designs[i].design;
    for (Finding finding : other.report.warnings()) {
      if (finding.severity != Severity::warning ||
          std::ranges::count(of_winner, finding.message, &Finding::message) > 0)
        continue;
      finding.message.insert(0, cluster_summary(other.scenario.cluster) + ": ");
      findings.push_back(std::move(finding));
    }
  }
}

Page winner_page(const Scenario& scenario, const Plan& plan, const Findings& findings) {
  const Design& winner = *plan.designs.front().design;
  Page page{"Plan",
            {Paragraph{winner_text(plan), true}, winner_figures(plan), Paragraph{reasons_text(scenario, plan)}}};
  if (!findings.empty()) page.blocks.emplace_back(findings);
  page.blocks.emplace_back(front_chart(plan));
  page.blocks.emplace_back(designs_table(plan));
  if (Table table = near_misses_table(plan); !table.rows.empty()) page.blocks.emplace_back(std::move(table));
  page.blocks.emplace_back(order_table(winner.report));
  return page;
}

}  // namespace

Answer present(const Resolved& resolved, const Plan& plan) {
  Answer answer = answer_about(
      resolved, resolved.scenario.model ? "A cluster for " + resolved.scenario.model->name : "A cluster to order");
  answer.rows_key = "designs";
  add_data(resolved.scenario, plan, answer.data);
  Findings findings = plan.findings;
  if (plan.designs.empty()) {
    const std::string advice = no_plan_text(resolved.scenario, plan);
    answer.pages.push_back({"Plan", {Paragraph{advice, true}, findings}});
    findings.insert(findings.begin(), {Severity::error, "no_plan", advice});
  } else {
    keep_warnings(plan, findings);
    answer.pages.push_back(winner_page(resolved.scenario, plan, findings));
  }
  record_findings(findings, answer);
  return answer;
}

}  // namespace flopcast::core
