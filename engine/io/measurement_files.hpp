#pragma once
#include "engine/io/table_rows.hpp"
#include "engine/study/measurement.hpp"
#include "models/schema/catalog.hpp"

namespace flopcast::core {

// A table of training runs. `base` gives whatever its columns leave out. Rows of quality C, which rest on a major
// guess, are passed over.
std::vector<Measurement> read_runs(const TableSource& source, const Document& base);
// The tests of an nccl-tests log, taken to have run on the scenario's cluster.
std::vector<Measurement> read_logged_collectives(const std::string& path, const Scenario& scenario);

// The runs, collectives and kernels that ship with the program.
std::vector<Measurement> shipped_measurements();
// The catalog before it was fitted to them.
Catalog unfitted_catalog();

}  // namespace flopcast::core
