#include "engine/present/designs/comparison_answer.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <functional>

#include "engine/present/designs/comparison_charts.hpp"
#include "engine/present/designs/design_figures.hpp"
#include "engine/present/designs/verdict_text.hpp"
#include "engine/present/report/caveats.hpp"
#include "engine/present/report/link_views.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/present/report/token_cost_views.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t most_side_by_side = 6;

// One line of the table, and whether it stays when there are too many designs to set side by side.
struct ComparedLine {
  std::string title;
  bool essential;
  std::function<std::string(const Compared&, const Report&)> text;
  bool continues = false;  // it makes no sense without the line before
};

std::vector<ComparedLine> measures_of(const Comparison& comparison) {
  using C = const Compared&;
  using R = const Report&;
  const CostUnit unit = unit_of(comparison.metric);
  const Usd least = comparison.cheapest ? *comparison.designs[*comparison.cheapest].unit_cost : Usd{};
  const auto served = [](std::string (*text)(const ServingResult&)) {
    return [text](C, R r) { return r.serves() ? text(*r.serving) : "-"; };
  };
  const auto of_jobs = [](std::string (*text)(R)) { return [text](C, R r) { return r.fleet.detail ? text(r) : "-"; }; };
  using S = const ServingResult&;
  const bool serving = comparison.metric == CostMetric::served_token;
  return {
      {"GPUs", true, [serving](C c, R) { return serving ? with_commas(c.design->scenario.cluster.gpus) : "-"; }},
      {"Replicas", true, served([](S s) { return with_commas(s.deployment.replicas); })},
      {"Layout of each", false, served([](S s) { return summary(s.deployment.layout); })},
      {"Output tokens a second", false,
       served([](S s) { return rounded(s.outcome.output_token_rate * units::second); })},
      {"Tokens a second of a full GPU", true,
       served([](S s) { return rounded(s.performance().rate * units::second); })},
      {"TTFT at p99", false, served([](S s) { return readable(s.outcome.ttft.p99); })},
      {"TPOT at p99", false, served([](S s) { return readable(s.outcome.tpot.p99); })},
      {"Layout", false, [](C, R r) { return r.training ? summary(r.training->layout) : "-"; }},
      {"Step", false, [](C, R r) { return r.training ? readable(r.training->step.time) : "-"; }},
      {"MFU", true, [](C, R r) { return r.training ? percent(r.training->step.mfu) : "-"; }},
      {"Goodput", false, [](C, R r) { return r.run ? percent(r.run->goodput) : "-"; }},
      {"Time to train", true, [](C c, R r) { return c.design->finishes() ? readable(r.run->p50) : "-"; }},
      {"  p10 to p90", false,
       [](C c, R r) { return c.design->finishes() ? readable(r.run->p10) + " to " + readable(r.run->p90) : "-"; },
       true},
      {"Utilization", false, [](C, R r) { return percent(r.fleet.utilization, 0); }},
      {"Wait at p95", true, [](C c, R) { return c.design->wait() ? readable(*c.design->wait()) : "-"; }},
      {"Mean wait", false, [](C c, R r) { return c.design->wait() ? readable(r.fleet.detail->waits.mean) : "-"; }},
      {"GPU-hours lost to the network", false,
       of_jobs([](R r) { return rounded(r.fleet.detail->network_loss() / units::hour); })},
      {"What those cost", false, of_jobs([](R r) { return readable(network_cost(r)); })},
      {"Cloud GPU-hours", false, of_jobs([](R r) { return rounded(r.fleet.detail->cloud / units::hour); })},
      {"IT nameplate", false, [](C, R r) { return readable(r.site.peak_power); }},
      {"Racks", false, [](C, R r) { return with_commas(r.site.racks); }},
      {"Fabric", false, [](C, R r) { return readable(r.pools.front().fabric.cost); }},
      {"Capex", true, [](C, R r) { return readable(r.cost.capex); }},
      {"Present cost of owning", false, [](C, R r) { return readable(r.cost.present_cost_of_owning); }},
      {"Cheapest option", true, [](C, R r) { return std::string(title_of(r.cost.cheapest)); }},
      {"Its present cost", false,
       [](C, R r) { return r.cost.cheapest == Sourcing::buy ? "as owning" : readable(r.cost.cheapest_present_cost); },
       true},
      {"NPV of buying", true, [](C, R r) { return r.cost.npv_of_buying ? readable(*r.cost.npv_of_buying) : "-"; }},
      {unit.title, true,
       [unit](C c, R) {
         return c.unit_cost                   ? token_price_text(*c.unit_cost * unit.count)
                : c.design->problem().empty() ? "falls behind"
                                              : "cannot work";
       }},
      {"  p10 to p90", false,
       [unit](C c, R) -> std::string {
         if (!c.unit_cost) return "-";
         const auto [low, high] = cost_range(c, unit);
         return token_price_text(low) + " to " + token_price_text(high);
       },
       true},
      {"The same, rented on demand", false,
       [serving](C, R r) {
         return serving && r.cost.million_rented_tokens ? token_price_text(*r.cost.million_rented_tokens) : "-";
       }},
      {"Over the cheapest", true,
       [least](C c, R) { return c.unit_cost && least > Usd{} ? signed_percent(*c.unit_cost / least - 1) : "-"; }},
      {"Chance of being cheapest", true, [](C c, R) { return c.unit_cost ? chance_text(c.chance_cheapest) : "-"; }}};
}

