#pragma once
#include <array>
#include <optional>
#include <span>

#include "models/finance/timeline.hpp"

namespace flopcast::core {

enum class CostGroup { equipment, facility, energy, upkeep, staff, rent, cloud, resale, tax };
constexpr auto names_of(CostGroup) {
  return names("equipment", "facility", "energy", "upkeep", "staff", "rent", "cloud", "resale", "tax");
}
inline constexpr std::array all_cost_groups = {CostGroup::equipment, CostGroup::facility, CostGroup::energy,
                                               CostGroup::upkeep,    CostGroup::staff,    CostGroup::rent,
                                               CostGroup::cloud,     CostGroup::resale,   CostGroup::tax};
std::string_view title_of(CostGroup group);

// One option's monthly cash flows, and its results. Costs are positive and receipts negative.
struct Statement {
  std::array<std::optional<LineId>, all_cost_groups.size()> flows, totals;  // of the groups that it pays for
  LineId net, cumulative;
  LineId total, present_cost, per_gpu_hour, levelized_per_gpu_hour;
  LineId pretax_per_gpu_hour;                     // levelized too, so that it can be set against a rental price
  std::optional<LineId> run, per_billion_tokens;  // where there is a training run

  std::optional<LineId> flow_of(CostGroup group) const { return flows[index_of(group)]; }
  std::optional<LineId> total_of(CostGroup group) const { return totals[index_of(group)]; }
};

struct GroupFlow {
  CostGroup group;
  Formula flow;
};

// What the stage of every option starts from.
struct CommonLines {
  const InputLines& in;
  const TimelineLines& time;
  const WorkLines& work;
};

// The results are "none" unless the option is `available`. The present cost is the discounted flows', unless given.
Statement add_statement(Ledger& book, const CommonLines& common, Sourcing sourcing, std::span<const GroupFlow> flows,
                        const std::optional<Formula>& available = {}, const std::optional<Formula>& present_cost = {});

}  // namespace flopcast::core
