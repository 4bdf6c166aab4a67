#pragma once
#include <optional>

#include "engine/io/readers/trace_builder.hpp"
#include "engine/io/table/table_reader.hpp"

namespace flopcast::core {

// A table with a job a row, under the headings that schedulers and published traces use.
class JobTable {
 public:
  enum Column {
    submit,
    start,
    duration,
    limit,
    gpus,
    gpu_milli,
    workers,
    resources,
    team,
    priority,
    id,
    cluster,
    name,
    partition,
    end
  };

  // `headings` serve if the file has none. Throws InputError, which names every column that is missing.
  JobTable(const TableSource& source, const std::vector<std::string>& headings, TraceBuilder& builder);

  TableReader& rows() { return rows_; }
  // The row's times, or none if it is skipped or refused.
  std::optional<FleetJob> timed_job();

 private:
  void check_columns() const;
  std::optional<Seconds> duration_of_row();

  TableReader rows_;
  TraceBuilder& builder_;
};

// For a table with a column of GPU counts.
void read_plain_jobs(JobTable& table, TraceBuilder& builder);
// For a table with Slurm's resources.
void read_sacct_jobs(JobTable& table, TraceBuilder& builder);

}  // namespace flopcast::core
