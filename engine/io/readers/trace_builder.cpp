#include "engine/io/readers/trace_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/io/readers/trace_rows.hpp"
#include "models/base/format.hpp"
#include "models/base/numbers.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

constexpr double most_gpus_a_job = 1e7;
constexpr Seconds longest_row = 10 * units::year, farthest_from_median = 20 * units::year;

// 1970 began on a Thursday.
Seconds time_in_week(Seconds clock) {
  const Seconds since_monday = is_date(clock) ? clock + 3 * units::day : std::max(clock, Seconds{});
  return std::fmod(since_monday / units::day, 7) * units::day;
}

std::optional<SkipReason> why_no_job(const TraceRow& row) {
  if (row.gpus == 0) return SkipReason{"with no GPUs", true};
  if (row.gpus < 0 || row.duration < Seconds{}) return SkipReason{"with a negative duration or GPU count"};
  if (!(row.gpus <= most_gpus_a_job)) return SkipReason{"with over ten million GPUs"};
  if (row.duration > longest_row) return SkipReason{"that ran for over ten years"};
  if (row.start - row.submit > longest_row) return SkipReason{"that waited for over ten years"};
  return std::nullopt;
}

}  // namespace

void TraceBuilder::add(TraceRow row, std::string_view team) {
  if (const std::optional<SkipReason> reason = why_no_job(row)) return skip(*reason, row.line);
  if (count_of(rows_) == most_jobs) {
    refuse(fmt::format("the trace has over {} jobs, which is the limit. Export a shorter period.",
                       with_commas(most_jobs)));
  }
  row.limit = std::clamp(row.limit, Seconds{}, longest_job);
  row.team = team_index(team);
  rows_.push_back(row);
}

int TraceBuilder::team_index(std::string_view team) {
  const auto [known, is_new] = teams_.try_emplace(std::string(team), count_of(trace_.teams));
  if (is_new) trace_.teams.emplace_back(team);
  return known->second;
}

void TraceBuilder::skip(SkipReason reason, int line) {
  const auto known = std::ranges::find(trace_.skipped, reason.words, &SkippedRows::reason);
  if (known == trace_.skipped.end()) {
    trace_.skipped.push_back({std::string(reason.words), 1, line, reason.routine});
  } else {
    ++known->count;
    known->first_line = std::min(known->first_line, line);
  }
}

void TraceBuilder::assume(const std::string& sentence) {
  if (std::ranges::count(trace_.findings, sentence, &Finding::message) == 0) {
    trace_.findings.push_back({Severity::note, "trace_assumption", sentence});
  }
}

void TraceBuilder::warn(std::string code, std::string message) {
  trace_.findings.push_back({Severity::warning, std::move(code), std::move(message)});
}

void TraceBuilder::refuse(const std::string& message) const { throw InputError("", message, file_); }

void TraceBuilder::refuse_if_empty(std::string_view remedy) const {
  if (!rows_.empty()) return;
  if (trace_.skipped.empty()) refuse("the trace has no rows. Export a period with GPU jobs.");
  refuse(fmt::format("the trace has no job that used GPUs, but only these rows: {}. {}", described(trace_.skipped),
                     remedy));
}

// Such as a zero among dates.
void TraceBuilder::skip_stray_times() {
  const auto time_of = [](const TraceRow& row) { return row.submit == -open_ended ? row.end : row.submit; };
  std::vector<Seconds> times;
  for (const TraceRow& row : rows_) {
    if (time_of(row) != Seconds{} && time_of(row) != open_ended) times.push_back(time_of(row));
  }
  if (times.empty()) return;
  const auto middle = times.begin() + std::ssize(times) / 2;
  std::ranges::nth_element(times, middle);
  std::erase_if(rows_, [&](const TraceRow& row) {
    const Seconds off = time_of(row) - *middle;
    const bool stray = off != open_ended && std::max(off, -off) > farthest_from_median;
    if (stray) skip({"with a time decades from the others'"}, row.line);
    return stray;
  });
}

JobTrace TraceBuilder::finish(TraceWindow window, bool has_starts) && {
  skip_stray_times();
  refuse_if_empty("Export a period with GPU jobs, or give the right columns and units in demand.trace_layout.");
  sort_rows(rows_);
  const Seconds start = clip_to_window(rows_, window, has_starts, *this);
  refuse_if_empty("Set demand.trace_start and trace_end to a period with jobs.");
  join_attempts(rows_, has_starts, *this);
  sort_rows(rows_);
  name_outliers(rows_, *this);

  Seconds end = start;
  trace_.jobs.reserve(rows_.size());
  for (const TraceRow& row : rows_) {
    trace_.jobs.push_back({row.submit - start, row.duration, row.limit, row.gpus, row.priority, row.team});
    end = std::max(end, row.end);
  }
  trace_.start = clock_text(start);
  trace_.end = clock_text(end);
  trace_.span = end - start;
  trace_.start_in_week = time_in_week(start);
  return std::move(trace_);
}

}  // namespace flopcast::core
