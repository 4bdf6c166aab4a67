#include "engine/search/compare/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/search/compare/chances.hpp"

namespace flopcast::core {
namespace {

std::optional<Verdict> with_routing(const Compared& infiniband, const Compared& roce, const std::string& label,
                                    const Settings& routing, Context& context) {
  const SharedDesign design =
      simulate_design(edited(roce.design->document, routing), *roce.design->library, {Depth::figures}, context);
  if (!design->problem().empty() || !design->cost_per_token()) return std::nullopt;
  return judge(infiniband, {label, design, design->cost_per_token(), cost_errors(*design, CostMetric::token)});
}

// Cost is linear in a price, so one other price gives the slope.
std::optional<Usd> fabric_price_for(const Design& design, Usd cost_per_token, Context& context) {
  const Report& report = design.report;
  std::vector<PoolResult> dearer = report.pools;
  for (BillLine& line : dearer.front().fabric.bill) {
    if (line.category != BillCategory::storage_network && line.category != BillCategory::management)
      line.unit_price *= 2;
  }
  const CostResult cost =
      study_cost(cost_input(design, report, report.fleet, dearer, report.site, context), {Depth::figures}, context);
  const Usd now = *design.cost_per_token(), slope = *cost.run_owned / design.scenario.training.tokens - now;
  if (slope <= 1e-9 * now) return std::nullopt;
  const Usd price = report.pools.front().fabric.cost * (1 + (cost_per_token - now) / slope);
  return price >= Usd{} ? std::optional(price) : std::nullopt;
}

}  // namespace

bool Verdict::too_close() const { return chance > 0.1 && chance < 0.9; }

Verdict judge(const Compared& baseline, const Compared& rival) {
  const Errors between = errors_between(rival.errors, baseline.errors);
  const std::vector<double> chances = chances_cheapest({&baseline, &rival});
  return {baseline,
          rival,
          *baseline.unit_cost > Usd{} ? *rival.unit_cost / *baseline.unit_cost - 1 : 0,
          range_of(between, Error::Kind::time),
          range_of(between, Error::Kind::price),
          chances.back(),
          best_evidence({&baseline, &rival}, chances)};
}

FabricComparison compare_fabrics(const Compared& infiniband, const Compared& roce, Context& context) {
  FabricComparison result{judge(infiniband, roce)};
  result.tuned =
      with_routing(infiniband, roce, "Tuned: adaptive routing", {{"cluster.fabric.routing", "adaptive"}}, context);
  result.untuned = with_routing(infiniband, roce, "Untuned: ECMP, one queue pair",
                                {{"cluster.fabric.routing", "ecmp"}, {"cluster.fabric.queue_pairs", 1}}, context);
  result.slowdown = roce.design->report.run->mean / infiniband.design->report.run->mean - 1;
  result.flip_slowdown = (1 + result.slowdown) / (1 + result.as_given.gap) - 1;
  result.flip_infiniband_price = fabric_price_for(*infiniband.design, *roce.unit_cost, context);
  result.flip_roce_price = fabric_price_for(*roce.design, *infiniband.unit_cost, context);
  return result;
}

}  // namespace flopcast::core
