#include <algorithm>
#include <tuple>
#include <utility>

#include "engine/io/readers/trace_rows.hpp"
#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

// Slurm submits a job again at the moment that it is requeued or resized. An id takes weeks to come round.
constexpr Seconds longest_pause = 7 * units::day;

// Returns whether `row` became part of `job`, the team's last row before it with that id.
bool absorb(TraceRow& job, Seconds& attempt_start, const TraceRow& row, bool has_starts, TraceBuilder& builder) {
  const bool within = has_starts && row.start < job.end && row.end <= job.end && row.gpus <= job.gpus;
  if (row.start == attempt_start || within) {  // the longest of them came first
    builder.skip({"that repeat another row", true}, row.line);
    return true;
  }
  attempt_start = row.start;
  if (row.submit > job.end + longest_pause) return false;
  if (row.gpus != job.gpus) {
    builder.assume("A job that was resized is replayed as one job for each size that it had.");
    return false;
  }
  job.submit = std::min(job.submit, row.submit);
  job.duration = std::min(job.duration + row.duration, longest_job);
  job.end = std::max(job.end, row.end);
  builder.skip({"of requeues, whose time is added to their job's", true}, row.line);
  return true;
}

}  // namespace

void join_attempts(std::vector<TraceRow>& rows, bool has_starts, TraceBuilder& builder) {
  // Sorting brings an id's rows together several times faster than a hash table of millions would.
  std::vector<std::pair<std::uint64_t, int>> by_id;
  for (int i = 0; i < count_of(rows); ++i) {
    if (rows[i].id != 0) by_id.emplace_back(rows[i].id + rows[i].team, i);
  }
  std::ranges::sort(by_id, [&rows](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    const TraceRow &one = rows[a.second], &other = rows[b.second];
    return std::tuple(one.start, other.duration, one.line) < std::tuple(other.start, one.duration, other.line);
  });
  for (std::size_t first = 0, next = 1; next < by_id.size(); first = next++) {
    if (by_id[next].first != by_id[first].first) continue;
    TraceRow* job = &rows[by_id[first].second];
    for (Seconds attempt_start = job->start; next < by_id.size() && by_id[next].first == by_id[first].first; ++next) {
      TraceRow& row = rows[by_id[next].second];
      if (absorb(*job, attempt_start, row, has_starts, builder)) {
        row.gpus = 0;
      } else {
        job = &row;
      }
    }
  }
  std::erase_if(rows, [](const TraceRow& row) { return row.gpus == 0; });
}

}  // namespace flopcast::core