Table transposed(const Table& table) {
  Table result{table.title, {{"", false}}};
  for (const Cells& row : table.rows) result.columns.push_back({row.front()});
  for (std::size_t column = 1; column < table.columns.size(); ++column) {
    Cells& row = result.rows.emplace_back(Cells{table.columns[column].title});
    for (const Cells& old : table.rows) row.push_back(old[column]);
  }
  return result;
}

Table differences_table(const Comparison& comparison, std::optional<int> winner) {
  const bool many = comparison.designs.size() > most_side_by_side;
  Table table{"What differs", {{"", false}}};
  for (const Compared& each : comparison.designs) table.columns.push_back({each.label, false});
  for (const auto& [key, values] : many ? std::vector<Difference>{} : comparison.differences) {
    Cells& row = table.rows.emplace_back(Cells{key});
    for (const Value& value : values)
      row.emplace_back(value.is(Value::Type::null) ? "default" : clipped(plain_text(value)));
  }
  Cells left_out;  // the line before, if it was
  for (const ComparedLine& measure : measures_of(comparison)) {
    Cells row{measure.title};
    for (const Compared& each : comparison.designs) row.push_back(measure.text(each, each.design->report));
    const bool differs = std::count(row.begin() + 1, row.end(), row[1]) < std::ssize(row) - 1;
    if (!differs || (many && !measure.essential)) {
      left_out = std::move(row);
      continue;
    }
    if (measure.continues && !left_out.empty()) table.rows.push_back(left_out);
    left_out.clear();
    table.rows.push_back(std::move(row));
  }
  if (many) table = transposed(table);
  if (winner) (many ? table.winning_row : table.winning_column) = *winner + (many ? 0 : 1);
  return table;
}

// RoCE as given, tuned and untuned.
std::vector<const Verdict*> variants_of(const FabricComparison& fabrics) {
  std::vector<const Verdict*> variants{&fabrics.as_given};
  if (fabrics.tuned) variants.push_back(&*fabrics.tuned);
  if (fabrics.untuned) variants.push_back(&*fabrics.untuned);
  return variants;
}

Table fabrics_table(const FabricComparison& fabrics) {
  Table table{"Against " + fabrics.as_given.baseline.label,
              {{"", false}, {"MFU"}, {"Time to train"}, {"Cost of a token"}, {"Chance RoCE is cheaper"}}};
  for (const Verdict* verdict : variants_of(fabrics)) {
    const Report& report = verdict->rival.design->report;
    table.rows.push_back({verdict->rival.label, percent(report.training->step.mfu),
                          signed_text(report.run->p50 - verdict->baseline.design->report.run->p50),
                          signed_percent(verdict->gap), chance_text(verdict->chance)});
  }
  return table;
}

