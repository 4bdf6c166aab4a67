#include "cli/measured_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "engine/io/readers/measurement_files.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/scenario/resolved.hpp"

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
  const Document base = scenario ? invocation.load(*scenario) : invocation.document();
  std::vector<Measurement> all;
  for (const std::string& path : invocation.arguments.texts("FILE")) {
    const std::string extension = normalized(std::filesystem::path(path).extension().string());
    if (extension == ".csv" || extension == ".tsv") {
      RunTable table = read_runs({path}, base);
      std::ranges::move(table.runs, std::back_inserter(all));
      if (!table.unused_columns.empty())
        invocation.tell(fmt::format("{}: these columns are not used: {}.", path, joined(table.unused_columns)));
    } else if (extension == ".json") {
      throw InputError(
          "FILE",
          fmt::format("\"{0}\" is not a file of measurements. To check a scenario, run \"flopcast simulate {0}\".",
                      path));
    } else if (!scenario) {
      throw InputError("--scenario", fmt::format("missing, and \"{}\" is read as an nccl-tests log, which needs it. A "
                                                 "table of runs must end in .csv or .tsv.",
                                                 path));
    } else {
      std::ranges::move(read_logged_collectives(path, resolve(base, invocation.library())), std::back_inserter(all));
    }
  }
  return all;
}

}  // namespace flopcast::core
