#include "cli/design_options.hpp"

#include "engine/io/scenario/scenario_paths.hpp"
#include "engine/io/scenario/variation_reader.hpp"
#include "engine/io/writers/html.hpp"

namespace flopcast::core {

Option vary_option(Times times) {
  return {"vary", "KEY=A,B", "Try each value of a scenario key. Repeat it for every combination of several.", times};
}

Grid grid_of(const Invocation& invocation, int most) {
  std::vector<Variation> variations;
  for (const std::string& text : invocation.arguments.texts("vary")) variations.push_back(parse_variation(text));
  Grid grid(std::move(variations), most);
  for (const std::string& file : files_varied(grid)) invocation.outputs.protect(file);
  return grid;
}

std::vector<std::string> files_varied(const Grid& grid) {
  std::vector<std::string> files;
  for (const auto& [key, values] : grid.variations()) {
    for (const Value& value : values) std::ranges::copy(files_named(key, value), std::back_inserter(files));
  }
  return files;
}

Option report_option() { return output_option("report", "FILE.html", "Also write one page with charts."); }

Option workbook_option() { return output_option("workbook", "FILE.xlsx", "Also write an Excel workbook."); }

void save_report(Invocation& invocation, const Answer& answer, const Resolved& resolved) {
  if (invocation.arguments.has("report")) invocation.save("report", html_report(answer, resolved));
}

}  // namespace flopcast::core
