#include "engine/io/readers/trace_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "models/base/format.hpp"
#include "models/base/numbers.hpp"
#include "models/base/random.hpp"
#include "models/demand/job_stream.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

constexpr double most_gpus_a_job = 1e7;
constexpr Seconds longest_trace = 50 * units::year;

// A small number counts from the trace's own start, and a large one from 1970, which began on a Thursday.
Seconds time_in_week(Seconds clock) {
  const Seconds since_monday = clock > 3 * units::year ? clock + 3 * units::day : std::max(clock, Seconds{});
  return std::fmod(since_monday / units::day, 7) * units::day;
}

std::uint64_t fingerprint_of(const JobTrace& trace) {
  const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
  std::uint64_t hash = bits(trace.start_in_week.base());
  for (const FleetJob& job : trace.jobs) {
    hash = hash_of(hash, bits(job.submit.base()), bits(job.duration.base()), bits(job.limit.base()), bits(job.gpus),
                   job.priority, job.kind);
  }
  for (const std::string& team : trace.teams) hash = RandomStream(hash, team).next();
  return hash;
}

}  // namespace

std::optional<int> TraceBuilder::add(FleetJob job, std::string_view team, const Origin& row) {
  if (job.duration > longest_job || job.gpus > most_gpus_a_job) {
    throw InputError("",
                     fmt::format("a job of {} GPUs for {} is beyond belief. Check the columns and their units.",
                                 rounded(job.gpus), readable(job.duration)),
                     row);
  }
  if (count_of(trace_.jobs) == most_jobs) {
    throw InputError(
        "",
        fmt::format("the trace has over {} jobs, which is the limit. Give a shorter period.", with_commas(most_jobs)),
        row);
  }
  if (job.gpus <= 0 || job.duration < Seconds{}) {
    skip(job.gpus == 0 ? SkipReason{"with no GPUs", true} : SkipReason{"with a negative duration or GPU count"}, row);
    return std::nullopt;
  }
  job.limit = std::clamp(job.limit, Seconds{}, longest_job);
  job.kind = team_index(team);
  trace_.jobs.push_back(job);
  return count_of(trace_.jobs) - 1;
}

int TraceBuilder::team_index(std::string_view team) {
  if (const auto known = teams_.find(team); known != teams_.end()) return known->second;
  trace_.teams.emplace_back(team);
  return teams_[trace_.teams.back()] = count_of(trace_.teams) - 1;
}

void TraceBuilder::skip(SkipReason reason, const Origin& row) {
  const auto known = std::ranges::find(trace_.skipped, reason.words, &SkippedRows::reason);
  if (known == trace_.skipped.end()) {
    trace_.skipped.push_back({std::string(reason.words), 1, row.line, reason.routine});
  } else {
    ++known->count;
  }
}

void TraceBuilder::assume(const std::string& sentence) {
  if (std::ranges::count(trace_.assumptions, sentence) == 0) trace_.assumptions.push_back(sentence);
}

JobTrace TraceBuilder::finish(const Origin& file) && {
  if (trace_.jobs.empty()) {
    const std::string why =
        trace_.skipped.empty() ? "it has no rows" : "it has only these rows: " + described(trace_.skipped);
    throw InputError("", fmt::format("the trace has no job that used GPUs; {}. Give a period with GPU jobs.", why),
                     file);
  }
  sort_by_submission(trace_.jobs);
  const Seconds first = trace_.jobs.front().submit, length = trace_.jobs.back().submit - first;
  if (length > longest_trace) {
    throw InputError("",
                     fmt::format("the submit times span {} years. Look for a zero among dates, or a mix of units.",
                                 rounded(length / units::year)),
                     file);
  }
  for (FleetJob& job : trace_.jobs) job.submit -= first;
  trace_.jobs.shrink_to_fit();
  trace_.start_in_week = time_in_week(first);
  trace_.fingerprint = fingerprint_of(trace_);
  return std::move(trace_);
}

}  // namespace flopcast::core
