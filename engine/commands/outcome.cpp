#include "engine/commands/outcome.hpp"

#include "engine/io/workbook/workbook.hpp"
#include "engine/io/writers/chrome_trace.hpp"
#include "engine/io/writers/html.hpp"
#include "engine/present/report/assumptions_page.hpp"
#include "engine/present/report/dashboard.hpp"
#include "engine/study/report.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {

std::string html_report(const Outcome& outcome) { return html_report(outcome.answer, *outcome.scenario); }

void write_workbook(const std::string& path, const Outcome& outcome) {
  if (outcome.report) {
    return write_workbook(
        path, WorkbookDesign{outcome.scenario->scenario.name, outcome.scenario.get(), outcome.report.get()});
  }
  if (outcome.designs.empty()) return write_workbook(path, outcome.answer);
  std::vector<WorkbookDesign> sheets;
  sheets.reserve(outcome.designs.size());
  for (const auto& [label, scenario, report] : outcome.designs) sheets.push_back({label, scenario.get(), report.get()});
  write_workbook(path, sheets);
}

std::string timeline_of(const Outcome& outcome) { return chrome_trace(outcome.report->training.value().step); }

std::vector<Page> window_pages(const Outcome& outcome) {
  std::vector<Page> pages = outcome.answer.pages;
  pages.front() = dashboard(outcome.answer);
  return pages;
}

Page assumptions_of(const Resolved& scenario) { return assumptions_page(scenario); }

}  // namespace flopcast::core
