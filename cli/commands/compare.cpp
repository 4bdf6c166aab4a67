#include "cli/design_options.hpp"
#include "engine/present/designs/comparison_answer.hpp"
#include "engine/search/compare/comparison.hpp"

namespace flopcast::core {
namespace {

ExitStatus run_compare(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const std::vector<NamedDesign> inputs = named_designs(invocation.documents(), grid_of(invocation, most_compared));
  const Options options{arguments.has("workbook") ? Depth::report : Depth::figures};
  const Comparison comparison = compare(inputs, invocation.library(), options, invocation.context());
  const Answer answer = present(comparison);
  save_report(invocation, answer, *comparison.designs.front().design);
  std::vector<WorkbookDesign> sheets;
  sheets.reserve(comparison.designs.size());
  for (const auto& [label, design, cost] : comparison.designs) sheets.push_back({label, design.get(), &design->report});
  save_workbook(invocation, sheets);
  return invocation.print(answer);
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .summary = "Designs side by side, with what differs and what it is worth.",
          .details =
              "Each design gets its own best layout unless the scenario fixes one, and they are ranked on the "
              "cost of the same work. InfiniBand against RoCE also shows RoCE tuned and untuned, and where the "
              "answer would flip. The exit status is 3 if no design can work.",
          .scenarios = Times::at_least_once,
          .options = {vary_option(Times::any), report_option(), workbook_option()},
          .examples = {"flopcast compare cluster.json --vary cluster.fabric.transport=infiniband,roce",
                       "flopcast compare h100.json b200.json --workbook designs.xlsx"},
          .run = run_compare};
}

}  // namespace flopcast::core
