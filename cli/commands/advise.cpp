#include "cli/design_options.hpp"

namespace flopcast::core {
namespace {

ExitStatus run_advise(Invocation& invocation) { return invocation.answer(AdviseRequest{invocation.scenario()}); }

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
