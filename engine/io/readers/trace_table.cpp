#include "engine/io/readers/trace_table.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "engine/io/readers/trace_sacct.hpp"
#include "models/base/random.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

// Nothing where a row leaves it open.
struct RowTimes {
  std::optional<Seconds> submit, start, end, duration;
};

// Databases write 0, -1 or the largest 32-bit number for a time that has not come.
void forget_placeholders(RowTimes& times) {
  constexpr Seconds no_value = 4'294'967'294.0 * units::second;
  const auto all = {&times.submit, &times.start, &times.end};
  for (std::optional<Seconds>* time : all) {
    if (*time >= no_value && *time <= no_value + units::second) time->reset();
  }
  // A zero that is written as a date has moved with the time zone.
  const bool dated = std::max({times.submit, times.start, times.end}) > 20 * units::year;
  for (std::optional<Seconds>* time : all) {
    if (dated && *time < units::day) time->reset();
  }
  if (times.submit >= Seconds{} && times.start <= Seconds{} && times.start < times.submit) times.start.reset();
  if (times.start >= Seconds{} && times.end <= Seconds{} && times.end < times.start) times.end.reset();
}

class JobRowReader {
 public:
  JobRowReader(TableReader& table, const TraceLayout& layout, TraceBuilder& builder)
      : table_(table),
        builder_(builder),
        sacct_(table, layout, builder),
        from_slurm_(is_slurm_table(table)),
        counts_gpus_(!table.has(job_column::tres) || (table.has(job_column::gpus) && !layout.gpus.column.empty())),
        matches_ids_(from_slurm_ || !layout.id.column.empty()),
        reads_priority_(!from_slurm_ || !layout.priority.column.empty()),
        gpu_unit_(counts_gpus_ || !layout.gpus.unit.empty() ? gpu_unit(table, layout) : 1),
        limit_unit_(has_limits_in_minutes(table) ? units::minute : units::second) {}

  void read_all() {
    while (table_.next()) read_row();
    sacct_.finish();
  }

 private:
  void read_row() {
    if (from_slurm_ && sacct_.is_step()) return skip({"of job steps, whose GPUs are their job's", true});
    if (counts_gpus_ && sums_the_rows_above()) return skip(totals);
    if (state_is(" pending pd queued waiting ") && (from_slurm_ || !table_.has(job_column::duration)))
      return skip(never_started);
    if (from_slurm_ && table_.has(job_column::start) && table_.blank(job_column::start)) return skip(never_started);
    TraceRow row{.line = table_.line()};
    SlurmGpus held;
    if (!counts_gpus_) {
      held = sacct_.gpus();
      if (table_.row_refused()) return;
      if (held.gpus == 0 && held.unsized_shards == 0) return skip({"with no GPUs", true});
    }
    if (!read_times(row)) return;
    if (held.unsized_shards > 0) return sacct_.leave_out_shards(held.unsized_shards, row);
    const std::optional<double> gpus = counts_gpus_ ? gpus_of_row() : held.gpus * gpu_unit_;
    row.limit = limit_of_row();
    row.priority = reads_priority_ ? priority_of_row() : 0;
    row.id = matches_ids_ ? id_of_row() : 0;
    if (table_.row_refused()) return;
    if (!gpus) return skip({"with no GPU count"});
    row.gpus = *gpus;
    builder_.add(row, table_.text(job_column::team));
  }

  void skip(SkipReason reason) { builder_.skip(reason, table_.line()); }

  bool state_is(std::string_view words) const {
    const std::string_view state = table_.text(job_column::state);
    return !state.empty() && words.find(" " + normalized(state) + " ") != words.npos;
  }

  RowTimes times_of_row() {
    using namespace job_column;
    RowTimes times{table_.time(submit), table_.time(start)};
    if (table_.text(duration) != "INVALID") times.duration = table_.duration(duration);  // sacct's word
    if (!times.duration && table_.has(start)) times.end = table_.time(end);
    forget_placeholders(times);
    return times;
  }

  bool says_total() const {
    return std::ranges::any_of(table_.cells(), [](std::string_view cell) {
      const std::string key = heading_key(cell);
      return key == "total" || key == "totals" || key == "sum" || key == "subtotal" || key == "grandtotal";
    });
  }

  // The word alone could be a job's name.
  bool sums_the_rows_above() {
    const CellNumber number = cell_number(table_.text(job_column::gpus)).value_or(CellNumber{});
    const double gpus = number.with_point.value_or(number.with_comma.value_or(0));
    if (gpus > 0 && std::abs(gpus - gpus_above_) < 0.01 && says_total()) return true;
    gpus_above_ += gpus;
    return false;
  }

