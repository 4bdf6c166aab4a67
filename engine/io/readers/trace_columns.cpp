#include "engine/io/readers/trace_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "models/base/format.hpp"
#include "models/base/numbers.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

struct LayoutKey {
  std::string_view key;
  TraceColumn TraceLayout::* member;
};

// In the order of job_column::Column.
constexpr std::array<LayoutKey, job_column::gpu_milli> layout_keys = {{{"submit", &TraceLayout::submit},
                                                                       {"start", &TraceLayout::start},
                                                                       {"end", &TraceLayout::end},
                                                                       {"duration", &TraceLayout::duration},
                                                                       {"time_limit", &TraceLayout::time_limit},
                                                                       {"gpus", &TraceLayout::gpus},
                                                                       {"instances", &TraceLayout::instances},
                                                                       {"tres", &TraceLayout::tres},
                                                                       {"team", &TraceLayout::team},
                                                                       {"priority", &TraceLayout::priority},
                                                                       {"id", &TraceLayout::id},
                                                                       {"state", &TraceLayout::state}}};

std::vector<std::string> with_time_units(std::vector<std::string> names) {
  for (const std::string& name : std::vector(names)) {
    for (const char* unit :
         {"s", "sec", "secs", "seconds", "ms", "min", "mins", "minutes", "h", "hr", "hrs", "hours", "days"}) {
      names.push_back(fmt::format("{}_{}", name, unit));
    }
  }
  return names;
}

TableColumn time_column(std::vector<std::string> names) {
  return {.names = with_time_units(std::move(names)), .holds_times = true};
}

// In the order of job_column::Column.
std::vector<TableColumn> usual_job_columns() {
  std::vector<TableColumn> columns = {
      time_column({"submit_time", "submit", "submitted", "submitted_time", "submitted_at", "submission_time",
                   "submission", "time_submit", "timestamp", "arrival_time", "arrival", "creation_time", "created_at",
                   "created", "eligible"}),
      time_column({"start_time", "start", "started", "started_at", "time_start", "scheduled_time"}),
      time_column({"end_time", "end", "ended", "ended_at", "time_end", "finish_time", "finished_at", "completion_time",
                   "deletion_time"}),
      {with_time_units(
          {"duration", "elapsed", "elapsedraw", "elapsed_time", "run_time", "running_time", "execution_time"})},
      {with_time_units({"time_limit", "timelimitraw", "requested_time", "req_time", "walltime_limit", "estimate"})},
      {{"gpus", "num_gpus", "gpu_num", "num_gpu", "gpu_count", "n_gpus", "n_gpu", "number_of_gpus", "gpu_request",
        "gpus_requested", "requested_gpus", "req_gpus", "alloc_gpus", "total_gpus", "plan_gpu", "gpu"}},
      {{"worker_num", "inst_num"}},
      {{"AllocTRES", "tres_alloc", "AllocGRES", "ReqTRES", "tres_req", "ReqGRES"}},
      {{"team", "account", "vc", "project", "organization", "group", "tenant", "namespace", "cluster", "user",
        "id_group", "id_user"}},
      {{"priority"}},
      {{"JobIDRaw", "JobID", "id_job"}},
      {{"state", "status", "pod_phase"}},
      {{"gpu_milli"}},
      {{"cluster"}},
      {{"JobName"}},
      {{"partition"}}};
  // sacct prints a field as often as it is asked for.
  for (const int column : {job_column::end, job_column::state}) columns[column].may_repeat = true;
  return columns;
}

[[noreturn]] void refuse_unit(std::string_view key, const std::string& unit, std::string_view remedy) {
  throw InputError(fmt::format("demand.trace_layout.{}.unit", key), fmt::format("\"{}\" {}", clipped(unit), remedy));
}

Seconds time_unit_given(std::string_view key, const std::string& unit) {
  std::optional<Seconds> size = time_unit(unit);
  if (!size) size = cell_duration(unit);
  if (!size || *size <= Seconds{} || *size > units::year) {
    refuse_unit(key, unit, "is no unit of time. Give ns, us, ms, s, min, h, days, or the like of \"10 min\".");
  }
  return *size;
}

bool is_named(const TraceColumn& given) { return !given.column.empty() && given.column != "none"; }