Value verdict_data(const Verdict& verdict, CostMetric metric) {
  const Report &from = verdict.baseline.design->report, &to = verdict.rival.design->report;
  return Value::object(
      {{"baseline", verdict.baseline.label},
       {"rival", verdict.rival.label},
       {"capex_change_usd", (to.cost.capex - from.cost.capex) / units::usd},
       {"days_change", metric == CostMetric::token ? Value((to.run->p50 - from.run->p50) / units::day) : Value()},
       {"unit_cost_change", verdict.gap},
       {"time_margin", verdict.time_margin},
       {"price_margin", verdict.price_margin},
       {"too_close_to_call", verdict.too_close()},
       {"chance_rival_cheaper", verdict.chance},
       {"best_evidence", verdict.best_evidence.empty() ? Value() : Value(verdict.best_evidence)},
       {"text", verdict_text(verdict, metric) + " " + odds_text(verdict)}});
}

Value fabrics_data(const FabricComparison& fabrics) {
  const auto variant = [](const std::optional<Verdict>& verdict) {
    return verdict ? verdict_data(*verdict, CostMetric::token) : Value();
  };
  const auto dollars = [](const std::optional<Usd>& price) { return price ? Value(*price / units::usd) : Value(); };
  const auto links = [](const Compared& side) { return binding_links_data(side.design->report.training->step); };
  return Value::object({{"as_given", variant(fabrics.as_given)},
                        {"tuned", variant(fabrics.tuned)},
                        {"untuned", variant(fabrics.untuned)},
                        {"infiniband_binding_links", links(fabrics.as_given.baseline)},
                        {"roce_binding_links", links(fabrics.as_given.rival)},
                        {"slowdown", fabrics.slowdown},
                        {"flip_slowdown", fabrics.flip_slowdown},
                        {"flip_infiniband_fabric_usd", dollars(fabrics.flip_infiniband_price)},
                        {"flip_roce_fabric_usd", dollars(fabrics.flip_roce_price)}});
}

void add_data(const Comparison& comparison, Value& data) {
  data.set("yardstick", name_of(comparison.metric));
  data.set("cheapest", comparison.cheapest ? Value(comparison.designs[*comparison.cheapest].label) : Value());
  data.set("verdict", comparison.verdict ? verdict_data(*comparison.verdict, comparison.metric) : Value());
  data.set("best_evidence", comparison.best_evidence.empty() ? Value() : Value(comparison.best_evidence));
  Value designs = Value::list();
  for (const Compared& each : comparison.designs) {
    Value row = Value::object({{"name", each.label}});
    for (const auto& [key, values] : comparison.differences) row.set(key, values[designs.items().size()]);
    row = overlaid(std::move(row), design_data(*each.design));
    row.set("chance_cheapest", each.chance_cheapest);
    designs.push(std::move(row));
  }
  data.set("designs", std::move(designs));
  data.set("infiniband_against_roce", Value::list_of(comparison.fabric_comparisons, fabrics_data));
}

std::string ranking_text(const Comparison& comparison) {
  if (!comparison.cheapest) return "None of the designs can do the work.";
  const Compared& best = comparison.designs[*comparison.cheapest];
  if (!comparison.verdict) return fmt::format("Only {} can do the work.", best.label);
  const std::string verdict = verdict_text(*comparison.verdict, comparison.metric);
  if (comparison.designs.size() == 2) return verdict + " " + odds_text(*comparison.verdict);
  return fmt::format("{} does the work for least, and its chance of really being the cheapest is {}. {}{}", best.label,
                     chance_text(best.chance_cheapest), verdict,
                     evidence_text(comparison.best_evidence, best.chance_cheapest));
}

