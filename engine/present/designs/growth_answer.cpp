#include "engine/present/designs/growth_answer.hpp"

#include "engine/present/designs/design_figures.hpp"
#include "engine/present/designs/planned_design.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/present/report/report_sections.hpp"
#include "engine/search/plan/growth_plan.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

using namespace units;

// Of all the work, in the first pool's GPU-hours.
double rented_share(const Design& design) {
  const FleetDetail& fleet = *design.report.fleet.detail;
  Seconds work = fleet.cloud;
  for (const PoolSummary& pool : fleet.pools) work += pool.speed * pool.allocated;
  return work > Seconds{} ? fleet.cloud / work : 0;
}

const GrowthTrial* best_sale(const Replacement& replacement) {
  const auto best = std::ranges::min_element(replacement.sold, {}, &GrowthTrial::cost);
  return best == replacement.sold.end() ? nullptr : &*best;
}

bool pays(const Replacement& replacement, const GrowthTrial& sold) {
  return !replacement.kept || sold.cost() < replacement.kept->cost();
}

std::string replacement_text(const GrowthPlan& plan, const Replacement& replacement) {
  const std::string& name = plan.space.base.scenario.pools()[replacement.pool]->name;
  const GrowthTrial* best = best_sale(replacement);
  if (best == nullptr) return "";
  const int month = best->growth.sales.at(replacement.pool);
  if (!replacement.kept) return fmt::format(" No plan that keeps \"{}\" meets the limits.", name);
  if (!pays(replacement, *best)) return fmt::format(" Selling \"{}\" early does not pay.", name);
  const Usd saving = replacement.kept->cost() - best->cost();
  return fmt::format(" Selling \"{}\" pays best in month {}, by {}.", name, month, readable(saving));
}

std::string growth_verdict(const GrowthPlan& plan) {
  const GrowthTrial& winner = plan.options.front().trial;
  std::string text =
      fmt::format("{}, and rent {} of the work, for {} in present cost.", growth_text(plan.space, winner.growth),
                  percent(rented_share(*winner.design), 0), readable(winner.cost()));
  if (!plan.renting.meets_limits()) {
    text += " Adding nothing will not do. " + plan.renting.obstacle;
  } else if (winner.growth != Growth{}) {
    text +=
        fmt::format(" That is {} less than renting all of the growth.", readable(plan.renting.cost() - winner.cost()));
  }
  for (const Replacement& replacement : plan.replacements) text += replacement_text(plan, replacement);
  return text;
}

Figures growth_figures(const Design& winner) {
  const Report& report = winner.report;
  const Scenario& scenario = winner.scenario;
  std::optional<Watts> limit = scenario.cluster.facility.site_limit;
  if (const auto asked = scenario.plan.max_power) limit = std::min(*asked, limit.value_or(*asked));
  return {{"Capex", readable(report.cost.capex), "of every pool that is bought"},
          {"Present cost", readable(report.cost.present_cost_of_owning),
           fmt::format("over {:g} years, with the rent", scenario.finance.horizon / year)},
          {"Rented", percent(rented_share(winner), 0),
           fmt::format("of the work, on demand, after waiting {}", readable(*scenario.demand.burst_after))},
          {"IT nameplate", readable(report.site.peak_power), limit ? "at most, of " + readable(*limit) : "at most"}};
}

Table growth_options_table(const GrowthPlan& plan) {
  Table table{"Plans that meet the limits, best first",
              {{"", false},
               {"Capex"},
               {"Rented"},
               {"Nameplate"},
               {"Present cost"},
               {"Over the best"},
               {"The best tried that", false}}};
  table.winning_row = 0;
  for (const auto& [role, trial] : plan.options) {
    const Report& report = trial.design->report;
    table.rows.push_back({fmt::format("{}. {}", table.rows.size() + 1, growth_text(plan.space, trial.growth)),
                          readable(report.cost.capex), percent(rented_share(*trial.design), 0),
                          readable(report.site.peak_power), readable(trial.cost()),
                          signed_text(trial.cost() - plan.options.front().trial.cost()),
                          table.rows.empty() ? "" : role});
  }
  return table;
}

Chart growth_options_chart(const GrowthPlan& plan) {
  Chart chart{.title = "Capex against present cost",
              .kind = ChartKind::scatter,
              .x = {"Capex", NumberStyle::usd},
              .y = {"Present cost, with the rent", NumberStyle::usd},
              .series = {{"Winner"}, {"Other plans"}}};
  for (int i = 0; i < count_of(plan.options); ++i) {
    const GrowthTrial& trial = plan.options[i].trial;
    const Point point{trial.design->report.cost.capex / usd, trial.cost() / usd, growth_text(plan.space, trial.growth),
                      i};
    chart.series[i == 0 ? 0 : 1].points.push_back(point);
    chart.marks.push_back({point.x, point.y, fmt::format("Plan {}", i + 1)});
  }
  std::erase_if(chart.series, [](const Series& series) { return series.points.empty(); });
  return chart;
}

Table replacement_table(const GrowthPlan& plan, const Replacement& replacement) {
  Table table{fmt::format("When to sell \"{}\"", plan.space.base.scenario.pools()[replacement.pool]->name),
              {{"Month"}, {"Present cost"}, {"Against keeping it"}, {"The best plan tried", false}}};
  for (const GrowthTrial& sold : replacement.sold) {
    table.rows.push_back({with_commas(sold.growth.sales.at(replacement.pool)), readable(sold.cost()),
                          replacement.kept ? signed_text(sold.cost() - replacement.kept->cost()) : "-",
                          growth_text(plan.space, sold.growth)});
  }
  return table;
}

