#include "engine/present/designs/sweep_answer.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/present/designs/design_figures.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/present/report/token_cost_views.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

Value as_cell(const Value& value) {
  return value.is(Value::Type::list) || value.is(Value::Type::object) ? Value(value.brief()) : value;
}

void check_key(const Value& report, const std::string& key) {
  if (report.at_path(key) != nullptr) return;
  const std::size_t dot = key.rfind('.');
  const Value* section = dot == key.npos ? nullptr : report.at_path(key.substr(0, dot));
  std::vector<std::string> known;
  for (const Member& member : (section != nullptr ? *section : report).members()) {
    known.push_back(section != nullptr ? key.substr(0, dot + 1) + member.key : member.key);
  }
  throw InputError("--column",
                   fmt::format("\"{}\" is not in simulate's JSON. {}", clipped(key), suggestion(key, known)));
}

struct ShownColumn {
  std::string key, title;
  std::string (*text)(double);
};

std::vector<ShownColumn> shown_columns(const std::vector<std::string>& extra_keys) {
  const auto dollars = [](double number) { return readable(number * units::usd); };
  const auto milliseconds = [](double time) { return readable(time * units::millisecond); };
  std::vector<ShownColumn> columns{
      {"mfu", "MFU", [](double share) { return percent(share); }},
      {"days_p50", "Time to train", [](double days) { return readable(days * units::day); }},
      {"serving_gpus", "GPUs serving", [](double gpus) { return with_commas(gpus); }},
      {"output_tokens_per_s", "Tokens a second", rounded},
      {"ttft_p99_ms", "TTFT at p99", milliseconds},
      {"tpot_p99_ms", "TPOT at p99", milliseconds},
      {"wait_p95_s", "Wait at p95", [](double seconds) { return readable(seconds * units::second); }},
      {"peak_kw", "Nameplate", [](double kw) { return readable(kw * units::kilowatt); }},
      {"capex_usd", "Capex", dollars},
      {"run_owned_usd", "Cost of the run", dollars},
      {"usd_per_million_output_tokens", "1M tokens", [](double cost) { return token_price_text(cost * units::usd); }},
      {"cheapest_option", "Cheapest", rounded},
      {"buy_npv_usd", "NPV of buying", dollars}};
  for (const std::string& key : extra_keys) columns.push_back({key, key, rounded});
  return columns;
}

// The table has room only for a reason's first sentence.
std::string problem_text(const Value& row) {
  const std::string& problem = row.find("problem")->text();
  if (problem.empty() && *row.find("meets_targets") == Value(false)) return "Misses the targets";
  return problem.substr(0, problem.find(". "));
}

Table rows_table(const Grid& grid, std::vector<ShownColumn> columns, const Value& rows) {
  std::erase_if(columns, [&](const ShownColumn& column) {
    return std::ranges::all_of(rows.items(),
                               [&](const Value& row) { return row.find(column.key)->is(Value::Type::null); });
  });
  Table table;
  for (const auto& [key, values] : grid.variations()) table.columns.push_back({key.substr(key.rfind('.') + 1), false});
  for (const ShownColumn& column : columns) table.columns.push_back({column.title});
  table.columns.push_back({"", false});
  for (const Value& row : rows.items()) {
    std::vector<std::string>& cells = table.rows.emplace_back();
    for (const auto& [key, values] : grid.variations()) cells.push_back(plain_text(*row.find(key)));
    for (const ShownColumn& column : columns) {
      const Value& cell = *row.find(column.key);
      cells.push_back(cell.is(Value::Type::number) ? column.text(cell.number())
                      : cell.is(Value::Type::null) ? "-"
                                                   : plain_text(cell));
    }
    cells.push_back(problem_text(row));
  }
  return table;
}

}  // namespace

SweepRows::SweepRows(const Sweep& sweep, std::vector<std::string> extra_keys, Context& context)
    : sweep_(sweep), extra_keys_(std::move(extra_keys)) {
  if (extra_keys_.empty()) return;
  Value report;
  try {
    report = core::present(sweep.sample(), simulate(sweep.sample(), options(), context)).data;
  } catch (const InputError&) {
    return;  // its row will say why, and the keys go unchecked
  }
  for (const std::string& key : extra_keys_) check_key(report, key);
}

std::vector<std::string> SweepRows::keys() const {
  std::vector<std::string> keys;
  const Value blank = row({0, sweep_.grid().at(0)});
  for (const Member& member : blank.members()) keys.push_back(member.key);
  return keys;
}

Value SweepRows::row(const SweptDesign& swept) const {
  const Design* design = swept.design.get();
  Value row = Value::object({{"row", swept.row}});
  for (const auto& [key, value] : swept.settings) row.set(key, as_cell(value));
  if (design != nullptr) {
    Value figures = design_data(*design);
    std::ranges::move(figures.members(), std::back_inserter(row.members()));
  } else {
    for (const std::string& key : design_keys()) row.set(key, {});
    row.set("workable", false);
    row.set("problem", swept.refusal);
  }

  const Value report =
      design != nullptr && !extra_keys_.empty() ? core::present(*design, design->report).data : Value();
  for (const std::string& key : extra_keys_) {
    const Value* figure = report.at_path(key);
    row.set(key, figure != nullptr ? as_cell(*figure) : Value());
  }
  return row;
}

Answer SweepRows::present(Value rows) const {
  const ShownCurrency shown(sweep_.sample().scenario.finance.currency);
  Answer answer = answer_about(sweep_.sample(), "Sweep");
  const bool complete = count_of(rows.items()) == sweep_.size();
  Page page{"Sweep", {rows_table(sweep_.grid(), shown_columns(extra_keys_), rows)}};
  if (!complete) {
    page.blocks.emplace_back(
        Paragraph{fmt::format("Interrupted after {} of {} rows.", rows.items().size(), sweep_.size())});
  }
  answer.pages.push_back(std::move(page));
  answer.rows_key = "rows";
  answer.data.set("interrupted", !complete);
  answer.data.set("rows", std::move(rows));
  return answer;
}

}  // namespace flopcast::core
