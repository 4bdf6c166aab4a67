#include "cli/design_options.hpp"

#include "engine/io/scenario/variation_reader.hpp"

namespace flopcast::core {

Option vary_option(Times times) {
  return {"vary", "KEY=A,B", "Try each value of a scenario key. Repeat it for every combination of several.", times};
}

std::vector<Variation> variations_of(const Invocation& invocation) {
  std::vector<Variation> variations;
  for (const std::string& text : invocation.arguments.texts("vary")) variations.push_back(parse_variation(text));
  for (const std::string& file : files_varied(variations)) invocation.outputs.protect(file);
  return variations;
}

Option report_option() { return output_option("report", "FILE.html", "Also write one page with charts."); }

Option workbook_option() { return output_option("workbook", "FILE.xlsx", "Also write an Excel workbook."); }

}  // namespace flopcast::core
