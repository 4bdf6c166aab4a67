#include "cli/measured_files.hpp"

namespace flopcast::core {

Operand measured_files_operand() {
  return {"FILE",
          "A table of runs or serving tests (.csv or .tsv), or the output of nccl-tests, Megatron-LM, torchtitan or "
          "vllm bench serve.",
          Times::any};
}

Option measured_scenario_option() {
  return {"scenario", "FILE",
          "The cluster that was measured. Logs need it; for a table it gives whatever the columns leave out."};
}

MeasuredFiles measured_files(Invocation& invocation) {
  const bool serving = invocation.arguments.has("serving");
  if (!invocation.arguments.has("FILE")) return {.only_serving = serving};
  if (serving) throw InputError("--serving", "picks among the shipped measurements. Leave it out with your own files.");
  const std::optional<std::string> scenario = invocation.arguments.text("scenario");
  return {invocation.arguments.texts("FILE"), scenario ? invocation.load(*scenario) : invocation.document(),
          scenario.has_value(), invocation.notify()};
}

}  // namespace flopcast::core
