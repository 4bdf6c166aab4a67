#pragma once
#include <optional>
#include <vector>

#include "models/hardware/machine.hpp"
#include "models/site/facility.hpp"
#include "models/site/storage.hpp"

namespace flopcast::core {

enum class Objective { cheapest, fastest, most_work };
constexpr auto names_of(Objective) { return names("cheapest", "fastest", "most-work"); }

// What the planner must meet, and what it may choose among.
struct PlanLimits {
  std::optional<Seconds> deadline;
  double confidence = 0.9;
  std::optional<Usd> max_capex;
  std::optional<Watts> max_power;
  std::optional<Seconds> max_wait;
  std::optional<Objective> objective;
  int min_gpus = 1, max_gpus = 0;
  std::vector<Gpu> gpu_types;
  std::vector<Transport> transports;
  std::vector<double> oversubscriptions;
  std::vector<StorageKind> storage_kinds;
  std::vector<Cooling> coolings;
  std::vector<Precision> precisions;
  std::vector<int> purchase_months;
  int max_purchases = 2;
  std::optional<double> growth_per_year;

  static const Record& record();
  void finish(Reading& reading);
};

}  // namespace flopcast::core
