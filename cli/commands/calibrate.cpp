#include "cli/measured_files.hpp"

namespace flopcast::core {
namespace {

ExitStatus run_calibrate(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (arguments.has("shipped") == arguments.has("FILE"))
    throw InputError("FILE", "give either files of your own measurements or --shipped.");
  const Outcome outcome = invocation.run(CalibrateRequest{invocation.library(), measured_files(invocation),
                                                          arguments.has("output"), arguments.text("date")});
  if (arguments.has("output")) invocation.save("output", outcome.fitted_catalog);
  return invocation.print(outcome.answer);
}

}  // namespace

Command calibrate_command() {
  return {.name = "calibrate",
          .summary = "Fits the model's constants to your own runs and logs.",
          .details =
              "Constants stay within their physical bounds, and near the catalog's unless the data says otherwise. A "
              "scenario uses the result through \"catalog\": \"FILE\".",
          .operands = {measured_files_operand()},
          .options = {measured_scenario_option(),
                      set_option(),
                      output_option("output", "FILE", "Write the constants as a catalog file."),
                      {"date", "DATE", "The date of the measurements, to record in it."},
                      {"shipped", "",
                       "Fit the shipped measurements from the unfitted catalog, as the shipped constants were."},
                      {"serving", "", "With --shipped, fit those of inference, which rest on the fit of the others."}},
          .examples = {"flopcast calibrate our-runs.csv --output ours.json",
                       "flopcast calibrate all_reduce.log --scenario cluster.json --output ours.json",
                       "flopcast calibrate megatron.log --scenario job.json --output ours.json"},
          .run = run_calibrate};
}

}  // namespace flopcast::core
