#include "models/finance/timeline.hpp"

#include "models/finance/asset.hpp"
#include "models/finance/finance.hpp"
#include "models/ledger/day_number.hpp"

namespace flopcast::core {

namespace {

void add_calendar(Ledger& book, const InputLines& in, TimelineLines& time) {
  const LineId date = in.accounting.start_date, fiscal = in.accounting.fiscal_year_start_month,
               given = in.accounting.first_fiscal_month;
  time.start_year =
      book.once("start_year_used", "Year of the start",
                when(known(date), year_of(date) + (month_of(date) - 1) / 12, in.owning.start_year), Measure::year);
  time.start = book.once("horizon_start", "First day of the horizon",
                         months_later(first_day_of_2000, nearest((time.start_year - 2000) * 12)), Measure::date);
  const LineId month = book.once("", "Its month", month_of(time.start), Measure::count);
  const LineId from_calendar = book.once(
      "", "Fiscal month of the start, by the calendar",
      when(known(fiscal), month - fiscal + when(month < fiscal, 13, 1), when(known(date), month, 1)), Measure::count);
  time.first_fiscal_month = book.once("first_fiscal_month_used", "Fiscal month of the start",
                                      when(1 < given, given, from_calendar), Measure::count);
}

}  // namespace

TimelineLines add_timeline(Ledger& book, const InputLines& in) {
  const AccountingInputs& accounting = in.accounting;
  book.begin_section("Timeline");
  TimelineLines time;
  const LineId month = time.month = book.count_periods("Month", Period::monthly, 0);
  const LineId horizon = time.horizon_months =
      book.once("horizon_months", "Months in the horizon",
                least({most_months, greatest({1, nearest(accounting.years * 12)})}), Measure::count);
  add_calendar(book, in, time);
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

namespace {

void add_pools_work(Ledger& book, const FixedInputs& fixed, const TimelineLines& time, std::span<Asset> assets,
                    WorkLines& work) {
  for (Asset& asset : assets) {
    asset.weight = book.once("", asset.label("Capacity, over the cluster's mean"),
                             asset.gpus * *asset.speed / fixed.gpus, Measure::factor);
  }
  work.home_use = book.monthly(
      "Use of all the pools, over its mean",
      sum_over(assets, [](const Asset& asset) { return asset.share_of_work(asset.holding.held); }), Measure::factor);
  const auto held_next = [](const Asset& asset) {
    return *asset.weight * (asset.holding.bought + asset.holding.held - asset.holding.sold);
  };
  work.next_capacity =
      book.monthly("Next month's capacity, over the mean",
                   when(time.month < time.horizon_months, sum_over(assets, held_next), 0), Measure::factor);
}

}  // namespace

WorkLines add_work(Ledger& book, const InputLines& in, const TimelineLines& time, std::span<Asset> assets) {
  const FixedInputs& fixed = in.fixed;
  book.begin_section("The work, the same for every option");
  WorkLines work;
  work.gpu_hours_per_month =
      book.once("gpu_hours_per_month", "Owned GPU-hours a month", fixed.gpus * fixed.hours_per_month, Measure::count);
  work.demand_share = book.once("demand_share", "GPU-hours used, here and in the cloud, over those owned",
                                in.utilization + fixed.burst_share, Measure::share);
  const auto by_month = [&](const std::string& label, const std::vector<LineId>& years) -> std::optional<LineId> {
    if (years.empty()) return std::nullopt;
    const Formula listed = least({static_cast<double>(years.size()), greatest({1, time.year})});
    return book.monthly(label, choose(listed, {years.begin(), years.end()}), Measure::factor);
  };
  for (Asset& asset : assets) asset.use = by_month(asset.label("Use of the cluster, over its mean"), asset.use_by_year);
  const bool has_pools = assets.front().name.has_value();
  work.home_use = assets.front().use;
  if (has_pools) add_pools_work(book, fixed, time, assets, work);
  work.cloud_use = by_month("Use beyond it, over its mean", fixed.cloud_use_by_year);
  work.used_share = book.monthly(
      "GPU-hours used this month, over those owned",
      time.active * (with_growth(in.utilization, work.home_use) + with_growth(fixed.burst_share, work.cloud_use)),
      Measure::share);
  const LineId hours = book.monthly("Allocated GPU-hours", work.gpu_hours_per_month * work.used_share, Measure::count);
  work.allocated_gpu_hours = book.once("allocated_gpu_hours", "Allocated GPU-hours", row_total(hours), Measure::count);
  work.present_gpu_hours = book.once("present_gpu_hours", "Allocated GPU-hours, discounted",
                                     sum_product(hours, time.discount), Measure::count);
  work.effective_tax_rate = book.once("effective_tax_rate", "Tax saved, over a cost",
                                      when(in.accounting.taxable_profit, in.accounting.tax_rate, 0), Measure::share);
  const OwningInputs& owning = in.owning;
  const Formula gpus =
      has_pools ? sum_over(assets, [](const Asset& asset) { return asset.gpus * asset.holding.held; }) : fixed.gpus;
  const Formula staff =
      when(known(owning.staff), owning.staff, gpus / owning.gpus_per_engineer) * owning.staff_usd_per_year / 12;
  const char* label = "An owner's staff, a month";
  work.staff_per_month = has_pools ? book.monthly(label, staff) : book.once("staff_usd_per_month", label, staff);
  return work;
}

Formula with_growth(const Formula& mean, std::optional<LineId> use) { return use ? mean * *use : mean; }

}  // namespace flopcast::core
