#include "cli/command.hpp"
#include "engine/io/html.hpp"
#include "engine/present/report_answer.hpp"
#include "engine/study/report.hpp"
#include "models/scenario.hpp"

namespace flopcast::core {
namespace {

ExitStatus run(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Scenario scenario = invocation.scenario();
  const bool pictures = arguments.has("report");
  const Options options{.depth = pictures ? Depth::charts : Depth::report, .exact = arguments.has("exact")};
  const Report report = simulate(scenario, options, invocation.context());
  const Answer answer = present(scenario, report);
  if (arguments.has("report")) invocation.save("report", html_report(answer, scenario));
  return invocation.print(answer);
}

}  // namespace

Command simulate_command() {
  return {
      .name = "simulate",
      .summary = "MFU, days to train, power and cost: everything that a scenario describes.",
      .details = "A design that cannot work still gets its report, and exit status 3.",
      .scenarios = Times::once,
      .options = {{"report", "FILE.html", "Also write the report, with charts, as one web page."},
                  {"exact", "", "Simulate every rank and every step of each collective. Slow; for small clusters."}},
      .examples = {"flopcast simulate cluster.json",
                   "flopcast simulate cluster.json --set cluster.fabric.transport=roce --format json"},
      .run = run};
}

}  // namespace flopcast::core