std::vector<TableColumn> job_columns(const TraceLayout& layout) {
  std::vector<TableColumn> columns = usual_job_columns();
  // What the user has named means nothing else, and nothing stands in for it.
  for (const auto& [key, member] : layout_keys) {
    const std::string taken = heading_key((layout.*member).column);
    for (int i = 0; i < count_of(columns) && !taken.empty(); ++i) {
      if (i == job_column::cluster) continue;  // it also tells ids apart
      std::erase_if(columns[i].names, [&](const std::string& name) { return heading_key(name) == taken; });
    }
  }
  if (is_named(layout.end)) columns[job_column::duration].names.clear();
  for (int i = 0; i < count_of(layout_keys); ++i) {
    const TraceColumn& given = layout.*layout_keys[i].member;
    if (!given.column.empty()) columns[i].names.assign(is_named(given) ? 1 : 0, given.column);
    if (given.unit.empty() || i == job_column::gpus) continue;
    if (i > job_column::gpus)
      refuse_unit(layout_keys[i].key, given.unit, "is given for a column with no unit. Remove it.");
    columns[i].time_unit = time_unit_given(layout_keys[i].key, given.unit);
  }
  return columns;
}

void check_job_columns(const TableReader& table, const TraceLayout& layout) {
  using namespace job_column;
  for (int i = 0; i < count_of(layout_keys); ++i) {
    const TraceColumn& given = layout.*layout_keys[i].member;
    if (!is_named(given) || table.has(i)) continue;
    throw InputError(fmt::format("demand.trace_layout.{}", layout_keys[i].key),
                     fmt::format("the trace has no column \"{}\". {}", clipped(given.column),
                                 suggestion(given.column, table.headings())),
                     table.header_origin());
  }
  std::vector<std::string> missing, keys;
  const auto need = [&](bool found, const char* what, const char* key) {
    if (found) return;
    missing.emplace_back(what);
    keys.push_back(fmt::format("demand.trace_layout.{}", key));
  };
  need(table.has(submit) || table.has(start), "the submit time (submit_time, timestamp or Submit)", "submit");
  need(table.has(duration) || (table.has(start) && table.has(end)),
       "the duration (duration or Elapsed, or else start_time and end_time)",
       table.has(start) == table.has(end) ? "duration"
       : table.has(start)                 ? "end"
                                          : "start");
  need(table.has(gpus) || table.has(tres), "the GPUs (gpus, num_gpus, gpu_num or AllocTRES)", "gpus");
  if (missing.empty()) return;
  throw InputError("",
                   fmt::format("a column is missing for {}. The header has: {}. Give each one's heading in {}; if the "
                               "file has no header, list its columns in demand.trace_columns.",
                               joined(missing, ", and for "), clipped(joined(table.headings()), 200), joined(keys)),
                   table.header_origin());
}

}  // namespace

TableReader open_job_table(const TableSource& source, const std::vector<std::string>& headings,
                           const TraceLayout& layout) {
  TableReader table(source, job_columns(layout),
                    {.headings = headings,
                     .free_text = {"JobName", "SubmitLine", "Comment"},
                     .date_order = layout.date_order,
                     .date_order_key = "demand.trace_layout.date_order"});
  check_job_columns(table, layout);
  return table;
}

double gpu_unit(const TableReader& table, const TraceLayout& layout) {
  const std::string unit = normalized(layout.gpus.unit);
  if (unit.empty()) {
    const std::string heading = table.has(job_column::gpus) ? normalized(table.heading(job_column::gpus)) : "";
    const auto says = [&](std::string_view word) { return heading.find(word) != heading.npos; };
    return heading == "plangpu" || says("%") || says("percent") ? 0.01 : says("milli") ? 0.001 : 1;
  }
  if (unit == "percent" || unit == "%") return 0.01;
  if (unit == "milli") return 0.001;
  const double gpus = cell_number(layout.gpus.unit).value_or(CellNumber{}).with_point.value_or(0);
  if (gpus <= 0)
    refuse_unit("gpus", layout.gpus.unit, "is no unit of GPUs. Give percent, milli or a number such as 8.");
  return gpus;
}

}  // namespace flopcast::core