Value growth_option_data(const GrowthSpace& space, const GrowthTrial& trial) {
  Value data = candidate_data(candidate_of(trial.design));
  data.set("name", growth_text(space, trial.growth));

  data.set("rented_share", rented_share(*trial.design));
  data.set("purchases", Value::list_of(trial.growth.additions, [&](const Addition& addition) {
             const GpuOnOffer& type = space.types[addition.type];
             return Value::object(
                 {{"month", addition.month}, {"gpu", type.gpu.id}, {"gpus", addition.units * type.unit_gpus}});
           }));
  data.set("sales", Value::list_of(trial.growth.sales, [&](const auto& sale) {
             return Value::object({{"month", sale.second}, {"pool", space.base.scenario.pools()[sale.first]->name}});
           }));
  return data;
}

Value replacement_data(const GrowthPlan& plan, const Replacement& replacement) {
  const GrowthTrial* best = best_sale(replacement);
  const auto month_data = [&](const GrowthTrial& sold) {
    return Value::object(
        {{"month", sold.growth.sales.at(replacement.pool)},
         {"present_cost_usd", sold.cost() / usd},
         {"saving_usd", replacement.kept ? Value((replacement.kept->cost() - sold.cost()) / usd) : Value()},
         {"plan", growth_text(plan.space, sold.growth)}});
  };
  return Value::object(
      {{"pool", plan.space.base.scenario.pools()[replacement.pool]->name},
       {"best_month",
        best != nullptr && pays(replacement, *best) ? Value(best->growth.sales.at(replacement.pool)) : Value()},
       {"by_month", Value::list_of(replacement.sold, month_data)}});
}

void add_growth_data(const GrowthPlan& plan, Value& data) {
  data.set("objective", name_of(Objective::cheapest));
  data.set("binding_limit", {});
  data.set("designs", Value::list_of(plan.options, [&](const GrowthOption& option) {
             return growth_option_data(plan.space, option.trial);
           }));
  data.set("bill", plan.options.empty() ? Value::list() : order_data(plan.options.front().trial.design->report));
  data.set("relaxations", Value::list());
  data.set("rent_the_growth_usd", plan.renting.design ? Value(plan.renting.cost() / usd) : Value());
  data.set("replacements",
           Value::list_of(plan.replacements, [&](const Replacement& each) { return replacement_data(plan, each); }));
  data.set("designs_simulated", plan.simulated);
  data.set("interrupted", plan.interrupted);
}

void note_estimated_sales(const GrowthTrial& winner, Findings& findings) {
  for (const auto& [index, month] : winner.growth.sales) {
    const Pool& pool = *winner.design->scenario.pools()[index];
    if (pool.market_value) continue;
    findings.push_back(
        {Severity::note, "sale_estimated",
         fmt::format("The plan counts on {} for \"{}\" in month {}, an estimate from the age of its "
                     "GPUs. Get an offer before you sell, and give it as {}.market_value_usd.",
                     readable(winner.design->report.cost.pools[index].resale), pool.name, month, pool_key(index))});
  }
}

void add_growth_pages(const GrowthPlan& plan, const Findings& findings, Answer& answer) {
  const Design& winner = *plan.options.front().trial.design;
  Page page{"Plan", {Paragraph{growth_verdict(plan), true}, growth_figures(winner)}};
  if (!findings.empty()) page.blocks.emplace_back(findings);
  page.blocks.insert(page.blocks.end(), {growth_options_chart(plan), growth_options_table(plan)});
  for (const Replacement& replacement : plan.replacements) {
    if (!replacement.sold.empty()) page.blocks.emplace_back(replacement_table(plan, replacement));
  }
  if (winner.report.cost.capex > Usd{}) page.blocks.emplace_back(order_table(winner.report));
  answer.pages.push_back(std::move(page));
  add_pools(winner.scenario, winner.report, answer);
}

}  // namespace

std::string option_text(const GrowthPlan& plan, std::size_t option) {
  return growth_text(plan.space, plan.options[option].trial.growth);
}

Answer present(const Resolved& resolved, const GrowthPlan& plan) {
  Answer answer = answer_about(resolved, "What to add to " + resolved.scenario.description());
  answer.rows_key = "designs";
  add_growth_data(plan, answer.data);
  Findings findings = plan.space.findings;
  if (plan.interrupted)
    findings.push_back({Severity::warning, "interrupted", "The search was interrupted, so a better plan may exist."});
  if (plan.options.empty()) {
    const std::string advice =
        "No plan that was tried meets the limits. With nothing added or sold: " + plan.renting.obstacle;
    answer.pages.push_back({"Plan", {Paragraph{advice, true}, findings}});
    findings.insert(findings.begin(), {Severity::error, "no_plan", advice});
  } else {
    std::ranges::copy(plan.options.front().trial.design->report.warnings(), std::back_inserter(findings));
    note_estimated_sales(plan.options.front().trial, findings);
    add_growth_pages(plan, findings, answer);
  }
  record_findings(findings, answer);
  return answer;
}

}  // namespace flopcast::core
