#pragma once
#include <optional>

#include <span>
#include "models/finance/inputs.hpp"

namespace flopcast::core {

struct Asset;

struct TimelineLines {
  LineId month, horizon_months, year;
  LineId active, first, last;  // 1 in the months of the horizon, in month 0, and in the last month
  LineId month_paid, discount;
  LineId start, start_year;  // the first of the first month
  LineId first_fiscal_month;
  LineId cost_index, rent_index;  // 0 outside the horizon
};

// What is the same for every option.
struct WorkLines {
  LineId gpu_hours_per_month, demand_share, used_share;
  std::optional<LineId> home_use, cloud_use;  // over their means, where demand grows or pools come and go
  std::optional<LineId> next_capacity;        // of the month after, over the mean, where there are pools
  LineId allocated_gpu_hours, present_gpu_hours;
  LineId effective_tax_rate;
  LineId staff_per_month;  // monthly, where there are pools
};

TimelineLines add_timeline(Ledger& book, const InputLines& in);
// Gives each asset its weight and its use.
WorkLines add_work(Ledger& book, const InputLines& in, const TimelineLines& time, std::span<Asset> assets);

// A month's figure from its mean, given `home_use` or `cloud_use`.
Formula with_growth(const Formula& mean, std::optional<LineId> use);

}  // namespace flopcast::core
