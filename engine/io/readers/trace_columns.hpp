#pragma once
#include <string>
#include <vector>

#include "engine/io/table/table_reader.hpp"
#include "models/demand/trace_layout.hpp"

namespace flopcast::core {

// Those that the user can name come first.
namespace job_column {
enum Column {
  submit,
  start,
  end,
  duration,
  limit,
  gpus,
  instances,
  tres,
  team,
  priority,
  id,
  state,
  gpu_milli,
  cluster,
  name,
  partition
};
}  // namespace job_column

// A table with a job a row, under the user's headings or those of schedulers and published traces. `headings` serve if
// the file has none. Throws InputError, which names every column that is missing.
TableReader open_job_table(const TableSource& source, const std::vector<std::string>& headings,
                           const TraceLayout& layout);

// The GPUs that a 1 in the table stands for. Throws InputError.
double gpu_unit(const TableReader& table, const TraceLayout& layout);

}  // namespace flopcast::core
