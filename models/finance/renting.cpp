#include "models/finance/renting.hpp"

#include <fmt/core.h>

#include "models/base/units.hpp"
#include "models/finance/cost_basis.hpp"

namespace flopcast::core {
namespace {

RentingLines add_rental_prices(Ledger& book, const CommonLines& common) {
  const auto& [in, time, work] = common;
  const RentingInputs& terms = in.renting;
  book.begin_section("Rental prices");
  RentingLines renting;
  for (const Sourcing rental : all_rentals) {
    const LineId price = terms.usd_per_gpu_hour[rental];
    renting.price_paid[rental] = book.once(
        cell_name_of(rental, "price_paid"), fmt::format("{} price paid; 0 if none is known", title_of(rental)),
        when(known(price), price * (1 + terms.rent_price_change), 0), Measure::price);
  }
  const LineId hours = book.once("rented_hours_per_month", "Rented GPU-hours that match the whole cluster's month",
                                 work.gpu_hours_per_month / terms.rented_gpu_speed, Measure::count);
  renting.billed_hours_per_month = book.once("billed_hours_per_month", "Those hours, grossed up for the support plan",
                                             hours * (1 + terms.cloud_support_share), Measure::count);
  renting.stopgap_price = book.once(
      "stopgap_price", "Price of a short rental: on demand, or failing that reserved",
      when(known(terms.usd_per_gpu_hour.on_demand), renting.price_paid.on_demand, renting.price_paid.reserved),
      Measure::price);
  renting.bridge_price =
      book.once("bridge_price_paid", "Price of the wait for the cluster",
                when(known(terms.bridge_usd_per_gpu_hour),
                     terms.bridge_usd_per_gpu_hour * (1 + terms.rent_price_change), renting.stopgap_price),
                Measure::price);
  const LineId hot = terms.hot_storage_share, given_tb = terms.rented_storage_tb;
  const LineId gigabytes =
      book.once("", "Cloud storage, GB",
                when(known(given_tb), given_tb, in.fixed.storage_needed_tb) * (units::terabyte / units::gigabyte),
                Measure::count);
  const LineId storage = book.once(
      "cloud_storage_usd_per_month", "Cloud storage, a month",
      gigabytes * (hot * terms.hot_storage_usd_per_gb_month + (1 - hot) * terms.object_storage_usd_per_gb_month));
  const LineId egress = book.once("egress_usd_per_month", "Egress, a month",
                                  in.fixed.gpus * terms.egress_gb_per_gpu_month * terms.egress_usd_per_gb);

  book.begin_section("Renting: workings");
  renting.whole_rent = book.monthly("Short rental of the whole cluster, with support",
                                    renting.billed_hours_per_month * renting.stopgap_price * time.rent_index);
  renting.bridge_rent = book.monthly("The same, at the price of the wait",
                                     renting.billed_hours_per_month * renting.bridge_price * time.rent_index);
  renting.burst_rent = book.monthly("Work beyond the cluster, rented on demand",
                                    with_growth(in.fixed.burst_share, work.cloud_use) * renting.whole_rent);
  renting.cloud_extras = book.monthly("Storage and egress", time.active * (storage + egress));
  renting.staff = book.monthly("A renter's staff", time.cost_index * work.staff_per_month * terms.rented_staff_share);
  return renting;
}

struct Rent {
  LineId expense;
  Formula cash;
};

// A reservation holds its price for a term, and is renewed at the price of the day until the horizon. It
// grows and shrinks with the pools that it stands in for.
Rent reserved_rent(Ledger& book, const CommonLines& common, RentingLines& renting) {
  const RentingInputs& terms = common.in.renting;
  const TimelineLines& time = common.time;
  const LineId month = time.month, last = time.horizon_months, prepaid = terms.reserved_prepaid_share;
  const LineId term = renting.term_months =
      book.once("reserved_term_months", "Months in a reservation",
                greatest({1, nearest(terms.reserved_term_years * 12)}), Measure::count);
  const LineId signed_in = renting.next_signing = book.monthly(
      "Reserved: month in which next month's term starts", (round_up((month + 1) / term) - 1) * term, Measure::count);
  const LineId next_rent =
      book.monthly("Reserved: next month's rent, with support",
                   when(month < last,
                        with_growth(renting.billed_hours_per_month, common.work.next_capacity) *
                            renting.price_paid.reserved * power(1 + terms.rent_trend_per_year, signed_in / 12),
                        0));
  const Formula rent_of_term =
      common.work.next_capacity ? sum_where(signed_in, month, next_rent) : next_rent * least({term, last - month});
  const LineId prepayment =
      book.monthly("Reserved: prepayment", when(equals(month, signed_in), prepaid * rent_of_term, 0));
  // A long term's price is not to be had for a short stay.
  const LineId unexpired = book.monthly("Reserved: the rest of a first term that outlasts the horizon",
                                        time.last * previous(next_rent) * greatest({0, term - last}));
  const LineId expense =
      book.monthly("Reserved: rent as it is used up", previous(next_rent) + unexpired + renting.burst_rent);
  return {expense, expense - prepaid * previous(next_rent) + prepayment};
}

LineId spot_rent(Ledger& book, const CommonLines& common, const RentingLines& renting) {
  const LineId inference = common.in.fixed.inference_share;
  const Formula preemptible = renting.billed_hours_per_month * renting.price_paid.spot * common.time.rent_index /
                              greatest({common.in.fixed.spot_goodput, least_spot_goodput});
  return book.monthly("Spot: rent with the work lost, and inference on demand",
                      common.work.used_share * ((1 - inference) * preemptible + inference * renting.whole_rent));
}

}  // namespace

std::vector<GroupFlow> renter_flows(const CommonLines& common, const RentingLines& renting, LineId expense,
                                    const Formula& cash) {
  return {{CostGroup::staff, renting.staff},
          {CostGroup::rent, cash},
          {CostGroup::cloud, renting.cloud_extras},
          {CostGroup::tax, -common.work.effective_tax_rate * (renting.staff + expense + renting.cloud_extras)}};
}

RentingLines add_renting(Ledger& book, const CommonLines& common) {
  RentingLines renting = add_rental_prices(book, common);
  const LineId on_demand =
      book.monthly("On demand: rent of the hours used", common.work.used_share * renting.whole_rent);
  const Rent reserved = reserved_rent(book, common, renting);
  const LineId spot = spot_rent(book, common, renting);

  const auto add_rental = [&](Sourcing rental, const Rent& rent, const Formula& available) {
    renting.statements[rental] =
        add_statement(book, common, rental, renter_flows(common, renting, rent.expense, rent.cash), available);
  };
  const ByRental<LineId>& price = common.in.renting.usd_per_gpu_hour;
  const FixedInputs& fixed = common.in.fixed;
  const Formula inference_priced = when(0 < fixed.inference_share, 0 < renting.stopgap_price, 1);
  add_rental(Sourcing::on_demand, {on_demand, on_demand}, known(price.on_demand));
  add_rental(Sourcing::reserved, reserved, known(price.reserved));
  add_rental(Sourcing::spot, {spot, spot},
             both(both(known(price.spot), least_spot_goodput <= fixed.spot_goodput), inference_priced));
  return renting;
}

}  // namespace flopcast::core