// Designs that differ only in rents cost the same to own, and the question is then whether to.
std::optional<std::string> sourcing_text(const Comparison& comparison) {
  const auto is_of_finance = [](const Difference& row) { return row.key.starts_with("finance."); };
  const auto owning_cost = [](const Compared& each) { return each.design->report.cost.present_cost_of_owning; };
  const auto lowest_cost = [](const Compared& each) { return each.design->report.cost.cheapest_present_cost; };
  const auto npv = [](const Compared& each) { return each.design->report.cost.npv_of_buying.value_or(Usd{}); };
  const std::vector<Compared>& designs = comparison.designs;
  const auto [worst, best] = std::ranges::minmax_element(designs, {}, npv);
  const auto [least, most] = std::ranges::minmax_element(designs, {}, owning_cost);
  // A rent also prices an owner's wait, so it may move that a little.
  if (!std::ranges::all_of(comparison.differences, is_of_finance) ||
      npv(*best) - npv(*worst) <= 2 * (owning_cost(*most) - owning_cost(*least)))
    return std::nullopt;
  const Compared& cheapest = *std::ranges::min_element(designs, {}, lowest_cost);
  return fmt::format(
      "The NPV of buying runs from {} with {} to {} with {}. The lowest present cost is {}, by {} with {}.",
      readable(npv(*worst)), worst->label, readable(npv(*best)), best->label, readable(lowest_cost(cheapest)),
      phrase_of(cheapest.design->report.cost.cheapest), cheapest.label);
}

// None in a tie, or where the answer is not about the cost of the work.
std::optional<int> winner_of(const Comparison& comparison) {
  const bool tied = comparison.verdict && comparison.verdict->gap == 0;
  return tied || sourcing_text(comparison) ? std::nullopt : comparison.cheapest;
}

std::string headline(const Comparison& comparison) {
  std::string text = sourcing_text(comparison).value_or(ranking_text(comparison));
  for (const Compared& each : comparison.designs) {
    const std::string caveats = caveats_text(each.design->report);
    if (!caveats.empty()) text += fmt::format(" With {}, {}.", each.label, caveats);
  }
  return text;
}

// Of every design, and of RoCE untuned.
Table links_table(const Comparison& comparison) {
  std::vector<std::pair<std::string, const StepResult*>> steps;
  const auto add = [&](const Compared& each) { steps.emplace_back(each.label, &each.design->report.training->step); };
  std::ranges::for_each(comparison.designs, add);
  if (comparison.fabric_comparisons.size() == 1) {
    if (const auto& untuned = comparison.fabric_comparisons.front().untuned) add({"Untuned", untuned->rival.design});
  }
  return binding_links_table(steps);
}

bool fabrics_differ(const Comparison& comparison) {
  return std::ranges::any_of(comparison.differences, [](const Difference& row) {
    return row.key.starts_with("cluster.fabric") || row.key.starts_with("cluster.faults") ||
           row.key == "training.placement";
  });
}

}  // namespace

Answer present(const Comparison& comparison) {
  const Design& first = *comparison.designs.front().design;
  Answer answer = answer_about(first, "Designs compared");
  if (first.scenario.name != comparison.designs.back().design->scenario.name) answer.title = "Designs compared";
  Page page{"Comparison", {Paragraph{headline(comparison), true}}};
  const std::optional<int> winner = winner_of(comparison);
  add_range_charts(comparison, winner, page);
  if (Table table = differences_table(comparison, winner); !table.rows.empty())
    page.blocks.emplace_back(std::move(table));
  if (!comparison.findings.empty()) page.blocks.emplace_back(comparison.findings);
  add_cause_charts(comparison, winner, page);
  for (const FabricComparison& fabrics : comparison.fabric_comparisons) {
    page.blocks.emplace_back(fabrics_table(fabrics));
    page.blocks.emplace_back(Paragraph{flip_text(fabrics)});
  }
  if (comparison.metric == CostMetric::token && fabrics_differ(comparison)) {
    if (Table links = links_table(comparison); !links.rows.empty()) page.blocks.emplace_back(std::move(links));
  }
  answer.pages.push_back(std::move(page));
  answer.rows_key = "designs";
  add_data(comparison, answer.data);
  record_findings(comparison.findings, answer);
  return answer;
}

}  // namespace flopcast::core
