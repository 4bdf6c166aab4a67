#include "engine/io/readers/gpu_readings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "models/base/format.hpp"
#include "models/hardware/machine.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

constexpr std::array all_gpu_metrics = {GpuMetric::utilization, GpuMetric::memory, GpuMetric::power};
constexpr std::array largest_gpu_reading = {1e3, 16 * units::terabyte / units::mib, 1e4};
// A driver holds some hundreds of MiB of an idle GPU.
constexpr Bytes most_idle_memory = units::gib;
// Loggers drift, and a missed reading takes two steps.
constexpr double overdue_steps = 1.5;

void extend_spans(std::vector<TimeSpan>& spans, TimeSpan span) {
  if (spans.empty() || span.from < spans.back().from || span.from > spans.back().to) spans.push_back(span);
  spans.back().to = std::max(spans.back().to, span.to);
}

// How much of each span lies in some joined ones. The spans come in order.
class OverlapWith {
 public:
  explicit OverlapWith(const std::vector<TimeSpan>& spans) : spans_(spans) {}

  Seconds operator()(TimeSpan span) {
    while (first_ < spans_.size() && spans_[first_].to <= span.from) ++first_;
    Seconds shared;
    for (std::size_t i = first_; i < spans_.size() && spans_[i].from < span.to; ++i)
      shared += std::min(span.to, spans_[i].to) - std::max(span.from, spans_[i].from);
    return shared;
  }

 private:
  const std::vector<TimeSpan>& spans_;
  std::size_t first_ = 0;
};

struct EnergyMeter {
  Joules energy;
  Seconds time;

  void add(Watts power, Seconds length) {
    energy += power * length;
    time += length;
  }
  std::optional<Watts> mean() const {
    return energy > Joules{} && time > units::millisecond ? std::optional(energy / time) : std::nullopt;
  }
};

double sum_of_bins(const std::vector<double>& means, const std::vector<int>& kept) {
  return std::accumulate(kept.begin(), kept.end(), 0.0, [&](double sum, int bin) { return sum + means[bin]; });
}

}  // namespace

void GpuReadings::refuse(const std::string& message) const { throw InputError("", message, file_); }

int GpuReadings::gpu_called(const std::string& id, std::string_view model) {
  const auto [entry, is_new] = ids_.try_emplace(id, count_of(devices_));
  if (is_new && count_of(devices_) == most_gpus)
    refuse(fmt::format("there are over {} GPUs, which is the limit. Export fewer.", with_commas(most_gpus)));
  Device& device = is_new ? devices_.emplace_back() : devices_[entry->second];
  if (device.model == GpuModels::unnamed) device.model = models_.number_of(model, file_);
  return entry->second;
}

void GpuReadings::add(int gpu, GpuMetric metric, Seconds time, std::optional<double> value) {
  if (++readings_ > most_readings_) {
    refuse(fmt::format("the files have over {} readings, which is the limit. Take them at a longer step.",
                       with_commas(most_readings_)));
  }
  auto& samples = devices_[gpu].samples;
  if (samples[0].empty() && samples[1].empty() && samples[2].empty()) in_file_.push_back(gpu);
  const bool possible = value && *value >= 0 && *value <= largest_gpu_reading[index_of(metric)];
  // Whole milliseconds, so that the same moment is the same number in every file.
  samples[index_of(metric)].push_back(
      {std::round(time / units::millisecond) / 1000 * units::second, possible ? *value : -1});
}

// The median time between one GPU's readings. It sorts them.
Seconds GpuReadings::usual_step() {
  std::vector<Seconds> gaps;
  for (const int gpu : in_file_) {
    for (std::vector<Sample>& samples : devices_[gpu].samples) {
      if (!std::ranges::is_sorted(samples, {}, &Sample::time)) std::ranges::stable_sort(samples, {}, &Sample::time);
      for (std::size_t i = 1; i < samples.size(); ++i) {
        if (samples[i].time > samples[i - 1].time) gaps.push_back(samples[i].time - samples[i - 1].time);
      }
    }
  }
  if (gaps.empty()) {
    refuse(
        "no GPU has readings at two times, so this is one moment and no period. Use query_range with a step, or "
        "nvidia-smi with -l.");
  }
  const auto middle = gaps.begin() + (count_of(gaps) - 1) / 2;
  std::nth_element(gaps.begin(), middle, gaps.end());
  return *middle;
}

