#include "models/finance/blended.hpp"

#include <fmt/core.h>
#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

// For each slice of the curve: the share of all demand that lies above it.
std::vector<Formula> add_peaks_above(Ledger& book, const std::vector<LineId>& curve) {
  std::vector<Formula> peaks;
  for (int slice = 0; slice < count_of(curve); ++slice) {
    const Formula above = slice == 0 ? 0 : peaks.back() + (curve[slice - 1] - curve[slice]) * slice / count_of(curve);
    peaks.emplace_back(book.once("", fmt::format("Demand above slice {}", slice + 1), above, Measure::share));
  }
  return peaks;
}

// With no curve, demand is all or nothing, so the best is to reserve all or nothing.
Statement cheaper_of_both(Ledger& book, const CommonLines& common, const ByRental<Statement>& rentals,
                          const Formula& available) {
  const LineId reserves =
      book.once("", "Everything is reserved",
                when(rentals.reserved.present_cost < rentals.on_demand.present_cost, 1, 0), Measure::count);
  std::vector<GroupFlow> flows;
  for (const CostGroup group : all_cost_groups) {
    if (const std::optional<LineId> reserved = rentals.reserved.flow_of(group))
      flows.push_back({group, when(reserves, *reserved, *rentals.on_demand.flow_of(group))});
  }
  return add_statement(book, common, Sourcing::blended, flows, available);
}

}  // namespace

// One more GPU is worth reserving while the share of the term for which demand would keep it busy is above the ratio
// of the two prices. So the best number can be read off the term's demand curve.
BlendedLines add_blended(Ledger& book, const CommonLines& common, const RentingLines& renting) {
  const auto& [in, time, work] = common;
  const RentingInputs& terms = in.renting;
  const std::vector<LineId>& curve = in.fixed.term_curve;
  const Formula available = both(known(terms.usd_per_gpu_hour.on_demand), known(terms.usd_per_gpu_hour.reserved));
  book.begin_section("Blended: workings");
  if (curve.empty()) return {std::nullopt, cheaper_of_both(book, common, renting.statements, available)};

  const std::vector<Formula> peaks_above = add_peaks_above(book, curve);
  const LineId signing =
      book.monthly("Month in which this term was signed", previous(renting.next_signing), Measure::count);
  const auto of_term = [signing](LineId row) { return sum_where(signing, signing, row); };
  const LineId prepaid = terms.reserved_prepaid_share, active = time.active;
  const LineId months_paid =
      book.monthly("Months paid for, with any rest of a first term",
                   active + time.last * greatest({0, renting.term_months - time.horizon_months}), Measure::count);
  const LineId whole = book.monthly("Reserving the whole cluster",
                                    months_paid * renting.billed_hours_per_month * renting.price_paid.reserved *
                                        power(1 + terms.rent_trend_per_year, signing / 12));
  const LineId present_whole = book.monthly(
      "That, discounted",
      whole * ((1 - prepaid) * time.discount + prepaid * power(1 + in.accounting.discount_rate, -signing / 12)));
  const LineId present_used =
      book.monthly("The hours used on demand, discounted", work.used_share * renting.whole_rent * time.discount);
  const LineId level = book.monthly("The term's mean demand, over the cluster",
                                    active * of_term(work.used_share) / greatest({1, of_term(active)}), Measure::share);
  const LineId ratio =
      book.monthly("Reserved over on-demand price",
                   level * of_term(present_whole) / greatest({1e-9, of_term(present_used)}), Measure::share);
  const LineId slice = book.monthly("Slice of the curve up to which to reserve",
                                    greatest({1, round_up(least({1, ratio}) * term_slices - 1e-6)}), Measure::count);
  const LineId share =
      book.monthly("Share of the cluster that is reserved",
                   when(ratio < 1, level * choose(slice, {curve.begin(), curve.end()}), 0), Measure::share);
  const LineId gpus = book.monthly("GPUs reserved", share * in.fixed.gpus / terms.rented_gpu_speed, Measure::count);
  const LineId committed = book.monthly("Rent of those", share * whole);
  const LineId peaks = book.monthly(
      "Rent of the peaks", work.used_share * renting.whole_rent * when(ratio < 1, choose(slice, peaks_above), 1));
  const LineId expense = book.monthly("Rent as it is used up", committed + peaks);
  const Formula cash = expense + prepaid * (sum_where(signing, time.month, committed) - committed);
  return {gpus,
          add_statement(book, common, Sourcing::blended, renter_flows(common, renting, expense, cash), available)};
}

}  // namespace flopcast::core
