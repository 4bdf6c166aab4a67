#include "engine/io/workbook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "engine/io/csv_writer.hpp"
#include "engine/io/workbook/model_sheets.hpp"
#include "engine/study/report.hpp"
#include "models/base/numbers.hpp"
#include "models/scenario.hpp"

namespace flopcast::core {
namespace {

constexpr int header_row = ModelLayout::header_row, columns_on_a_page = 10;

CostModel analysed_model(const Report& report) {
  CostModel model = report.cost.detail->model;
  if (!report.cost.detail->analysed()) add_analysis(model);
  return model;
}

void write_design(Spreadsheet& file, const WorkbookDesign& design, const ModelLayout& layout,
                  const ModelLayout* shared) {
  const std::optional<CostRisk>& risk = design.report->cost.detail->risk;
  const Findings findings = design.report->findings();
  ModelSheets sheets(file, layout);
  write_summary(sheets, design.name, risk, findings);
  write_inputs(sheets, shared);
  write_bill(sheets);
  write_calculations(sheets);
  write_sensitivity(sheets, risk);
  write_checks(sheets, findings);
  write_sources(sheets);
  write_scenario(sheets, *design.scenario);
}

// Returns the row of each result.
std::map<std::string, int> write_results(Sheet& sheet, int row, const std::deque<ModelLayout>& layouts) {
  std::map<std::string, int> rows;
  const auto add = [&](const std::string& key, std::string_view label) {
    int column = 0;
    for (const ModelLayout& layout : layouts) {
      ++column;
      if (!layout.book().has(key)) continue;
      show(sheet, row, column, layout, layout.book()[key]);
      rows[key] = row;
    }
    if (rows.contains(key)) sheet.put(row++, 0, label);
  };
  const auto section = [&](const char* title, std::initializer_list<std::pair<const char*, const char*>> results) {
    sheet.band(row++, title, 1 + count_of(layouts));
    for (const auto& [key, label] : results) add(key, label);
  };
  section("The design", {{"gpus", "GPUs"},
                         {"peak_kw", "IT nameplate power, kW"},
                         {"utilization", "Utilization"},
                         {"run_mfu", "MFU"},
                         {"run_goodput", "Goodput"},
                         {"run_days", "Days to train"}});
  section("Owning it", {{"capex_usd", "Capex"},
                        {"buy_total_usd", "Total cost, net of resale"},
                        {"buy_cost_usd_per_gpu_hour", "An allocated GPU-hour"},
                        {"buy_run_usd", "The training run"},
                        {"buy_usd_per_billion_tokens", "A billion tokens"},
                        {"estimated_share", "Share at estimated prices"}});
  section("Present cost", {});
  for (const Sourcing sourcing : all_sourcings) add(key_of(sourcing, "present_cost_usd"), title_of(sourcing));
  section("Buy or rent", {{"cheapest", "Cheapest option"},
                          {"buy_npv_usd", "NPV of buying"},
                          {"payback_months", "Payback, months"},
                          {"break_even_utilization", "Break-even utilization"}});
  return rows;
}

void write_comparison(Sheet sheet, std::span<const WorkbookDesign> designs, const std::deque<ModelLayout>& layouts) {
  const int count = count_of(designs);
  sheet.heading("Designs side by side",
                "Inputs that designs share are on Inputs 1. Rank designs by the cost of the same "
                "work, such as a billion tokens, and not of the same hours.");
  std::vector<std::string> titles = {""};
  for (const WorkbookDesign& design : designs) {
    titles.push_back(fmt::format("{}. {}{}", titles.size(), design.name,
                                 workable(design.report->findings()) ? "" : " (cannot work)"));
  }
  sheet.set_widths({36});
  sheet.set_widths(std::vector(std::max(count, 4), 28.0), 1);
  sheet.header(header_row, titles);
  sheet.set_height(header_row, 48);
  sheet.freeze(header_row + 1, 1);
  sheet.fit_to_pages(1, 1);
  const std::map<std::string, int> rows = write_results(sheet, header_row + 1, layouts);

  const bool trains = rows.contains("buy_usd_per_billion_tokens");
  const std::string title = trains ? "Cost of a billion tokens, owned" : "Present cost of owning";
  const auto across = [count](int row) { return CellRange{"Comparison", row, 1, 1, count}; };
  const CellRange costs = across(rows.at(trains ? "buy_usd_per_billion_tokens" : "buy_present_cost_usd"));
  sheet.add_chart(rows.at("break_even_utilization") + 2, 0,
                  {SheetChart::Kind::columns, title, "", {{title, across(header_row), costs}}}, 860, 300);
}

// Each leaf of a list's items as a column, in the order of first appearance.
struct Grid {
  std::vector<std::string> keys;
  std::vector<std::vector<Value>> columns;
};

Grid grid_of(const Value& rows) {
  Grid grid;
  for (std::size_t row = 0; row < rows.items().size(); ++row) {
    for (Member& leaf : flattened(rows.items()[row])) {
      const auto column = std::ranges::find(grid.keys, leaf.key) - grid.keys.begin();
      if (column == count_of(grid.keys)) {
        grid.keys.push_back(leaf.key);
        grid.columns.emplace_back(rows.items().size());
      }
      grid.columns[column][row] = std::move(leaf.value);
    }
  }
  return grid;
}

std::string_view format_of_column(std::string_view key, const std::vector<Value>& values) {
  double largest = 0;
  bool whole = true, switches = false;
  for (const Value& value : values) {
    if (value.is(Value::Type::text)) return {};
    switches = switches || value.is(Value::Type::flag);
    largest = std::max(largest, std::abs(value.number()));
    whole = whole && value.number() == std::floor(value.number());
  }
  if (switches) return number_format_of(Measure::flag);
  if (key.find("usd") != key.npos) return number_format_of(largest < 1000 ? Measure::price : Measure::usd);
  if (whole || largest >= 1000) return number_format_of(Measure::count);
  return largest < 0.01 ? "General" : number_format_of(largest < 10 ? Measure::factor : Measure::number);
}

}  // namespace

void write_workbook(const std::string& path, const Scenario& scenario, const Report& report) {
  const CostModel model = analysed_model(report);
  Spreadsheet file(scenario.name);
  write_design(file, {scenario.name, &scenario, &report}, ModelLayout(model, 0), nullptr);
  file.save(path);
}

void write_workbook(const std::string& path, std::span<const WorkbookDesign> designs) {
  std::deque<CostModel> models;
  std::deque<ModelLayout> layouts;
  for (const WorkbookDesign& design : designs) {
    models.push_back(analysed_model(*design.report));
    layouts.emplace_back(models.back(), count_of(models));
  }
  Spreadsheet file("Designs side by side");
  write_comparison(file.add_sheet("Comparison"), designs, layouts);
  for (std::size_t i = 0; i < designs.size(); ++i)
    write_design(file, designs[i], layouts[i], i == 0 ? nullptr : &layouts.front());
  file.save(path);
}

void write_workbook(const std::string& path, const Answer& answer) {
  const Value* listed = answer.data.find(answer.rows_key);
  const Grid grid = grid_of(listed != nullptr ? *listed : Value::list({answer.data}));
  Spreadsheet file(answer.title);
  Sheet sheet = file.add_sheet("Results");
  sheet.heading(answer.title,
                "Simulated values, which do not recalculate. For a live model of one row, use simulate --workbook.");
  for (int column = 0; column < count_of(grid.keys); ++column) {
    const std::string& key = grid.keys[column];
    const std::vector<Value>& values = grid.columns[column];
    const CellStyle style{Look::plain, format_of_column(key, values)};
    std::size_t width = std::max<std::size_t>(key.size() + 2, 14);
    int row = header_row;
    sheet.header(row, {key}, style.number_format.empty() ? 1 : 0, column);
    for (const Value& value : values) {
      sheet.put(++row, column, value, style);
      width = std::max(width, value.text().size());
    }
    sheet.set_widths({static_cast<double>(std::min<std::size_t>(width, 60) + 2)}, column);
  }
  sheet.freeze(header_row + 1, 1);
  sheet.fit_to_pages(1 + count_of(grid.keys) / columns_on_a_page);
  if (!grid.keys.empty()) sheet.filter(header_row, count_of(grid.columns.front()), count_of(grid.keys));
  file.save(path);
}

}  // namespace flopcast::core
