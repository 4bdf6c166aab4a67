#pragma once
#include "engine/io/readers/trace_builder.hpp"
#include "engine/io/readers/trace_columns.hpp"

namespace flopcast::core {

// Reads every row of a table that open_job_table gave.
void read_job_rows(TableReader& table, const TraceLayout& layout, TraceBuilder& builder);

}  // namespace flopcast::core
