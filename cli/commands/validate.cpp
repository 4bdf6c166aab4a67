#include "cli/measured_files.hpp"
#include "engine/io/readers/shipped_measurements.hpp"
#include "engine/io/scenario/standard_library.hpp"
#include "engine/present/calibration_answer.hpp"

namespace flopcast::core {
namespace {

ExitStatus run_validate(Invocation& invocation) {
  const Library& library = invocation.library();
  if (invocation.arguments.has("constants")) return invocation.print(constants_answer(library.catalog));
  const bool own = invocation.arguments.has("FILE"), hold_out = !own && !invocation.arguments.has("quick");
  const Catalog unfitted = unfitted_catalog();
  const std::vector<Measurement> measurements = own ? measured_files(invocation) : shipped_measurements();
  return invocation.print(validation_answer(
      validate(measurements, library, hold_out ? &unfitted : nullptr, invocation.context()), library.catalog));
}

}  // namespace

Command validate_command() {
  return {.name = "validate",
          .summary = "The model's error against measurements: those that ship with it, or your own.",
          .details =
              "With no files, each shipped source is left out of the fit in turn, which shows the error to expect on a "
              "new cluster.",
          .operands = {measured_files_operand()},
          .options = {measured_scenario_option(),
                      set_option(),
                      {"quick", "", "Skip the held-out figures."},
                      {"constants", "", "List the fitted constants instead."}},
          .examples = {"flopcast validate", "flopcast validate our-runs.csv --format csv"},
          .run = run_validate};
}

}  // namespace flopcast::core
