#pragma once
#include <optional>

#include "models/finance/inputs.hpp"

namespace flopcast::core {

struct TimelineLines {
  LineId month, horizon_months, year;
  LineId active, first, last;  // 1 in the months of the horizon, in month 0, and in the last month
  LineId month_paid, discount;
  LineId cost_index, rent_index;  // 0 outside the horizon
};

// What is the same for every option.
struct WorkLines {
  LineId gpu_hours_per_month, demand_share, used_share;
  std::optional<LineId> home_use, cloud_use;  // over their means, where demand grows
  LineId allocated_gpu_hours, present_gpu_hours;
  LineId effective_tax_rate, staff_per_month;
};

TimelineLines add_timeline(Ledger& book, const InputLines& in);
WorkLines add_work(Ledger& book, const InputLines& in, const TimelineLines& time);

// A month's figure from its mean, given `home_use` or `cloud_use`.
Formula with_growth(const Formula& mean, std::optional<LineId> use);

}  // namespace flopcast::core
