#include "cli/design_options.hpp"

#include "engine/io/html.hpp"
#include "engine/io/variation_reader.hpp"

namespace flopcast::core {

Option vary_option(Times times) {
  return {"vary", "KEY=A,B", "Try each value of a scenario key. Repeat it for every combination of several.", times};
}

Grid grid_of(const Arguments& arguments, int most) {
  std::vector<Variation> variations;
  for (const std::string& text : arguments.texts("vary")) variations.push_back(parse_variation(text));
  return {std::move(variations), most};
}

Option report_option() { return {"report", "FILE.html", "Also write one page with charts."}; }

Option workbook_option() { return {"workbook", "FILE.xlsx", "Also write an Excel workbook."}; }

void save_report(Invocation& invocation, const Answer& answer, const Scenario& scenario) {
  if (invocation.arguments.has("report")) invocation.save("report", html_report(answer, scenario));
}

}  // namespace flopcast::core
