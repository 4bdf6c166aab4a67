#include "engine/io/workbook/workbook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "engine/io/workbook/model_sheets.hpp"
#include "engine/study/report.hpp"
#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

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
  write_sources(sheets, *design.resolved);
  write_scenario(sheets, *design.resolved);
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
                          {"buy_npv_usd", "NPV of buying, against the cheaper rental"},
                          {"payback_months", "Payback against it, months"},
                          {"break_even_utilization", "Break-even utilization, against on demand"}});
  return rows;
}

// Returns the next row.
int write_caveats(Sheet& sheet, int row, std::span<const WorkbookDesign> designs,
                  const std::deque<ModelLayout>& layouts) {
  sheet.band(row, "How far to trust it", 1 + count_of(designs));
  sheet.put(row + 1, 0, "The step time may be out by");
  sheet.put(row + 2, 0, "Warnings, on its Checks sheet");
  sheet.put(row + 3, 0, "Checks");
  for (int i = 0; i < count_of(designs); ++i) {
    const Report& report = *designs[i].report;
    const auto warnings = std::ranges::count_if(
        report.findings(), [](const Finding& finding) { return finding.severity != Severity::note; });
    if (report.training)
      sheet.put(row + 1, i + 1, report.training->time_error, {Look::plain, number_format_of(Measure::share)});
    sheet.put(row + 2, i + 1, warnings, {warnings > 0 ? Look::alert : Look::plain, number_format_of(Measure::count)});
    sheet.formula(row + 3, i + 1, layouts[i].cell_name("all_checks"), checks_hold(layouts[i].book()) ? "OK" : "FAILS",
                  {Look::plain, "General"});
    sheet.mark_in_red(row + 3, i + 1, "FAILS");
  }
  return row + 4;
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
  sheet.set_widths({44});
  sheet.set_widths(std::vector(std::max(count, 4), 28.0), 1);
  sheet.header(header_row, titles);
  sheet.set_height(header_row, 48);
  sheet.freeze(header_row + 1, 1);
  sheet.fit_to_pages(1, 1);
  const std::map<std::string, int> rows = write_results(sheet, header_row + 1, layouts);

  const int below = write_caveats(sheet, rows.at("break_even_utilization") + 1, designs, layouts);

  const bool trains = rows.contains("buy_usd_per_billion_tokens");
  const std::string title = trains ? "Cost of a billion tokens, owned" : "Present cost of owning";
  const auto across = [count](int row) { return CellRange{"Comparison", row, 1, 1, count}; };
  const CellRange costs = across(rows.at(trains ? "buy_usd_per_billion_tokens" : "buy_present_cost_usd"));
  sheet.add_chart(below + 1, 0, {SheetChart::Kind::columns, title, "", {{title, across(header_row), costs}}}, 860, 300);
}

}  // namespace

void write_workbook(const std::string& path, const WorkbookDesign& design) {
  const CostModel model = analysed_model(*design.report);
  Spreadsheet file(design.name);
  write_design(file, design, ModelLayout(model, 0), nullptr);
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

}  // namespace flopcast::core
