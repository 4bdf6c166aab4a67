#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <span>

#include "engine/io/readers/trace_rows.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

// A scheduler's export holds every job that was alive in its period, so it begins with a thin trail of jobs submitted
// before it. None of those ended before the period began. It is taken to begin, no later than the first end, where
// submissions rise to half of their usual rate, if chance cannot explain how few came before.
Seconds start_of_steady_arrivals(std::span<const TraceRow> rows, Seconds last_end) {
  constexpr double fewest_expected = 10, most_seen = 0.25, least_of_span = 0.02;
  const Seconds first = rows.front().submit, first_end = std::ranges::min_element(rows, {}, &TraceRow::end)->end;
  const auto rate_from = [&](std::size_t i) {
    return static_cast<double>(rows.size() - i) / (last_end - rows[i].submit);
  };
  const std::size_t alive = std::ranges::upper_bound(rows, first_end, {}, &TraceRow::submit) - rows.begin();
  if (rows[alive - 1].submit >= last_end) return first;
  const Frequency usual = rate_from(alive - 1);
  const auto shortfall = [&](std::size_t i) { return usual / 2 * (rows[i].submit - first) - static_cast<double>(i); };
  std::size_t early = 0;
  for (std::size_t i = 1; i < alive; ++i) {
    if (shortfall(i) > shortfall(early)) early = i;
  }
  const Seconds lead = rows[early].submit - first;
  const double expected = rate_from(early) * lead;
  const bool thin = expected >= fewest_expected && static_cast<double>(early) <= most_seen * expected;
  return thin && lead >= least_of_span * (last_end - first) ? rows[early].submit : first;
}

// Rows that a step changed, and the GPU time that it concerns.
struct RowTally {
  int count = 0, first_line = std::numeric_limits<int>::max();
  Seconds gpu_time;

  void add(const TraceRow& row, Seconds time) {
    ++count;
    first_line = std::min(first_line, row.line);
    gpu_time += row.gpus * time;
  }
  std::string rows() const {
    return count == 1 ? fmt::format("1 job (line {})", first_line)
                      : fmt::format("{} jobs (first on line {})", with_commas(count), first_line);
  }
  std::string hours() const { return rounded(gpu_time / units::hour) + " GPU-hours"; }
};

// The earliest and the latest time that any row gives.
std::pair<Seconds, Seconds> extent_of_rows(const std::vector<TraceRow>& rows) {
  Seconds first = open_ended, last = -open_ended;
  for (const TraceRow& row : rows) {
    for (const Seconds time : {row.submit, row.start, row.end}) {
      if (!std::isfinite(time.base())) continue;
      first = std::min(first, time);
      last = std::max(last, time);
    }
  }
  return {first, last};
}

}  // namespace

std::string clock_text(Seconds clock) {
  namespace chrono = std::chrono;
  if (!is_date(clock) || clock > 230 * units::year) return fmt::format("{:.15g} s", clock / units::second);
  const chrono::sys_seconds time{chrono::seconds(static_cast<std::int64_t>(clock / units::second))};
  const chrono::sys_days midnight = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss of_day(time - midnight);
  return fmt::format("{}-{:02}-{:02} {:02}:{:02}:{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), of_day.hours().count(),
                     of_day.minutes().count(), of_day.seconds().count());
}

void sort_rows(std::vector<TraceRow>& rows) {
  const auto earlier = [](const TraceRow& a, const TraceRow& b) {
    return a.submit != b.submit ? a.submit < b.submit : a.line < b.line;
  };
  if (!std::ranges::is_sorted(rows, earlier)) std::ranges::sort(rows, earlier);
}

Seconds clip_to_window(std::vector<TraceRow>& rows, TraceWindow window, bool has_starts, TraceBuilder& builder) {
  const auto [first, last] = extent_of_rows(rows);
  if (first == open_ended && !(window.start && window.end)) {
    builder.refuse("no job has a time. Give the period that they ran for in demand.trace_start and trace_end.");
  }
  const std::span dated(std::ranges::upper_bound(rows, -open_ended, {}, &TraceRow::submit), rows.end());
  Seconds start = window.start.value_or(first);
  if (!window.start && has_starts && !dated.empty()) {
    if (const Seconds steady = start_of_steady_arrivals(dated, last); steady > dated.front().submit) start = steady;
  }
  const Seconds end = window.end.value_or(last);

  RowTally early, open;
  std::size_t kept = 0;
  for (TraceRow row : rows) {
    const bool before = row.submit < start && row.end <= start, after = row.start >= end && row.end > end && window.end;
    if (before || after || start > end) {
      builder.skip({"outside the trace's window", true}, row.line);
      continue;
    }
    const Seconds inside = std::min(row.end, end) - std::max(row.start, start);
    if (row.start == -open_ended || row.end == open_ended) open.add(row, inside);
    if (row.submit < start && row.submit != -open_ended) early.add(row, std::max(Seconds{}, start - row.start));
    if (row.start < start || row.end > end) row.duration = std::max(Seconds{}, inside);
    row.submit = std::max(row.submit, start);
    row.start = std::max(row.start, start);
    row.end = std::min(row.end, end);
    rows[kept++] = row;
  }
  rows.resize(kept);

  if (early.count > 0 && !window.start) {
    builder.warn(
        "trace_window",
        fmt::format("The trace's window is taken to begin at {}, when jobs start to arrive steadily. That clips {}, "
                    "submitted up to {} earlier, by {}. If the export began at another time, set demand.trace_start.",
                    clock_text(start), early.rows(), readable(start - first), early.hours()));
  }
  if (open.count > 0) {
    builder.warn(
        "trace_open_ended",
        fmt::format("The trace gives no start or no end for {}, taken to run to the edge of its window, {} to {}. That "
                    "makes {}. If the records cover another period, set demand.trace_start and trace_end.",
                    open.rows(), clock_text(start), clock_text(end), open.hours()));
  }
  return start;
}

}  // namespace flopcast::core
