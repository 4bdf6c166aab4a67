#include "cli/design_options.hpp"
#include "engine/io/writers/chrome_trace.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/study/report.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

void save_files(Invocation& invocation, const Resolved& resolved, const Report& report, const Answer& answer) {
  const Arguments& arguments = invocation.arguments;
  save_report(invocation, answer, resolved);
  if (arguments.has("timeline")) invocation.save("timeline", chrome_trace(report.training->step));
  save_workbook(invocation, WorkbookDesign{resolved.scenario.name, &resolved, &report});
}

ExitStatus run_simulate(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Resolved resolved = invocation.scenario();
  if (arguments.has("timeline") && !resolved.scenario.model) {
    throw InputError("--timeline", "the scenario has no model, so there is no step to draw. Give it one.");
  }
  const bool pictures = arguments.has("report") || arguments.has("timeline");
  const Options options{.depth = pictures ? Depth::charts : Depth::report, .exact = arguments.has("exact")};
  const Report report = simulate(resolved, options, invocation.context());
  const Answer answer = present(resolved, report);
  save_files(invocation, resolved, report, answer);
  return invocation.print(answer);
}

}  // namespace

Command simulate_command() {
  return {
      .name = "simulate",
      .summary = "MFU, days to train, power and cost: everything that a scenario describes.",
      .details = "A design that cannot work still gets its report, and exit status 3.",
      .scenarios = Times::once,
      .options = {output_option("report", "FILE.html", "Also write the report, with charts, as one web page."),
                  output_option("workbook", "FILE.xlsx", "Also write the buy-versus-rent case, in live formulas."),
                  output_option("timeline", "FILE.json",
                                "Also write one step as a Chrome trace, which Perfetto opens."),
                  {"exact", "", "Simulate every rank and every step of each collective. Slow; for small clusters."}},
      .examples = {"flopcast simulate cluster.json",
                   "flopcast simulate cluster.json --report report.html --workbook case.xlsx",
                   "flopcast simulate cluster.json --set cluster.fabric.transport=roce --format json"},
      .run = run_simulate};
}

}  // namespace flopcast::core
