#include <fmt/core.h>

#include "models/finance/cost_stages.hpp"

namespace flopcast::core {
namespace {

// Below this, a job loses its work faster than it can save it, and spot is no option.
constexpr double least_spot_goodput = 0.01;

Formula priced(const Ledger& book, Sourcing rental) { return known(book[key_of(rental, "usd_per_gpu_hour")]); }

void add_prices(Ledger& book) {
  book.begin_section("Rental prices");
  for (const Sourcing rental : all_rentals) {
    const Formula paid = book[key_of(rental, "usd_per_gpu_hour")] * (1 + book["rent_price_change"]);
    book.once(key_of(rental, "price_paid"), fmt::format("{} price paid; 0 if none is known", title_of(rental)),
              when(priced(book, rental), paid, 0), Measure::price);
  }
  const LineId hours = book.once("rented_hours_per_month", "Rented GPU-hours that match the whole cluster's month",
                                 book["gpu_hours_per_month"] / book["rented_gpu_speed"], Measure::count);
  const LineId billed = book.once("billed_hours_per_month", "Those hours, grossed up for the support plan",
                                  hours * (1 + book["cloud_support_share"]), Measure::count);
  const LineId stopgap =
      book.once("stopgap_price", "Price of a short rental: on demand, or failing that reserved",
                when(priced(book, Sourcing::on_demand), book["on_demand_price_paid"], book["reserved_price_paid"]),
                Measure::price);
  const LineId hot = book["hot_storage_share"], given_tb = book["rented_storage_tb"];
  const Formula gigabytes =
      when(known(given_tb), given_tb, book["storage_needed_tb"]) * (units::terabyte / units::gigabyte);
  const LineId storage = book.once(
      "cloud_storage_usd_per_month", "Cloud storage, a month",
      gigabytes * (hot * book["hot_storage_usd_per_gb_month"] + (1 - hot) * book["object_storage_usd_per_gb_month"]));
  const LineId egress = book.once("egress_usd_per_month", "Egress, a month",
                                  book["gpus"] * book["egress_gb_per_gpu_month"] * book["egress_usd_per_gb"]);

  book.begin_section("Renting: workings");
  const LineId whole = keyed_row(book, "whole_rent", "Short rental of the whole cluster, with support",
                                 billed * stopgap * book["rent_index"]);
  keyed_row(book, "burst_rent", "Work beyond the cluster, rented on demand", cloud_share(book) * whole);
  keyed_row(book, "cloud_extras", "Storage and egress", book["active"] * (storage + egress));
  keyed_row(book, "renter_staff", "A renter's staff",
            book["cost_index"] * book["staff_usd_per_month"] * book["rented_staff_share"]);
}

struct Rent {
  LineId expense;
  Formula cash;
};

// A reservation holds its price for a term, and is renewed at the price of the day until the horizon.
Rent reserved_rent(Ledger& book) {
  const LineId month = book["month"], last = book["horizon_months"], prepaid = book["reserved_prepaid_share"];
  const LineId term = book.once("reserved_term_months", "Months in a reservation",
                                greatest({1, nearest(book["reserved_term_years"] * 12)}), Measure::count);
  const LineId signed_in = book.monthly("Reserved: month in which next month's term starts",
                                        (round_up((month + 1) / term) - 1) * term, Measure::count);
  const LineId next_rent = book.monthly("Reserved: next month's rent, with support",
                                        when(month < last,
                                             book["billed_hours_per_month"] * book["reserved_price_paid"] *
                                                 power(1 + book["rent_trend_per_year"], signed_in / 12),
                                             0));
  const LineId prepayment = book.monthly(
      "Reserved: prepayment", when(equals(month, signed_in), prepaid * next_rent * least({term, last - month}), 0));
  // A long term's price is not to be had for a short stay.
  const LineId unexpired = book.monthly("Reserved: the rest of a first term that outlasts the horizon",
                                        book["last"] * previous(next_rent) * greatest({0, term - last}));
  const LineId expense =
      book.monthly("Reserved: rent as it is used up", previous(next_rent) + unexpired + book["burst_rent"]);
  return {expense, expense - prepaid * previous(next_rent) + prepayment};
}

LineId spot_rent(Ledger& book) {
  const LineId inference = book["inference_share"], goodput = book["spot_goodput"];
  const Formula preemptible = book["billed_hours_per_month"] * book["spot_price_paid"] * book["rent_index"] /
                              greatest({goodput, least_spot_goodput});
  return book.monthly("Spot: rent with the work lost, and inference on demand",
                      book["used_share"] * ((1 - inference) * preemptible + inference * book["whole_rent"]));
}

void add_rental(CostModel& model, Sourcing rental, const Rent& rent, const Formula& available) {
  const Ledger& book = model.ledger;
  const LineId staff = book["renter_staff"], extras = book["cloud_extras"];
  add_statement(model, rental,
                {{CostGroup::staff, staff},
                 {CostGroup::rent, rent.cash},
                 {CostGroup::cloud, extras},
                 {CostGroup::tax, -book["effective_tax_rate"] * (staff + rent.expense + extras)}},
                available);
}

}  // namespace

void add_renting(CostModel& model) {
  Ledger& book = model.ledger;
  add_prices(book);
  const LineId on_demand = book.monthly("On demand: rent of the hours used", book["used_share"] * book["whole_rent"]);
  const Rent reserved = reserved_rent(book);
  const LineId spot = spot_rent(book);
  const Formula inference_priced = when(0 < book["inference_share"], 0 < book["stopgap_price"], 1);

  add_rental(model, Sourcing::on_demand, {on_demand, on_demand}, priced(book, Sourcing::on_demand));
  add_rental(model, Sourcing::reserved, reserved, priced(book, Sourcing::reserved));
  add_rental(model, Sourcing::spot, {spot, spot},
             both(both(priced(book, Sourcing::spot), least_spot_goodput <= book["spot_goodput"]), inference_priced));
}

}  // namespace flopcast::core
