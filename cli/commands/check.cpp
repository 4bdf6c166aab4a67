#include "cli/command.hpp"
#include "engine/io/readers/nccl_log.hpp"
#include "engine/present/check_answer.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

ExitStatus run_check(Invocation& invocation) {
  const Resolved resolved = invocation.scenario();
  const std::optional<std::string> log = invocation.arguments.text("LOG");
  return invocation.print(check_answer(
      resolved, study_check(resolved, log ? read_nccl_log(*log) : std::vector<MeasuredSweep>{}, invocation.context())));
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .summary = "Is this measured cluster as fast as it should be?",
          .details =
              "A slow cluster gets the likely causes, and exit status 3. With no log, it lists the acceptance tests to "
              "run and what to expect.",
          .scenarios = Times::once,
          .operands = {{"LOG", "The output of nccl-tests or rccl-tests.", Times::optional}},
          .examples = {"flopcast check cluster.json", "flopcast check cluster.json all_reduce.log"},
          .run = run_check};
}

}  // namespace flopcast::core
