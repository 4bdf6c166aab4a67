#include "cli/design_options.hpp"
#include "engine/present/designs/advice_answer.hpp"
#include "engine/search/compare/advice.hpp"

namespace flopcast::core {
namespace {

ExitStatus run_advise(Invocation& invocation) {
  const Resolved resolved = invocation.scenario();
  const Answer answer = present(advise(resolved, invocation.context()));
  save_report(invocation, answer, resolved);
  return invocation.print(answer);
}

}  // namespace

Command advise_command() {
  return {.name = "advise",
          .summary = "What to fix first: the obvious changes to a design, ranked by days and dollars.",
          .details =
              "It simulates a faster fabric, faster storage, another layout, FP8, better checkpoints and more "
              "spares, each alone, and gives the --set that applies each.",
          .scenarios = Times::once,
          .options = {report_option()},
          .examples = {"flopcast advise cluster.json"},
          .run = run_advise};
}

}  // namespace flopcast::core