  std::optional<SkipReason> why_no_times(const RowTimes& times) const {
    using namespace job_column;
    const bool timed_by_ends = table_.has(start) && !table_.has(duration);
    const bool may_be_running = table_.blank(state) || state_is(" running r suspended completing 1 ");
    if (!times.submit && !times.start) {
      // Where every job is given both, one with neither was there before the records began.
      const bool was_there = timed_by_ends && table_.has(submit) && table_.blank(submit) && table_.blank(start);
      if (!was_there) return table_.has(submit) ? SkipReason{"with no submit time"} : never_started;
      if (says_total()) return totals;
    } else if (!times.start && table_.has(start) &&
               (from_slurm_ || !table_.blank(start) || !(times.duration > Seconds{}))) {
      return never_started;
    }
    if (!times.duration && !times.end && !(timed_by_ends && may_be_running)) return SkipReason{"with no duration"};
    // Dates with no zone go back an hour each autumn, and clocks differ a little.
    const Seconds slack = table_.text(start).find(':') != std::string_view::npos ? units::hour : units::minute;
    if (times.submit && times.start && *times.start < *times.submit - slack) {
      return SkipReason{"that started before they were submitted"};
    }
    if (times.start && times.end && *times.end < *times.start) return SkipReason{"that ended before they started"};
    return std::nullopt;
  }

  // False if the row is skipped or refused.
  bool read_times(TraceRow& row) {
    const RowTimes times = times_of_row();
    if (table_.row_refused()) return false;
    if (const std::optional<SkipReason> reason = why_no_times(times)) {
      skip(*reason);
      return false;
    }
    row.submit = times.submit.value_or(times.start.value_or(-open_ended));
    row.start = times.start.value_or(row.submit);
    row.submit = std::min(row.submit, row.start);
    row.end = times.duration ? row.start + *times.duration : times.end.value_or(open_ended);
    row.duration = times.duration.value_or(times.start && times.end ? row.end - row.start : Seconds{});
    return true;
  }

  Seconds limit_of_row() {
    // Slurm writes words such as UNLIMITED and Partition_Limit.
    const bool limited = !table_.blank(job_column::limit) && !is_letter(table_.text(job_column::limit).front());
    return limited ? table_.duration(job_column::limit, limit_unit_).value_or(Seconds{}) : Seconds{};
  }

  std::optional<double> gpus_of_row() {
    using namespace job_column;
    const std::optional<double> each = table_.number(gpus);
    const double share = table_.number(gpu_milli).value_or(1000) / 1000, count = table_.number(instances).value_or(1);
    if (!each) return std::nullopt;
    return *each * (table_.text(gpus).ends_with('%') ? 1 : gpu_unit_) * share * count;
  }

  // Words such as "high" are not guessed at.
  int priority_of_row() {
    if (table_.blank(job_column::priority)) return 0;
    if (!cell_number(table_.text(job_column::priority))) {
      builder_.assume(
          "The trace has priorities that are not numbers, and they count as 0. Give numbers, the higher first.");
      return 0;
    }
    const double priority = table_.whole_number(job_column::priority).value_or(0);
    if (std::abs(priority) <= most_priority) return static_cast<int>(priority);
    table_.refuse(job_column::priority,
                  "is out of range. Give at most a billion, either way, or set demand.trace_layout.priority to none.");
    return 0;
  }

  std::uint64_t id_of_row() const {
    const std::string_view id = table_.text(job_column::id);
    if (id.empty() || id.ends_with('+') || is_rounded_id(id)) return 0;
    const std::hash<std::string_view> hash;
    return hash_of(hash(table_.text(job_column::cluster)), hash(id));
  }

  static constexpr SkipReason never_started = {"that never started", true}, totals = {"of totals", true};

  TableReader& table_;
  TraceBuilder& builder_;
  SacctRows sacct_;
  bool from_slurm_, counts_gpus_, matches_ids_, reads_priority_;
  double gpu_unit_;
  Seconds limit_unit_;
  double gpus_above_ = 0;
};

}  // namespace

void read_job_rows(TableReader& table, const TraceLayout& layout, TraceBuilder& builder) {
  if (!table.has(job_column::submit))
    builder.assume("The trace has no submit times, so its start times stand for them.");
  if (table.has(job_column::tres) && !table.has(job_column::id)) {
    builder.assume(
        "The trace has no JobID column, so every row counts as a job, though it may be a step or a requeue.");
  }
  JobRowReader(table, layout, builder).read_all();
}

}  // namespace flopcast::core
