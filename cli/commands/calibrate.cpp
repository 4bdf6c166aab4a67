#include "cli/measured_files.hpp"
#include "engine/io/json/json.hpp"
#include "engine/io/readers/shipped_measurements.hpp"
#include "engine/io/scenario/standard_library.hpp"
#include "engine/present/calibration_answer.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

ExitStatus run_calibrate(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const bool shipped = arguments.has("shipped");
  if (shipped == arguments.has("FILE"))
    throw InputError("FILE", "give either files of your own measurements or --shipped.");
  Library library = invocation.library();
  if (shipped) library.catalog = unfitted_catalog();
  const std::vector<Measurement> measurements = shipped ? shipped_measurements() : measured_files(invocation);
  const Calibration calibration = calibrate(measurements, library, invocation.context());
  if (arguments.has("output")) {
    const Provenance provenance{FigureKind::fitted,
                                "flopcast calibrate " + (shipped ? "--shipped" : joined(arguments.texts("FILE"), " ")),
                                arguments.text("date").value_or(shipped ? library.catalog.version() : "")};
    Value file = catalog_file(calibration, nullptr, library.catalog, provenance);
    if (shipped) {
      Library fitted = library;
      fitted.catalog.add(file);
      const Calibration held_out = validate(measurements, fitted, &library.catalog, invocation.context());
      file = catalog_file(calibration, &held_out, library.catalog, provenance);
    }
    invocation.save("output", json_text(file));
  }
  return invocation.print(calibration_answer(calibration, library.catalog));
}

}  // namespace

Command calibrate_command() {
  return {.name = "calibrate",
          .summary = "Fits the model's constants to your own runs and nccl-tests logs.",
          .details =
              "Constants stay within their physical bounds, and near the catalog's unless the data says otherwise. A "
              "scenario uses the result through \"catalog\": \"FILE\".",
          .operands = {measured_files_operand()},
          .options = {measured_scenario_option(),
                      set_option(),
                      output_option("output", "FILE", "Write the constants as a catalog file."),
                      {"date", "DATE", "The date of the measurements, to record in it."},
                      {"shipped", "",
                       "Fit the shipped measurements from the unfitted catalog, as the shipped constants were."}},
          .examples = {"flopcast calibrate our-runs.csv --output ours.json",
                       "flopcast calibrate all_reduce.log --scenario cluster.json --output ours.json"},
          .run = run_calibrate};
}

}  // namespace flopcast::core
