#pragma once
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "models/demand/fleet_job.hpp"
#include "models/schema/origin.hpp"

namespace flopcast::core {

// Why a row is no job. The words follow a count of rows.
struct SkipReason {
  std::string_view words;
  bool routine = false;
};

// Gathers a trace's rows, whatever its format, and counts those that are left out.
class TraceBuilder {
 public:
  // `job.submit` is on the file's own clock. Returns the job's index, unless it is skipped for what it asks.
  // Throws InputError beyond the limits.
  std::optional<int> add(FleetJob job, std::string_view team, const Origin& row);
  FleetJob& job(int index) { return trace_.jobs[index]; }
  void skip(SkipReason reason, const Origin& row);
  void assume(const std::string& sentence);

  // Throws InputError if no row was a job.
  JobTrace finish(const Origin& file) &&;

 private:
  int team_index(std::string_view team);

  JobTrace trace_;
  std::map<std::string, int, std::less<>> teams_;
};

}  // namespace flopcast::core
