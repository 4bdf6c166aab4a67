#pragma once
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/base/currency.hpp"
#include "models/hardware/gpu.hpp"

namespace flopcast::core {

enum class UsageFormat { prometheus, nvidia_smi, focus };
constexpr auto names_of(UsageFormat) { return names("prometheus", "nvidia-smi", "focus"); }

// FOCUS's pricing categories, and commitments that were paid for and not used.
enum class Pricing { standard, committed, dynamic, other, unused };
constexpr auto names_of(Pricing) { return names("standard", "committed", "dynamic", "other", "unused"); }
inline constexpr std::size_t pricing_count = names_of(Pricing{}).size();

// The GPUs of one model.
struct ModelUsage {
  std::string name;                             // as the files have it; empty if they do not say
  std::vector<double> in_use;                   // mean GPUs in each of the curve's intervals
  std::optional<Watts> busy_power, idle_power;  // the mean of one

  double mean_in_use() const;
};

// GPUs in use over time, in equal intervals. Those in which nothing was measured are left out.
struct UsageCurve {
  std::string start, end;  // as dates and times
  Seconds span, interval;
  std::vector<Seconds> times;  // at which the intervals begin, from the start
  std::vector<ModelUsage> models;
  Seconds resolution;          // the usual time between readings, or the usual charge period
  std::optional<double> gpus;  // the most at once, used or not; a bill does not tell
  double unread_share = 0;     // of GPU time in the intervals: gaps in one GPU's readings
  double absent_share = 0;     // of `gpus` over the intervals: before a GPU's first reading and after its last
  bool has_utilization = false, has_memory = false;

  Seconds covered() const { return static_cast<double>(times.size()) * interval; }
};

// The sum of a bill's rows that are alike.
struct BilledUse {
  std::string gpu;
  Pricing pricing = Pricing::standard;
  CurrencyCode currency = CurrencyCode::usd;
  Seconds gpu_time;
  double effective_cost = 0;  // in that currency
};

// What the files of demand.usage hold. Where there are both, readings give the curve and a bill only its prices.
struct MeasuredUsage {
  std::vector<UsageFormat> formats;
  UsageCurve curve;
  std::vector<BilledUse> billed;
  std::map<std::string, int> skipped;  // rows and series, by the reason
};

// The GPU whose speed a measured model is taken to have.
struct MatchedGpu {
  enum class By { name, nearest_part, measured_on, nothing };
  Gpu gpu;
  By by = By::nothing;  // with nothing to go by, it is the cluster's
};

struct BilledPrice {
  Seconds gpu_time;
  Usd cost;
  bool applied = false;  // in place of the catalog's
};

// A bill's charges for one GPU: the rented one if it has any, and otherwise the one that it has most of.
struct BilledPrices {
  std::string gpu;
  bool is_rented_gpu = false;
  std::array<BilledPrice, pricing_count> by_pricing{};

  const BilledPrice& operator[](Pricing pricing) const { return by_pricing[index_of(pricing)]; }
  std::optional<UsdRate> price(Pricing pricing) const;
  // Of all its hours, with the commitments that went unused.
  UsdRate overall_price() const;
};

// Measured use, as it bears on one scenario.
struct MeasuredDemand {
  std::shared_ptr<const MeasuredUsage> usage;
  std::vector<MatchedGpu> gpus;  // for each of the curve's models
  std::optional<BilledPrices> prices;
  std::optional<Watts> power_cap;  // at the time
};

struct MeasuredPower {
  std::optional<Watts> busy, idle;
};

// What the readings say of one such GPU. None of another part counts, nor a busy power under a lower cap, nor an idle
// power where the user gave one.
MeasuredPower measured_power(const MeasuredDemand& measured, const Gpu& gpu, Watts cap);

}  // namespace flopcast::core
