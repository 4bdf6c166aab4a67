#pragma once
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "engine/io/readers/trace_builder.hpp"
#include "engine/io/readers/trace_columns.hpp"

namespace flopcast::core {

// From sacct or from Slurm's database.
bool is_slurm_table(const TableReader& table);
bool has_limits_in_minutes(const TableReader& table);
// As a spreadsheet leaves a long one: 1.23457E+11.
bool is_rounded_id(std::string_view id);

struct SlurmGpus {
  double gpus = 0;
  double unsized_shards = 0;  // held in place of GPUs, with no word of how many make one
};

// What is Slurm's own in the row that a table is on: its steps and its TRES.
class SacctRows {
 public:
  SacctRows(TableReader& table, const TraceLayout& layout, TraceBuilder& builder)
      : table_(table), layout_(layout), builder_(builder) {}

  // To be asked of every row, in order.
  bool is_step();
  // Refuses the cell if it cannot be read.
  SlurmGpus gpus();
  void leave_out_shards(double shards, const TraceRow& row);
  // Warns of what was left out. Throws InputError if the table does not say which jobs had GPUs.
  void finish();

 private:
  std::optional<SlurmGpus> gpus_in(std::string_view tres);
  std::optional<bool> lacks_job_fields() const;

  TableReader& table_;
  const TraceLayout& layout_;
  TraceBuilder& builder_;
  std::string last_id_;  // of a job, not a step
  std::optional<bool> ids_are_floats_;
  bool has_tres_ = false, has_gpus_ = false, has_mps_ = false;
  std::set<std::string, std::less<>> numbered_;  // the TRES that a site has added, where they go by number
  int shard_jobs_ = 0;
  Seconds shard_job_time_, shard_time_;
};

}  // namespace flopcast::core
