#include "engine/study/fleet/usage_findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/study/fleet/fleet_findings.hpp"
#include "engine/study/fleet/measured_fleet.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

// Shares of the time, or of the GPU-hours.
constexpr double least_usage_share_told = 0.005, grave_usage_share = 0.1;

Severity severity_of_share(double share) { return share < grave_usage_share ? Severity::note : Severity::warning; }

void note_measured_time(const UsageCurve& curve, Seconds horizon, Findings& findings) {
  if (curve.covered() < 7 * units::day - curve.interval) {
    findings.push_back({Severity::warning, "usage_short",
                        fmt::format("Only {} of use was measured, and it stands for {}. Under a week misses the "
                                    "difference between weekdays and weekends: export a month or more.",
                                    readable(curve.covered()), readable(horizon))});
  }
  if (const double lost = 1 - curve.covered() / curve.span; lost > least_usage_share_told) {
    findings.push_back({severity_of_share(lost), "usage_gaps",
                        fmt::format("Nothing was measured for {}, which is {} of the period, and that time is left "
                                    "out. If the GPUs were off then, scale use by {:.2g} with demand.usage_scale.",
                                    readable(curve.span - curve.covered()), percent(lost), 1 - lost)});
  }
  if (curve.unread_share > least_usage_share_told) {
    findings.push_back({severity_of_share(curve.unread_share), "usage_unread",
                        fmt::format("{} of the GPU-hours have no reading, and are taken to be as busy as the other "
                                    "GPUs were. If those GPUs were off, use is overstated by about as much.",
                                    percent(curve.unread_share))});
  }
  if (curve.resolution > 6 * units::hour) {
    findings.push_back({Severity::note, "usage_coarse",
                        fmt::format("Use is known only every {}, so the peaks within a day are not seen. Export it "
                                    "by the hour to size a cluster for them.",
                                    readable(curve.resolution))});
  }
}

void note_measured_fleet(const FleetInput& input, const MeasuredFleet& fleet, Findings& findings) {
  const UsageCurve& curve = input.demand.measured->usage->curve;
  if (!curve.gpus) return;
  if (curve.absent_share >= grave_usage_share) {
    findings.push_back({Severity::warning, "usage_fleet_varies",
                        fmt::format("The files have up to {} GPUs at once, but {} on average, and a GPU counts only "
                                    "from its first reading to its last. If the fleet grew or a logger stopped, use "
                                    "is understated: export a period in which every GPU reports.",
                                    with_commas(*curve.gpus), rounded(*curve.gpus * (1 - curve.absent_share)))});
  }
  if (fleet.full_share > 0.5) {
    findings.push_back({Severity::warning, "usage_saturated",
                        fmt::format("The measured GPUs were nearly all in use {} of the time, so work that waited or "
                                    "went elsewhere is not seen, and demand may be higher. Give the scheduler's "
                                    "history as demand.trace, or try demand.usage_scale.",
                                    percent(fleet.full_share, 0))});
  }
  if (!curve.has_utilization || !curve.has_memory) {
    findings.push_back({Severity::note, "usage_one_metric",
                        curve.has_memory ? "The files have no utilization, so work that holds under 1 GiB is not seen."
                                         : "The files have no memory in use, so a GPU that a job holds between its "
                                           "kernels counts as idle. Add DCGM_FI_DEV_FB_USED or memory.used."});
  }
  const double seen = *curve.gpus * input.demand.usage_scale * std::ranges::max(fleet.factors);
  if (seen <= input.pool.gpus / 2.0 && input.demand.usage_growth <= 0) {
    findings.push_back(
        {Severity::warning, "usage_partial",
         fmt::format("The GPUs in the files ({}) could fill at most {} of the cluster's {}. If they are a "
                     "sample of the fleet, give demand.usage_scale.",
                     with_commas(*curve.gpus), percent(seen / input.pool.gpus, 0), with_commas(input.pool.gpus))});
  }
}

void note_measured_models(const FleetInput& input, const MeasuredFleet& fleet, Findings& findings) {
  const MeasuredDemand& measured = *input.demand.measured;
  const std::string& own = input.pool.gpu.name;
  for (std::size_t i = 0; i < measured.gpus.size(); ++i) {
    const auto& [gpu, by] = measured.gpus[i];
    const std::string& name = measured.usage->curve.models[i].name;
    if (by == MatchedGpu::By::nothing) {
      findings.push_back(
          {name.empty() ? Severity::note : Severity::warning, "usage_gpu_unknown",
           fmt::format("{}, so each counts as one {}. If it is not, {}.",
                       name.empty() ? "The files do not name the GPU" : "The catalog has no " + name, own,
                       // measured_on would stand for the other models too.
                       measured.gpus.size() == 1 ? "give demand.measured_on" : "leave it out of the files")});
    } else if (by == MatchedGpu::By::nearest_part) {
      findings.push_back({Severity::note, "usage_gpu_nearest",
                          fmt::format("The catalog has no {}, so it is taken to be as fast as the {}, and its power "
                                      "readings are not used. To say otherwise, give demand.measured_on.",
                                      name, gpu.name)});
    }
    if (std::abs(fleet.factors[i] - 1) < least_usage_share_told) continue;
    findings.push_back({Severity::note, "usage_converted",
                        fmt::format("An hour measured on the {} counts as {} on the cluster's {}, by the simulated "
                                    "speed of demand.reference_model. Work that leaves a GPU mostly idle follows "
                                    "its speed less.",
                                    gpu.name, rounded(fleet.factors[i]), own)});
  }
}

void note_billed_prices(const BilledPrices& prices, Findings& findings) {
  if (!prices.is_rented_gpu) {
    findings.push_back({Severity::warning, "bill_prices_unused",
                        fmt::format("The bill is for the {}, and the scenario rents another GPU, so its prices are not "
                                    "used. Name it in finance.rented_gpu.",
                                    prices.gpu)});
  }
  if (const Usd unused = prices[Pricing::unused].cost; unused > Usd{}) {
    findings.push_back(
        {Severity::note, "bill_unused_commitment",
         fmt::format("{} of the bill is commitments that went unused, which takes a GPU-hour to {}. "
                     "The reserved price leaves that out, since each option pays for its own idle hours.",
                     readable(unused), readable(prices.overall_price() * units::hour))});
  }
}

}  // namespace

Findings usage_findings(const FleetInput& input, const FleetResult& fleet) {
  const MeasuredDemand& measured = *input.demand.measured;
  Findings findings = plain_demand_findings(input, fleet.utilization);
  note_measured_time(measured.usage->curve, input.horizon, findings);
  note_measured_fleet(input, *fleet.measured, findings);
  note_measured_models(input, *fleet.measured, findings);
  if (measured.prices) note_billed_prices(*measured.prices, findings);
  if (const double beyond = cloud_share_of(fleet); beyond > least_usage_share_told) {
    findings.push_back({severity_of_share(beyond), "usage_exceeds_cluster",
                        fmt::format("{} of the GPU-hours do not fit the cluster, and its owner rents them on demand. "
                                    "Demand peaks at {} GPUs.",
                                    percent(beyond), with_commas(fleet.measured->peak))});
  }
  for (const auto& [reason, count] : measured.usage->skipped) {
    findings.push_back({Severity::note, "usage_skipped",
                        fmt::format("Left out of demand.usage: {} ({}).", reason, with_commas(count))});
  }
  return findings;
}

}  // namespace flopcast::core
