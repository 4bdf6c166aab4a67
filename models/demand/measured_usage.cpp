#include "models/demand/measured_usage.hpp"

#include <algorithm>
#include <numeric>

#include "models/base/numbers.hpp"

namespace flopcast::core {

double ModelUsage::mean_in_use() const { return std::accumulate(in_use.begin(), in_use.end(), 0.0) / count_of(in_use); }

std::optional<UsdRate> BilledPrices::price(Pricing pricing) const {
  const BilledPrice& billed = (*this)[pricing];
  if (billed.gpu_time <= Seconds{} || billed.cost <= Usd{}) return std::nullopt;
  return billed.cost / billed.gpu_time;
}

UsdRate BilledPrices::overall_price() const {
  BilledPrice all;
  for (const BilledPrice& billed : by_pricing) {
    all.gpu_time += billed.gpu_time;
    all.cost += billed.cost;
  }
  return all.gpu_time > Seconds{} ? all.cost / all.gpu_time : UsdRate{};
}

MeasuredPower measured_power(const MeasuredDemand& measured, const Gpu& gpu, Watts cap) {
  const std::vector<ModelUsage>& models = measured.usage->curve.models;
  // Tools spell one part in several ways, and then the busiest spelling stands for it.
  const ModelUsage* busiest = nullptr;
  for (std::size_t i = 0; i < models.size(); ++i) {
    const auto& [matched, by] = measured.gpus[i];
    const bool named = by == MatchedGpu::By::name || by == MatchedGpu::By::measured_on;
    if (!(named || models[i].name.empty()) || matched.id != gpu.id || (gpu.id.empty() && matched.name != gpu.name))
      continue;
    if (!models[i].busy_power && !models[i].idle_power) continue;
    if (busiest == nullptr || models[i].mean_in_use() > busiest->mean_in_use()) busiest = &models[i];
  }
  if (busiest == nullptr) return {};
  MeasuredPower power;
  if (busiest->busy_power && cap <= measured.power_cap.value_or(cap)) power.busy = std::min(*busiest->busy_power, cap);
  if (gpu.provenance("idle_w").kind != FigureKind::user) power.idle = busiest->idle_power;
  return power;
}

}  // namespace flopcast::core
