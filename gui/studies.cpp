#include "gui/studies.hpp"

#include <QStringList>

#include "engine/io/scenario/variation_reader.hpp"
#include "models/schema/field.hpp"

namespace flopcast::gui {

Study comparison(const std::vector<Document>& designs, const std::vector<std::string>& variations,
                 const SharedLibrary& library) {
  // A longer table is for the command line.
  constexpr int most_rows_in_a_window = 500;
  return [=] {
    // As deep as a workbook of it would need.
    CompareRequest request{.library = library, .documents = designs, .depth = Depth::report};
    std::ranges::transform(variations, std::back_inserter(request.variations), parse_variation);
    return comparison_or_sweep(std::move(request), most_rows_in_a_window);
  };
}

QString problems_text(const std::vector<Problem>& problems) {
  constexpr std::size_t most_shown = 4;
  QStringList lines;
  for (std::size_t i = 0; i < std::min(problems.size(), most_shown); ++i) {
    const Problem& problem = problems[i];
    // A field has its row in the form, and a line number would be that of the file as it was opened.
    const bool is_field = Scenario::record().at_path(problem.key) != nullptr && !problem.key.empty();
    lines << qt(is_field ? problem.key + ": " + problem.message : problem.text());
  }
  if (problems.size() > most_shown) lines << QString("And %1 more.").arg(problems.size() - most_shown);
  return lines.join('\n');
}

}  // namespace flopcast::gui
