#include "gui/studies.hpp"

#include <QStringList>

#include "engine/io/readers/nccl_log.hpp"
#include "engine/io/scenario/scenario_writer.hpp"
#include "engine/io/scenario/variation_reader.hpp"
#include "engine/present/check_answer.hpp"
#include "engine/present/designs/advice_answer.hpp"
#include "engine/present/designs/comparison_answer.hpp"
#include "engine/present/designs/plan_answer.hpp"
#include "engine/present/designs/sweep_answer.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/search/compare/advice.hpp"
#include "engine/search/compare/comparison.hpp"
#include "engine/search/plan/plan.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/field.hpp"

namespace flopcast::gui {
namespace {

// A longer table is for the command line.
constexpr int most_rows_in_a_window = 500;

Grid grid_of(std::string_view text) {
  std::vector<Variation> variations;
  for (const std::string_view each : split(text, ';')) {
    if (!trimmed(each).empty()) variations.push_back(parse_variation(trimmed(each)));
  }
  return {std::move(variations), most_rows_in_a_window};
}

Outcome swept(const Document& document, const Grid& grid, const Library& library, Context& context) {
  const Sweep sweep(document, grid, {}, library);
  const SweepRows layout(sweep, {}, context);
  Value rows = Value::list();
  sweep.run(0, layout.options(), context, [&](const SweptDesign& design) { rows.push(layout.row(design)); });
  return {std::make_shared<const Resolved>(sweep.sample()), layout.present(std::move(rows))};
}

}  // namespace

Answer simulated(const Resolved& resolved, Depth depth, Context& context) {
  return present(resolved, simulate(resolved, {.depth = depth}, context));
}

Study comparison(const std::vector<Document>& designs, const std::string& variations, const SharedLibrary& library) {
  return [=](Context& context) {
    const Grid grid = grid_of(variations);
    if (designs.size() == 1 && grid.size() > most_compared) return swept(designs.front(), grid, *library, context);
    // As deep as a workbook of it would need.
    const Comparison result = compare(named_designs(designs, grid), *library, {.depth = Depth::report}, context);
    Outcome outcome{result.designs.front().design, present(result)};
    for (const Compared& each : result.designs) outcome.designs.emplace_back(each.label, each.design);
    return outcome;
  };
}

Study advice(const Document& document, const SharedLibrary& library) {
  return [=](Context& context) {
    const Advice result = advise(resolve(document, *library), context);
    return Outcome{result.baseline, present(result)};
  };
}

Study cluster_plan(const Document& document, const SharedLibrary& library) {
  return [=](Context& context) {
    const auto resolved = std::make_shared<const Resolved>(resolve(document, *library));
    const Plan result = plan(*resolved, context);
    Outcome outcome{result.designs.empty() ? resolved : result.designs.front().design,
                    with_portable_scenarios(present(*resolved, result))};
    for (std::size_t row = 0; row < result.designs.size(); ++row) {
      const SharedDesign& design = result.designs[row].design;

      outcome.designs.emplace_back(std::to_string(row + 1) + ". " + design->scenario.name, design);
    }
    return outcome;
  };
}

Study log_check(const Document& document, const SharedLibrary& library, const std::string& log_path) {
  return [=](Context& context) {
    const auto resolved = std::make_shared<const Resolved>(resolve(document, *library));
    return Outcome{resolved, check_answer(*resolved, study_check(*resolved, read_nccl_log(log_path), context))};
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
