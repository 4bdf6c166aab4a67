#pragma once
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "models/demand/fleet_job.hpp"
#include "models/schema/origin.hpp"

namespace flopcast::core {

// Why a row is no job. The words follow a count of rows.
struct SkipReason {
  std::string_view words;
  bool routine = false;
};

inline constexpr Seconds open_ended{std::numeric_limits<double>::infinity()};

// A row that held GPUs, on the file's own clock.
struct TraceRow {
  Seconds submit, start;  // -open_ended if it was running when the records begin
  Seconds end;            // open_ended if it was running when they end
  Seconds duration, limit;
  double gpus = 0;
  std::uint64_t id = 0;  // a hash; 0 if rows cannot be matched
  int priority = 0, team = 0, line = 0;

  Seconds gpu_time() const { return gpus * duration; }
};

// The period that a trace stands for. What the user leaves open is taken from the rows.
struct TraceWindow {
  std::optional<Seconds> start, end;
};

// Gathers a trace's rows, whatever its format, and counts those that are left out.
class TraceBuilder {
 public:
  explicit TraceBuilder(Origin file) : file_(std::move(file)) {}

  // Skips a row that is impossible. Throws InputError beyond the limit on jobs.
  void add(TraceRow row, std::string_view team);
  void skip(SkipReason reason, int line);
  void assume(const std::string& sentence);
  void warn(std::string code, std::string message);
  bool empty() const { return rows_.empty(); }
  [[noreturn]] void refuse(const std::string& message) const;

  // Without `has_starts`, a row's start is only its submit time. Throws InputError if no row was a job.
  JobTrace finish(TraceWindow window, bool has_starts) &&;

 private:
  int team_index(std::string_view team);
  void skip_stray_times();
  void refuse_if_empty(std::string_view remedy) const;

  Origin file_;
  JobTrace trace_;
  std::vector<TraceRow> rows_;
  std::unordered_map<std::string, int> teams_;
};

}  // namespace flopcast::core
