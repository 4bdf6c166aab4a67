#include "engine/present/designs/advice_answer.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/present/designs/design_figures.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/present/report/token_cost_views.hpp"
#include "engine/search/compare/advice.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

// What a remedy does to the run. There is none to give unless both designs have a run to price.
struct Effect {
  Seconds time;
  Usd run_cost, capex;
};

std::optional<Effect> effect_of(const Remedy& remedy, const Design& baseline) {
  if (!baseline.problem().empty() || !baseline.cost_per_token() || !remedy.design->cost_per_token())
    return std::nullopt;
  const Report &from = baseline.report, &to = remedy.design->report;
  return Effect{to.run->p50 - from.run->p50, *to.cost.run_owned - *from.cost.run_owned,
                to.cost.capex - from.cost.capex};
}

std::string settings_text(const Settings& settings) {
  std::vector<std::string> words;
  for (const auto& [key, value] : settings) {
    words.push_back(key + "=" +
                    (value.is(Value::Type::number) ? fmt::format("{:.10g}", value.number()) : plain_text(value)));
  }
  return joined(words, " ");
}

std::string headline(const Advice& advice) {
  const Design& baseline = *advice.baseline;
  const bool broken = !baseline.problem().empty();
  if (advice.helpful.empty())
    return broken ? "The design cannot work, and no change to its speed mends that. See the error for what would."
                  : "None of the obvious changes helps.";
  const Remedy& first = advice.helpful.front();
  const auto effect = effect_of(first, baseline);
  if (!effect) return fmt::format("The design cannot work as it is. Fix this first: {}.", first.title);
  const Remedy& quickest =
      *std::ranges::min_element(advice.helpful, {}, [](const Remedy& each) { return each.design->report.run->p50; });
  return fmt::format("Fix this first: {}. The run goes from {} to {}, and its cost from {} to {}.{}", first.title,
                     readable(baseline.report.run->p50), readable(first.design->report.run->p50),
                     readable(*baseline.report.cost.run_owned), readable(*first.design->report.cost.run_owned),
                     &quickest == &first ? "" : fmt::format(" To save the most time: {}.", quickest.title));
}

Table remedies_table(const Advice& advice) {
  Table table{"Each change alone, by the cost of the run",
              {{"", false}, {"Time"}, {"Cost of the run"}, {"Capex"}, {"--set", false}}};
  for (const Remedy& remedy : advice.helpful) {
    const Report& report = remedy.design->report;
    const auto effect = effect_of(remedy, *advice.baseline);
    table.rows.push_back({remedy.title, effect ? signed_text(effect->time) : readable(report.run->p50),
                          effect ? signed_text(effect->run_cost) : readable(*report.cost.run_owned),
                          effect ? signed_text(effect->capex) : readable(report.cost.capex),
                          settings_text(remedy.settings)});
  }
  return table;
}

Chart savings_chart(const Advice& advice) {
  Chart chart{.title = "Time saved by each change",
              .kind = ChartKind::horizontal_bars,
              .y = {"Time saved", NumberStyle::days},
              .series = {{"Time saved"}}};
  for (const Remedy& remedy : advice.helpful) {
    chart.categories.push_back(remedy.title);
    chart.series[0].points.push_back({0, -effect_of(remedy, *advice.baseline)->time / units::day});
  }
  return chart;
}

std::string serving_headline(const Advice& advice) {
  const Report &from = advice.baseline->report, &to = advice.helpful.front().design->report;
  const std::string& title = advice.helpful.front().title;
  if (!advice.baseline->meets_targets() || !advice.baseline->problem().empty())
    return fmt::format("The service does not work as it is. Fix this first: {}.", title);
  const std::string speeds =
      fmt::format("from {} to {} tokens a second", rounded(from.serving->performance().rate * units::second),
                  rounded(to.serving->performance().rate * units::second));
  const std::string doubt = to.serving->ranges.unmeasured.size() > from.serving->ranges.unmeasured.size()
                                ? " No measured test backs that."
                                : "";
  if (*to.cost.million_served_tokens > (1 - least_serving_gain) * *from.cost.million_served_tokens)
    return fmt::format("No change frees a node. The most room to grow comes from this: {}. It takes a full GPU {}.{}",
                       title, speeds, doubt);
  return fmt::format("Fix this first: {}. A million output tokens go from {} to {}, and a full GPU {}.{}", title,
                     token_price_text(*from.cost.million_served_tokens),
                     token_price_text(*to.cost.million_served_tokens), speeds, doubt);
}

Table serving_remedies_table(const Advice& advice) {
  Table table{"Each change alone, the best first",
              {{"", false}, {"GPUs"}, {"Tokens a second of a full GPU"}, {"1M tokens"}, {"--set", false}}};
  const auto add = [&](const Remedy& remedy) {
    const Report& report = remedy.design->report;
    table.rows.push_back({remedy.title, with_commas(report.serving->deployment.gpus()),
                          rounded(report.serving->performance().rate * units::second),
                          token_price_text(*report.cost.million_served_tokens), settings_text(remedy.settings)});
  };
  if (advice.baseline->meets_targets()) add({"As it is", {}, advice.baseline});
  std::ranges::for_each(advice.helpful, add);
  return table;
}

Value remedy_data(const Remedy& remedy, const Design& baseline, bool helps) {
  const auto effect = effect_of(remedy, baseline);
  return overlaid(Value::object({{"change", remedy.title},
                                 {"helps", helps},
                                 {"settings", settings_text(remedy.settings)},
                                 {"days_change", effect ? Value(effect->time / units::day) : Value()},
                                 {"run_cost_change_usd", effect ? Value(effect->run_cost / units::usd) : Value()},
                                 {"capex_change_usd", effect ? Value(effect->capex / units::usd) : Value()}}),
                  design_data(*remedy.design));
}

}  // namespace

Answer present(const Advice& advice) {
  const Design& baseline = *advice.baseline;
  Findings problems = baseline.report.findings();
  std::erase_if(problems, [](const Finding& finding) { return finding.severity != Severity::error; });
  const bool for_service = !baseline.report.training && !advice.helpful.empty();
  Page page{"What to fix first", {Paragraph{for_service ? serving_headline(advice) : headline(advice), true}}};
  if (!problems.empty()) page.blocks.emplace_back(problems);
  if (for_service) {
    page.blocks.emplace_back(serving_remedies_table(advice));
  } else if (!advice.helpful.empty()) {
    page.blocks.emplace_back(remedies_table(advice));
    if (effect_of(advice.helpful.front(), baseline)) page.blocks.emplace_back(savings_chart(advice));
  }

  Value changes = Value::list_of(advice.helpful, [&](const Remedy& each) { return remedy_data(each, baseline, true); });
  std::vector<std::string> futile;
  for (const Remedy& remedy : advice.futile) {
    changes.push(remedy_data(remedy, baseline, false));
    futile.push_back(remedy.title);
  }
  if (!futile.empty()) page.blocks.emplace_back(Paragraph{"Tried, and no help: " + joined(futile, "; ") + "."});

  Answer answer = blank_answer(baseline);
  answer.pages.push_back(std::move(page));
  answer.rows_key = "changes";
  answer.data.set("baseline", design_data(baseline));
  answer.data.set("changes", std::move(changes));
  record_findings(problems, answer);
  return answer;
}

}  // namespace flopcast::core
