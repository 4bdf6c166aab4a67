#include "engine/io/workbook/workbook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <functional>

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
                  std::span<const ModelLayout* const> earlier) {
  const std::optional<CostRisk>& risk = design.report->cost.detail->risk;
  const Findings findings = design.report->findings();
  ModelSheets sheets(file, layout);
  write_summary(sheets, design.name, *design.resolved, risk, findings);
  write_inputs(sheets, earlier.empty() ? nullptr : earlier.front());
  write_bill(sheets, earlier);
  write_calculations(sheets);
  write_rent_table(sheets);
  write_sensitivity(sheets, risk);
  write_checks(sheets, findings);
  write_sources(sheets, *design.resolved);
  write_scenario(sheets, *design.resolved);
}

// Of the results that are charted, and below them all.
struct ResultRows {
  std::optional<int> billion_tokens, million_served;
  int present_cost_of_owning = 0, next = 0;
};

ResultRows write_results(Sheet& sheet, int row, const std::deque<ModelLayout>& layouts) {
  using LineOf = std::function<std::optional<LineId>(const CostModel&)>;
  // Returns the row, which is left out if no design has the line.
  const auto add = [&](std::string_view label, const LineOf& line_of) -> std::optional<int> {
    int column = 0;
    bool shown = false;
    for (const ModelLayout& layout : layouts) {
      ++column;
      const std::optional<LineId> line = line_of(layout.model());
      if (line) show(sheet, row, column, layout, *line);
      shown = shown || line;
    }
    if (!shown) return std::nullopt;
    sheet.put(row, 0, label);
    return row++;
  };
  const auto of_run = [](LineId TrainingRunInputs::* line) {
    return [line](const CostModel& model) {
      const auto& run = model.inputs.fixed.run;
      return run ? std::optional(*run.*line) : std::nullopt;
    };
  };
  const auto section = [&](const char* title) { sheet.band(row++, title, 1 + count_of(layouts)); };
  ResultRows rows;
  section("The design");
  add("GPUs", [](const CostModel& model) { return model.inputs.fixed.gpus; });
  add("IT nameplate power, kW", [](const CostModel& model) { return model.inputs.fixed.peak_kw; });
  add("Utilization", [](const CostModel& model) { return model.inputs.utilization; });
  add("MFU", of_run(&TrainingRunInputs::mfu));
  add("Goodput", of_run(&TrainingRunInputs::goodput));
  add("Days to train", of_run(&TrainingRunInputs::days));
  section("Owning it");
  add("Capex", [](const CostModel& model) { return model.owning.capex; });
  add("Total cost, net of resale", [](const CostModel& model) { return model.owning.statement.total; });
  add("A GPU-hour, levelized and before tax",
      [](const CostModel& model) { return model.owning.statement.pretax_per_gpu_hour; });
  add("The training run", [](const CostModel& model) { return model.owning.statement.run; });
  rows.billion_tokens =
      add("A billion tokens", [](const CostModel& model) { return model.owning.statement.per_billion_tokens; });
  const auto of_tokens = [](TokenSource source) {
    return [source](const CostModel& model) {
      return model.tokens ? std::optional((*model.tokens)[source].per_million) : std::nullopt;
    };
  };
  rows.million_served = add("A million output tokens served", of_tokens(TokenSource::buy));
  add("The same, rented on demand", of_tokens(TokenSource::on_demand));
  add("The same, from the API", of_tokens(TokenSource::api));
  add("Share at estimated prices", [](const CostModel& model) { return model.outlay.estimated_share; });
  section("Present cost");
  for (const Sourcing sourcing : all_sourcings) {
    if (sourcing == Sourcing::buy) rows.present_cost_of_owning = row;
    add(title_of(sourcing), [sourcing](const CostModel& model) { return model.statement(sourcing).present_cost; });
  }
  section("Buy or rent");
  add("Cheapest option", [](const CostModel& model) { return model.verdict.cheapest; });
  add("NPV of buying, against the cheaper rental", [](const CostModel& model) { return model.verdict.npv; });
  add("Payback against it, months", [](const CostModel& model) { return model.verdict.payback_months; });
  add("Break-even utilization, against on demand",
      [](const CostModel& model) { return model.verdict.break_even_utilization; });
  rows.next = row;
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
  sheet.heading(
      "Designs side by side",
      "Inputs and prices that designs share are on the first one's sheets. Rank designs by the cost of the same "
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
  const ResultRows rows = write_results(sheet, header_row + 1, layouts);

  const int below = write_caveats(sheet, rows.next, designs, layouts);

  const std::string title = rows.billion_tokens   ? "Cost of a billion tokens, owned"
                            : rows.million_served ? "Cost of a million output tokens, owned"
                                                  : "Present cost of owning";
  const auto across = [count](int row) { return CellRange{"Comparison", row, 1, 1, count}; };
  const CellRange costs =
      across(rows.billion_tokens.value_or(rows.million_served.value_or(rows.present_cost_of_owning)));
  sheet.add_chart(below + 1, 0,
                  {SheetChart::Kind::columns,
                   title,
                   "",
                   {{title, across(header_row), costs}},
                   format_sign(layouts.front().currency().code) + "#,##0"},
                  860, 300);
}

}  // namespace

void write_workbook(const std::string& path, const WorkbookDesign& design) {
  const CostModel model = analysed_model(*design.report);
  Spreadsheet file(design.name);
  write_design(file, design, ModelLayout(model, 0), {});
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
  std::vector<const ModelLayout*> earlier;
  for (const ModelLayout& layout : layouts) {
    write_design(file, designs[earlier.size()], layout, earlier);
    earlier.push_back(&layout);
  }
  file.save(path);
}

}  // namespace flopcast::core
