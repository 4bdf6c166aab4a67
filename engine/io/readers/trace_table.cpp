#include "engine/io/readers/trace_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

std::vector<std::string> with_time_units(std::vector<std::string> names) {
  for (const std::string& name : std::vector(names)) {
    for (const char* unit :
         {"s", "sec", "secs", "seconds", "ms", "min", "mins", "minutes", "h", "hr", "hrs", "hours", "days"}) {
      names.push_back(fmt::format("{}_{}", name, unit));
    }
  }
  return names;
}

// In the order of JobTable::Column.
std::vector<TableColumn> job_columns() {
  return {{with_time_units({"submit_time", "submit", "submitted", "submitted_time", "submitted_at", "submission_time",
                            "submission", "timestamp", "arrival_time", "arrival", "creation_time", "created_at",
                            "created", "eligible"})},
          {{"start_time", "start", "started", "started_at", "scheduled_time"}},
          {with_time_units(
              {"duration", "elapsed", "elapsedraw", "elapsed_time", "run_time", "running_time", "execution_time"})},
          {with_time_units({"time_limit", "timelimitraw", "requested_time", "req_time", "walltime_limit", "estimate"})},
          {{"gpus", "num_gpus", "gpu_num", "num_gpu", "gpu_count", "n_gpus", "n_gpu", "number_of_gpus", "gpu_request",
            "gpus_requested", "requested_gpus", "req_gpus", "alloc_gpus", "total_gpus", "gpu"}},
          {{"gpu_milli"}},
          {{"worker_num"}},
          {{"AllocTRES", "AllocGRES", "ReqTRES", "ReqGRES"}},
          {{"team", "account", "vc", "project", "organization", "group", "tenant", "namespace", "cluster", "user"}},
          {{"priority"}},
          {{"JobIDRaw", "JobID"}},
          {{"cluster"}},
          {{"JobName"}},
          {{"partition"}},
          {{"end_time", "end", "ended", "ended_at", "finish_time", "finished_at", "completion_time", "deletion_time"}}};
}

// The end is asked for only if there is no duration: it is not needed then, and sacct may print it twice.
TableReader open_table(const TableSource& source, const std::vector<std::string>& headings) {
  const TableOptions options{.headings = headings, .free_text = {"JobName", "SubmitLine", "Comment"}};
  std::vector<TableColumn> columns = job_columns();
  columns[JobTable::end] = {};
  TableReader rows(source, columns, options);
  return rows.has(JobTable::duration) ? std::move(rows) : TableReader(source, job_columns(), options);
}

// Words such as "high" are not guessed at.
int priority_of_row(TableReader& rows, TraceBuilder& builder) {
  if (rows.blank(JobTable::priority)) return 0;
  if (!cell_number(rows.text(JobTable::priority))) {
    builder.assume(
        "The trace has priorities that are not numbers, and they count as 0. Give numbers, the higher first.");
    return 0;
  }
  const double priority = rows.whole_number(JobTable::priority).value_or(0);
  if (std::abs(priority) <= most_priority) return static_cast<int>(priority);
  rows.refuse(JobTable::priority, "is out of range. Give at most a billion, either way.");
  return 0;
}

}  // namespace

JobTable::JobTable(const TableSource& source, const std::vector<std::string>& headings, TraceBuilder& builder)
    : rows_(open_table(source, headings)), builder_(builder) {
  check_columns();
  if (!rows_.has(submit)) builder.assume("The trace has no submit times, so its start times stand for them.");
}

void JobTable::check_columns() const {
  std::vector<std::string> missing;
  if (!rows_.has(submit) && !rows_.has(start))
    missing.emplace_back("the submit time (submit_time, timestamp or Submit)");
  if (!rows_.has(duration) && !(rows_.has(start) && rows_.has(end))) {
    missing.emplace_back("the duration (duration or Elapsed, or else start_time and end_time)");
  }
  if (!rows_.has(gpus) && !rows_.has(resources))
    missing.emplace_back("the GPUs (gpus, num_gpus, gpu_num or AllocTRES)");
  if (missing.empty()) return;
  throw InputError("",
                   fmt::format("a column is missing for {}. The header has: {}. Add or rename columns; if the file has "
                               "no header, list its columns in demand.trace_columns.",
                               joined(missing, ", and for "), clipped(joined(rows_.headings()), 200)),
                   rows_.header_origin());
}

std::optional<Seconds> JobTable::duration_of_row() {
  if (rows_.has(duration)) return rows_.duration(duration);
  const std::optional<Seconds> began = rows_.time(start), ended = rows_.time(end);
  return began && ended ? std::optional(*ended - *began) : std::nullopt;
}

std::optional<FleetJob> JobTable::timed_job() {
  const std::optional<Seconds> submitted = rows_.time(rows_.has(submit) ? submit : start), length = duration_of_row();
  // Slurm writes words such as UNLIMITED and Partition_Limit.
  const bool limited = !rows_.blank(limit) && !is_letter(rows_.text(limit).front());
  const Seconds unit = limited && normalized(rows_.heading(limit)) == "timelimitraw" ? units::minute : units::second;
  const std::optional<Seconds> most = limited ? rows_.duration(limit, unit) : std::nullopt;
  if (rows_.row_refused()) return std::nullopt;
  if (submitted && length) return FleetJob{*submitted, *length, most.value_or(Seconds{})};
  builder_.skip({submitted ? "with no duration" : "with no submit time"}, rows_.row_origin());
  return std::nullopt;
}

void read_plain_jobs(JobTable& table, TraceBuilder& builder) {
  for (TableReader& rows = table.rows(); rows.next();) {
    std::optional<FleetJob> job = table.timed_job();
    if (!job) continue;
    const std::optional<double> gpus = rows.number(JobTable::gpus);
    const double share = rows.has(JobTable::gpu_milli) ? rows.number(JobTable::gpu_milli).value_or(1000) / 1000 : 1;
    const double workers = rows.has(JobTable::workers) ? rows.number(JobTable::workers).value_or(1) : 1;
    job->priority = priority_of_row(rows, builder);
    if (rows.row_refused()) continue;
    if (gpus) {
      job->gpus = *gpus * share * workers;
      builder.add(*job, rows.text(JobTable::team), rows.row_origin());
    } else {
      builder.skip({"with no GPU count"}, rows.row_origin());
    }
  }
}

}  // namespace flopcast::core
