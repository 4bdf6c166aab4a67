#include "cli/command.hpp"
#include "engine/present/report_answer.hpp"
#include "engine/study/report.hpp"
#include "models/scenario.hpp"

namespace flopcast::core {
namespace {

ExitStatus run(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Scenario scenario = invocation.scenario();
  const Options options{.depth = Depth::report, .exact = arguments.has("exact")};
  const Report report = simulate(scenario, options, invocation.context());
  return invocation.print(present(scenario, report));
}

}  // namespace

Command simulate_command() {
  return {
      .name = "simulate",
      .summary = "MFU, days to train, power and cost: everything that a scenario describes.",
      .details = "A design that cannot work still gets its report, and exit status 3.",
      .scenarios = Times::once,
      .options = {{"exact", "", "Simulate every rank and every step of each collective. Slow; for small clusters."}},
      .examples = {"flopcast simulate cluster.json",
                   "flopcast simulate cluster.json --set cluster.fabric.transport=roce --format json"},
      .run = run};
}

}  // namespace flopcast::core
