#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "engine/commands/handlers.hpp"
#include "engine/io/json/json.hpp"
#include "engine/io/readers/measurement_files.hpp"
#include "engine/io/readers/serving_tests.hpp"
#include "engine/io/readers/shipped_measurements.hpp"
#include "engine/io/readers/test_log.hpp"
#include "engine/io/scenario/standard_library.hpp"
#include "engine/present/calibration_answer.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

std::string why_scenario(std::optional<LogKind> kind, const std::string& path) {
  if (kind == LogKind::serving)
    return fmt::format("missing, and the benchmark \"{}\" names no GPU or layout. Give the service's.", path);
  if (kind == LogKind::training)
    return fmt::format("missing, and the training log \"{}\" does not describe the cluster. Give the job's.", path);
  return fmt::format(
      "missing, and \"{}\" is read as an nccl-tests log, which needs it. A table of runs must end in .csv or .tsv.",
      path);
}

std::vector<Measurement> measurements_in(const std::string& path, const MeasuredFiles& files, const Library& library) {
  const std::string extension = normalized(std::filesystem::path(path).extension().string());
  if (extension == ".csv" || extension == ".tsv") {
    RunTable table = (holds_serving_tests({path}) ? read_serving_tests : read_runs)({path}, files.base);
    if (!table.unused_columns.empty() && files.notify)
      files.notify(fmt::format("{}: these columns are not used: {}.", path, joined(table.unused_columns)));
    return std::move(table.runs);
  }
  std::error_code unknown;
  const std::optional<LogKind> kind =
      std::filesystem::is_regular_file(path, unknown) ? log_kind_of(path) : std::nullopt;
  if (!kind && extension == ".json") {
    throw InputError(
        "FILE",
        fmt::format("\"{0}\" is not a file of measurements. To check a scenario, run \"flopcast simulate {0}\".",
                    path));
  }
  if (!files.describes_cluster && kind != LogKind::fabric) throw InputError("--scenario", why_scenario(kind, path));
  const TestLog log = read_test_log(path);
  if (log.fabric) {
    throw InputError("FILE", fmt::format("\"{0}\" is the output of ibnetdiscover, which has nothing to fit. Run "
                                         "\"flopcast check SCENARIO {0}\".",
                                         path));
  }
  LoggedMeasurements logged = logged_measurements(log, path, resolve(files.base, library));
  for (const std::string& remark : logged.remarks) {
    if (files.notify) files.notify(remark);
  }
  return std::move(logged.measurements);
}

std::vector<Measurement> measurements_of(const MeasuredFiles& files, const Library& library) {
  if (files.paths.empty()) return files.only_serving ? shipped_serving_measurements() : shipped_measurements();
  std::vector<Measurement> all;
  for (const std::string& path : files.paths) {
    for (Measurement& measurement : measurements_in(path, files, library)) all.push_back(std::move(measurement));
  }
  return all;
}

// Serving is fitted last and by itself, on the kernels and collectives as they were fitted.
Catalog catalog_before(const MeasuredFiles& shipped) {
  return shipped.only_serving ? catalog_before_serving() : unfitted_catalog();
}

}  // namespace

Outcome handle(const ValidateRequest& request, Context& context) {
  const Library& library = *request.library;
  const bool hold_out = request.hold_out && request.measured.paths.empty();
  const auto validated = [&](const MeasuredFiles& files) {
    const Catalog unfitted = catalog_before(files);
    return validate(measurements_of(files, library), library, hold_out ? &unfitted : nullptr, context);
  };
  Calibration all = validated(request.measured);
  if (request.measured.paths.empty() && !request.measured.only_serving)
    std::ranges::move(validated({.only_serving = true}).rows, std::back_inserter(all.rows));
  return {validation_answer(all, library.catalog)};
}

Outcome handle(const ConstantsRequest& request, Context& /*context*/) {
  return {constants_answer(request.library->catalog)};
}

Outcome handle(const CalibrateRequest& request, Context& context) {
  const bool shipped = request.measured.paths.empty();
  Library library = *request.library;
  if (shipped) library.catalog = catalog_before(request.measured);
  const std::vector<Measurement> measurements = measurements_of(request.measured, library);
  const Calibration calibration = calibrate(measurements, library, context);
  Outcome outcome{calibration_answer(calibration, library.catalog)};
  if (!request.wants_catalog) return outcome;

  const std::string option = request.measured.only_serving ? "--shipped --serving" : "--shipped";
  const Provenance provenance{FigureKind::fitted,
                              "flopcast calibrate " + (shipped ? option : joined(request.measured.paths, " ")),
                              request.date.value_or(shipped ? library.catalog.version() : "")};
  Value file = catalog_file(calibration, nullptr, library.catalog, provenance);
  if (shipped) {
    Library fitted = library;
    fitted.catalog.add(file);
    const Calibration held_out = validate(measurements, fitted, &library.catalog, context);
    file = catalog_file(calibration, &held_out, library.catalog, provenance);
  }
  outcome.fitted_catalog = json_text(file);
  return outcome;
}

}  // namespace flopcast::core
