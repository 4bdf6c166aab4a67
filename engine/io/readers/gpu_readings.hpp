#pragma once
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/io/readers/gpu_models.hpp"
#include "engine/io/readers/usage_bins.hpp"
#include "models/schema/origin.hpp"

namespace flopcast::core {

inline constexpr int most_gpu_readings = 60'000'000;

// In any unit, in MiB and in watts.
enum class GpuMetric { utilization, memory, power };

// Readings of single GPUs from any number of files, in any order. They may repeat, as those of MIG instances do.
class GpuReadings {
 public:
  explicit GpuReadings(int most_readings = most_gpu_readings) : most_readings_(most_readings) {}

  // These throw InputError at a limit.
  void begin_file(Origin file) { file_ = std::move(file); }
  int gpu_called(const std::string& id, std::string_view model);
  // A value that no GPU could have counts as none: DCGM marks a blank with a huge number.
  void add(int gpu, GpuMetric metric, Seconds time, std::optional<double> value);
  // Each of the file's readings holds until the next, unless that is overdue by the file's usual step.
  void end_file();

  UsageCurve curve();

 private:
  struct Sample {
    Seconds time;
    double value = 0;  // negative for none
  };
  struct PowerSpan : TimeSpan {
    Watts power;
  };
  struct Device {
    int model = GpuModels::unnamed;
    std::array<std::vector<Sample>, 3> samples;  // of the open file, by metric
    std::optional<TimeSpan> present;             // from its first reading to its last
    std::vector<TimeSpan> read, in_use;
    std::vector<PowerSpan> power;
  };
  // Mean GPUs in each interval.
  struct Counts {
    std::vector<double> present, read, in_use;
  };

  Seconds usual_step();
  void hold(Device& device, GpuMetric metric, Seconds step);
  Counts counts_of(std::optional<int> model, const UsageBins& empty) const;  // of every model, for none
  ModelUsage power_of(int model);
  [[noreturn]] void refuse(const std::string& message) const;

  int most_readings_, readings_ = 0;
  Origin file_;
  std::unordered_map<std::string, int> ids_;
  std::vector<Device> devices_;
  std::vector<int> in_file_;  // devices with samples
  GpuModels models_;
  std::vector<Seconds> steps_;  // by file
  bool has_utilization_ = false, has_memory_ = false;
};

}  // namespace flopcast::core
