#include "engine/present/designs/verdict_text.hpp"

#include <fmt/core.h>
#include <cmath>

#include "engine/present/designs/design_figures.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

constexpr double negligible = 0.0005, settled = 0.99;

template <class Q>
std::string change_text(Q from, Q to, std::string_view less, std::string_view more, std::string_view same) {
  const Q size = to > from ? to - from : from - to;
  if (size <= negligible * from) return std::string(same);
  return fmt::format(fmt::runtime(to > from ? more : less), readable(size));
}

std::string unit_cost_text(double gap, CostMetric metric) {
  constexpr auto subjects =
      names("each trained token costs", "each served token costs", "the same jobs cost", "the reference job costs");
  const std::string_view subject = subjects[index_of(metric)];
  if (std::abs(gap) < negligible) return fmt::format("{} the same", subject);
  return fmt::format("{} {} {}", subject, percent(std::abs(gap)), gap < 0 ? "less" : "more");
}

// What the price of the same jobs leaves out.
std::string queue_text(const Report& from, const Report& to) {
  constexpr double noticeable = 0.001;
  if (!from.fleet.detail || !to.fleet.detail) return "";  // measured use has no queue
  std::string text;
  const FleetDetail &before = *from.fleet.detail, &after = *to.fleet.detail;
  if (readable(before.waits.p95) != readable(after.waits.p95))
    text += fmt::format(" Its p95 wait is {}, against {}.", readable(after.waits.p95), readable(before.waits.p95));
  if (std::max(network_cost(from), network_cost(to)) > noticeable * from.cost.present_cost_of_owning) {
    const auto lost = [](const FleetDetail& fleet) {
      return percent(fleet.network_loss() / std::max(fleet.chain.allocated, units::second));
    };
    text += fmt::format(" It loses {} of its GPU-hours to the network, which cost {}, against {} and {}.", lost(after),
                        readable(network_cost(to)), lost(before), readable(network_cost(from)));
  }
  return text;
}

std::string pace_text(double slowdown) {
  if (std::abs(slowdown) < negligible) return "no slower";
  return fmt::format("{} {}", percent(std::abs(slowdown)), slowdown < 0 ? "faster" : "slower");
}

}  // namespace

std::string verdict_text(const Verdict& verdict, CostMetric metric) {
  const Report &from = verdict.baseline.design->report, &to = verdict.rival.design->report;
  std::string changes =
      change_text(from.cost.capex, to.cost.capex, "saves {} of capex", "costs {} more to buy", "costs the same to buy");
  if (metric == CostMetric::token) {
    changes += " and " + change_text(from.run->p50, to.run->p50, "ends {} sooner", "adds {}", "takes as long");
  }
  return fmt::format("{} {}, against {}; {}.{}", verdict.rival.label, changes, verdict.baseline.label,
                     unit_cost_text(verdict.gap, metric), metric == CostMetric::jobs ? queue_text(from, to) : "");
}

std::string chance_text(double chance) {
  if (chance > 0.995) return "over 99%";
  return chance < 0.005 ? "under 1%" : percent(chance, 0);
}

std::string evidence_text(const std::string& evidence, double chance) {
  return evidence.empty() || chance > settled ? "" : fmt::format(" What would settle it best is {}.", evidence);
}

std::string odds_text(const Verdict& verdict) {
  const bool rival = verdict.gap < 0;
  const double chance = rival ? verdict.chance : 1 - verdict.chance;
  return fmt::format("The chance that {} is the cheaper is {}.{}", (rival ? verdict.rival : verdict.baseline).label,
                     chance_text(chance), evidence_text(verdict.best_evidence, chance));
}

std::string flip_text(const FabricComparison& fabrics) {
  std::string text = fmt::format("The answer would flip if RoCE ran {} than InfiniBand (it runs {})",
                                 pace_text(fabrics.flip_slowdown), pace_text(fabrics.slowdown));
  const auto add_price = [&text](std::string_view name, const std::optional<Usd>& price, const Compared& side) {
    if (!price) return;
    text += fmt::format(", or if the {} fabric cost {} (it costs {})", name, readable(*price),
                        readable(side.design->report.pools.front().fabric.cost));
  };
  add_price("InfiniBand", fabrics.flip_infiniband_price, fabrics.as_given.baseline);
  add_price("RoCE", fabrics.flip_roce_price, fabrics.as_given.rival);
  return text + ".";
}

}  // namespace flopcast::core
