#include "engine/search/compare/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace flopcast::core {
namespace {

// How far a price without a source may be out. The ranges that resellers quote are about this wide.
constexpr double estimated_price_error = 0.25;

double network_share(const StepResult& step) {
  Seconds exposed;
  for (const Activity traffic : {Activity::cp, Activity::ep, Activity::dp, Activity::pp}) {
    exposed += step.breakdown.of(traffic);
  }
  return exposed / step.time;
}

// On the same GPU, errors in the kernels move both steps alike. That leaves the time by which the steps differ, and on
// different fabrics all the time that they wait for the network.
double time_margin(const Design& a, const Design& b) {
  if (!a.report.training || !b.report.training) return 0;
  const TrainingResult &first = *a.report.training, &second = *b.report.training;
  const Scenario &one = a.scenario, &other = b.scenario;
  const bool same_kernels = one.cluster.gpu.id == other.cluster.gpu.id && one.model->id == other.model->id &&
                            one.training.precision == other.training.precision;
  if (!same_kernels) return std::hypot(first.time_error, second.time_error);

  const double error = std::max(first.time_error, second.time_error);
  const double difference = std::abs(second.step.mfu / first.step.mfu - 1);
  const bool same_network = one.cluster.fabric.transport.id == other.cluster.fabric.transport.id && difference == 0;
  const double network = same_network ? 0 : std::max(network_share(first.step), network_share(second.step));
  return std::min(error, network) + error * difference;
}

// An item's price is as wrong in one design as in the other, so only the difference in its weight counts. What one
// design has more of tends to come from one vendor, and to be wrong together.
double price_margin(const Report& a, const Report& b) {
  std::map<std::pair<BillCategory, std::string>, double> weights;
  for (const auto& [report, sign] : {std::pair{&a, 1}, std::pair{&b, -1}}) {
    Bill estimated = report->bill();
    std::erase_if(estimated, [](const BillLine& line) {
      return line.price_source.kind != FigureKind::estimate || line.category == BillCategory::facility ||
             line.cost() == Usd{};
    });
    const Usd whole = total(estimated, &BillLine::unit_price);
    for (const BillLine& line : estimated) {
      weights[{line.category, line.item}] += sign * report->cost.estimated_share * (line.cost() / whole);
    }
  }
  double more_in_a = 0, more_in_b = 0;
  for (const auto& [item, weight] : weights) (weight > 0 ? more_in_a : more_in_b) += weight;
  return estimated_price_error * std::hypot(more_in_a, more_in_b);
}

std::optional<Verdict> with_routing(const Compared& infiniband, const Compared& roce, const std::string& label,
                                    const Settings& routing, Context& context) {
  const SharedDesign design =
      simulate_design(edited(roce.design->document, routing), *roce.design->library, {Depth::figures}, context);
  if (!design->problem().empty() || !design->cost_per_token()) return std::nullopt;
  return judge(infiniband, {label, design, design->cost_per_token()});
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

double Verdict::margin() const { return std::hypot(time_margin, price_margin); }
bool Verdict::too_close() const { return std::abs(gap) <= margin(); }

Verdict judge(const Compared& baseline, const Compared& rival) {
  return {baseline, rival, *baseline.unit_cost > Usd{} ? *rival.unit_cost / *baseline.unit_cost - 1 : 0,
          time_margin(*baseline.design, *rival.design), price_margin(baseline.design->report, rival.design->report)};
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