void GpuReadings::hold(Device& device, GpuMetric metric, Seconds step) {
  const std::vector<Sample> samples = std::exchange(device.samples[index_of(metric)], {});
  std::size_t next = 0;
  for (const auto& [time, value] : samples) {
    while (next < samples.size() && samples[next].time <= time) ++next;
    const bool followed = next < samples.size() && samples[next].time - time <= overdue_steps * step;
    const TimeSpan span{time, followed ? samples[next].time : time + step};
    if (metric == GpuMetric::power) {
      if (value >= 0) device.power.push_back({span, value * units::watt});
      continue;
    }
    device.present = span.with(device.present);
    if (value < 0) continue;
    (metric == GpuMetric::memory ? has_memory_ : has_utilization_) = true;
    extend_spans(device.read, span);
    if (metric == GpuMetric::memory ? value * units::mib > most_idle_memory : value > 0)
      extend_spans(device.in_use, span);
  }
}

void GpuReadings::end_file() {
  const Seconds step = steps_.emplace_back(usual_step());
  for (const int gpu : std::exchange(in_file_, {})) {
    for (const GpuMetric metric : all_gpu_metrics) hold(devices_[gpu], metric, step);
  }
}

GpuReadings::Counts GpuReadings::counts_of(std::optional<int> model, const UsageBins& empty) const {
  UsageBins present = empty, read = empty, in_use = empty;
  for (const Device& device : devices_) {
    if (!device.present || (model && device.model != *model)) continue;
    present.add(*device.present);
    for (const TimeSpan& span : device.read) read.add(span);
    for (const TimeSpan& span : device.in_use) in_use.add(span);
  }
  return {present.means(), read.means(), in_use.means()};
}

ModelUsage GpuReadings::power_of(int model) {
  EnergyMeter busy, idle;
  for (Device& device : devices_) {
    if (device.model != model) continue;
    // Each MIG instance reports the power of the whole GPU, so time that is covered twice counts once.
    std::ranges::stable_sort(device.power, {}, &PowerSpan::from);
    OverlapWith known(device.read), working(device.in_use);
    Seconds covered;
    for (const PowerSpan& reading : device.power) {
      const TimeSpan span{std::max(reading.from, covered), reading.to};
      if (span.to <= span.from) continue;
      covered = span.to;
      const Seconds worked = working(span);
      busy.add(reading.power, worked);
      idle.add(reading.power, known(span) - worked);
    }
  }
  return {models_.names()[model], {}, busy.mean(), idle.mean()};
}

UsageCurve GpuReadings::curve() {
  if (!has_utilization_ && !has_memory_) {
    throw InputError("",
                     "no reading tells whether a GPU is in use. Add utilization and memory: DCGM_FI_DEV_GPU_UTIL "
                     "and DCGM_FI_DEV_FB_USED, or utilization.gpu and memory.used.");
  }
  std::optional<TimeSpan> window;
  std::vector<bool> has_gpus(models_.names().size());
  for (Device& device : devices_) {
    if (!device.present) continue;
    join_spans(device.read);
    join_spans(device.in_use);
    window = device.present->with(window);
    has_gpus[device.model] = true;
  }
  const UsageBins empty(*window, std::ranges::min(steps_));
  const Counts all = counts_of(std::nullopt, empty);
  std::vector<int> kept;
  for (int bin = 0; bin < count_of(all.read); ++bin) {
    if (all.read[bin] > 1e-3) kept.push_back(bin);  // less is a sliver of the reading before a gap
  }
  if (kept.empty()) throw InputError("", "the readings cover next to none of their period. Check the files' dates.");
  UsageCurve curve = empty.curve_of(kept);
  curve.resolution = std::max(curve.interval, std::ranges::max(steps_));
  curve.gpus = std::max(1.0, std::round(std::ranges::max(all.present)));
  const double present = sum_of_bins(all.present, kept), read = sum_of_bins(all.read, kept);
  curve.unread_share = std::max(0.0, 1 - read / present);
  curve.absent_share = std::max(0.0, 1 - present / (*curve.gpus * count_of(kept)));
  curve.has_utilization = has_utilization_;
  curve.has_memory = has_memory_;
  const double busy_share = sum_of_bins(all.in_use, kept) / read;
  for (int model = 0; model < count_of(has_gpus); ++model) {
    if (!has_gpus[model]) continue;
    const Counts own = counts_of(model, empty);
    std::vector<double>& in_use = curve.models.emplace_back(power_of(model)).in_use;
    in_use.reserve(kept.size());
    // A GPU with no reading is as busy as those of its model that have one, or failing that as all are on average.
    for (const int bin : kept) {
      in_use.push_back(own.present[bin] *
                       (own.read[bin] > 0 ? std::min(1.0, own.in_use[bin] / own.read[bin]) : busy_share));
    }
  }
  std::ranges::sort(curve.models, {}, &ModelUsage::name);
  return curve;
}

}  // namespace flopcast::core
