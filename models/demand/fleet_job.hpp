#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "models/base/finding.hpp"
#include "models/base/units.hpp"

namespace flopcast::core {

inline constexpr int most_jobs = 12'000'000;
inline constexpr int most_priority = 1'000'000'000;
inline constexpr Seconds longest_job = 100 * units::year;

struct FleetJob {
  Seconds submit;  // since the start of a trace's window, or of the horizon
  Seconds duration;
  Seconds limit;    // what the scheduler is told; the duration serves where this is less
  double gpus = 1;  // below 1 for a slice
  int priority = 0;
  int kind = 0;  // indexes a trace's teams, or a workload's kinds
  auto operator<=>(const FleetJob&) const = default;
};

// Rows of a trace that did not become jobs, for one reason.
struct SkippedRows {
  std::string reason;
  int count = 0;
  int first_line = 0;
  bool routine = false;  // no GPU time is missing because of them
};
// "3 with no GPUs (first on line 2); ..."
std::string described(const std::vector<SkippedRows>& skipped);

// A cluster's history.
struct JobTrace {
  std::vector<FleetJob> jobs;  // in order of submission; never empty
  std::vector<std::string> teams;
  std::string start, end;  // of its window, as dates or on the file's own clock
  Seconds span;
  Seconds start_in_week;  // since midnight before a Monday
  std::vector<SkippedRows> skipped;
  Findings findings;  // what the reader had to take for granted, and rows that it doubts
};

}  // namespace flopcast::core
