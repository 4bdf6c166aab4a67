#include "models/finance/timeline.hpp"

#include "models/finance/finance.hpp"

namespace flopcast::core {

TimelineLines add_timeline(Ledger& book, const InputLines& in) {
  const AccountingInputs& accounting = in.accounting;
  book.begin_section("Timeline");
  TimelineLines time;
  const LineId month = time.month = book.count_periods("Month", Period::monthly, 0);
  const LineId horizon = time.horizon_months =
      book.once("horizon_months", "Months in the horizon",
                least({most_months, greatest({1, nearest(accounting.years * 12)})}), Measure::count);
  time.active = book.monthly("In the horizon", when(both(0 < month, month <= horizon), 1, 0), Measure::count);
  time.first = book.monthly("The purchase date", when(equals(month, 0), 1, 0), Measure::count);
  time.last = book.monthly("The last month", when(equals(month, horizon), 1, 0), Measure::count);
  time.year = book.monthly("Year", round_up(month / 12), Measure::count);
  time.month_paid = book.monthly("Month in which the cash counts as paid",
                                 when(is_choice(accounting.cash_flow_timing, CashFlowTiming::year_end),
                                      least({time.year * 12, greatest({horizon, month})}), month),
                                 Measure::count);
  time.discount =
      book.monthly("Discount factor", power(1 + accounting.discount_rate, -time.month_paid / 12), Measure::factor);
  time.cost_index =
      book.monthly("Index of running costs", time.active * power(1 + accounting.escalation_per_year, time.year - 1),
                   Measure::factor);
  time.rent_index =
      book.monthly("Index of rental prices", time.active * power(1 + in.renting.rent_trend_per_year, (month - 1) / 12),
                   Measure::factor);
  return time;
}

WorkLines add_work(Ledger& book, const InputLines& in, const TimelineLines& time) {
  const FixedInputs& fixed = in.fixed;
  book.begin_section("The work, the same for every option");
  WorkLines work;
  work.gpu_hours_per_month =
      book.once("gpu_hours_per_month", "Owned GPU-hours a month", fixed.gpus * fixed.hours_per_month, Measure::count);
  work.demand_share = book.once("demand_share", "GPU-hours used, here and in the cloud, over those owned",
                                in.utilization + fixed.burst_share, Measure::share);
  const auto by_month = [&](const char* label, const std::vector<LineId>& years) -> std::optional<LineId> {
    if (years.empty()) return std::nullopt;
    const Formula listed = least({static_cast<double>(years.size()), greatest({1, time.year})});
    return book.monthly(label, choose(listed, {years.begin(), years.end()}), Measure::factor);
  };
  work.home_use = by_month("Use of the cluster, over its mean", fixed.home_use_by_year);
  work.cloud_use = by_month("Use beyond it, over its mean", fixed.cloud_use_by_year);
  work.used_share = book.monthly(
      "GPU-hours used this month, over those owned",
      time.active * (with_growth(in.utilization, work.home_use) + with_growth(fixed.burst_share, work.cloud_use)),
      Measure::share);
  const LineId hours = book.monthly("Allocated GPU-hours", work.gpu_hours_per_month * work.used_share, Measure::count);
  work.allocated_gpu_hours = book.once("allocated_gpu_hours", "Allocated GPU-hours", row_total(hours), Measure::count);
  work.present_gpu_hours = book.once("present_gpu_hours", "Allocated GPU-hours, discounted",
                                     sum_product(hours, time.discount), Measure::count);
  work.effective_tax_rate = book.once("effective_tax_rate", "Tax saved on a dollar of cost",
                                      when(in.accounting.taxable_profit, in.accounting.tax_rate, 0), Measure::share);
  const OwningInputs& owning = in.owning;
  work.staff_per_month = book.once(
      "staff_usd_per_month", "An owner's staff, a month",
      when(known(owning.staff), owning.staff, fixed.gpus / owning.gpus_per_engineer) * owning.staff_usd_per_year / 12);
  return work;
}

Formula with_growth(const Formula& mean, std::optional<LineId> use) { return use ? mean * *use : mean; }

}  // namespace flopcast::core
