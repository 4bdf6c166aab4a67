#include "cli/measured_files.hpp"

#include <filesystem>

#include "engine/io/measurement_files.hpp"
#include "engine/io/scenario_file.hpp"
#include "models/base/spelling.hpp"
#include "models/scenario.hpp"

namespace flopcast::core {

Operand measured_files_operand() {
  return {"FILE", "A table of runs (.csv or .tsv), or the output of nccl-tests.", Times::any};
}

Option measured_scenario_option() {
  return {"scenario", "FILE",
          "The cluster that was measured. Logs need it; for a table it gives whatever the columns leave out."};
}

std::vector<Measurement> measured_files(Invocation& invocation) {
  const std::optional<std::string> scenario = invocation.arguments.text("scenario");
  const Document base = scenario ? load_document(*scenario) : Document{};
  std::vector<Measurement> all;
  for (const std::string& path : invocation.arguments.texts("FILE")) {
    const std::string extension = folded(std::filesystem::path(path).extension().string());
    const bool table = extension == ".csv" || extension == ".tsv";
    if (!table && !scenario) {
      throw InputError(
          "--scenario",
          "missing, and \"" + path +
              "\" is read as an nccl-tests log, which needs it. A table of runs must end in .csv or .tsv.");
    }
    for (Measurement& each :
         table ? read_runs({path}, base) : read_logged_collectives(path, resolve(base, invocation.library())))
      all.push_back(std::move(each));
  }
  return all;
}

}  // namespace flopcast::core
