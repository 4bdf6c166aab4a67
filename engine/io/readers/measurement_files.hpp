#pragma once
#include "engine/io/readers/test_log.hpp"
#include "engine/io/table/table_rows.hpp"
#include "engine/search/calibration/measurement.hpp"

namespace flopcast::core {

struct RunTable {
  std::vector<Measurement> runs;
  std::vector<std::string> unused_columns;
};
// A table of training runs. `base` gives whatever its columns leave out. Rows of quality C, which rest on a major
// guess, are passed over.
RunTable read_runs(const TableSource& source, const Document& base);

struct LoggedMeasurements {
  std::vector<Measurement> measurements;
  std::vector<std::string> remarks;  // where the log and the scenario differ
};
// The collectives, serving tests or training runs of the log at `path`, taken to have run on the scenario's cluster.
LoggedMeasurements logged_measurements(const TestLog& log, const std::string& path, const Resolved& resolved);

}  // namespace flopcast::core
