#include <algorithm>

#include "engine/present/report/cost_views.hpp"

namespace flopcast::core {
namespace {

Value option_named(const Ledger& book, std::string_view key) {
  return book.has(key) ? Value(name_of(chosen(book, key))) : Value();
}

void copy_results(const Ledger& book, Sourcing sourcing, std::initializer_list<const char*> keys, Value& into) {
  for (const char* key : keys) into.set(key, book.figure(key_of(sourcing, key)));
}

Value option_data(const CostModel& model, Sourcing sourcing) {
  const Ledger& book = model.ledger;
  if (!book.figure(key_of(sourcing, "total_usd"))) return {};
  Value option = Value::object();
  copy_results(book, sourcing, {"total_usd", "present_cost_usd"}, option);
  option.set("usd_per_gpu_hour", book.figure(key_of(sourcing, "cost_usd_per_gpu_hour")));
  copy_results(book, sourcing, {"levelized_usd_per_gpu_hour", "run_usd", "usd_per_billion_tokens"}, option);
  if (sourcing == Sourcing::lease) copy_results(book, sourcing, {"payment_usd", "buyout_usd", "liability_usd"}, option);
  if (sourcing == Sourcing::hybrid) copy_results(book, sourcing, {"owned_share"}, option);
  if (sourcing == Sourcing::spot) copy_results(book, sourcing, {"goodput"}, option);
  if (book.has(key_of(sourcing, "price_paid"))) {
    option.set("price_usd_per_gpu_hour", book.value(key_of(sourcing, "price_paid")));
  }
  Value& breakdown = option.set("breakdown_usd", Value::object());
  for (const std::string_view group : names_of(CostGroup{})) {
    // Adding zero turns -0 into 0.
    if (const auto cost = book.figure(key_of(sourcing, group) + "_usd")) breakdown.set(group, *cost + 0.0);
  }
  return option;
}

Value comparison_data(const Ledger& book, Sourcing rental) {
  if (!book.figure(key_of(rental, "npv_usd"))) return {};
  Value against = Value::object();
  copy_results(book, rental,
               {"npv_usd", "irr", "payback_months", "discounted_payback_months", "break_even_utilization",
                "break_even_usd_per_gpu_hour"},
               against);
  against.set("buying_wins", book.word(key_of(rental, "buying_wins")));
  return against;
}

Value capex_data(const Ledger& book) {
  Value parts = Value::object();
  for (const std::string part : {"hardware", "quoted_services", "installation", "freight", "sales_tax", "facility"}) {
    parts.set(part, book.figure(part + "_usd").value_or(0));
  }
  return parts;
}

Value bill_data(const Purchase& purchase, Hosting hosting) {
  Value bill = Value::list();
  for (const PurchaseLine& line : purchase.lines) {
    if (is_cooling_plant(line) && hosting != Hosting::own_facility) continue;
    bill.push(Value::object({{"category", name_of(line.category)},
                             {"item", line.item},
                             {"quantity", line.quantity},
                             {"unit_price_usd", line.unit_price / units::usd},
                             {"cost_usd", line.quantity * line.unit_price / units::usd},
                             {"quoted", line.quoted},
                             {"kind", name_of(line.source.kind)}}));
  }
  return bill;
}

Value tornado_data(const CostModel& model) {
  const Ledger& book = model.ledger;
  return Value::list_of(model.drivers, [&](const Driver& driver) {
    return Value::object({{"input", driver.key},
                          {"result", book.line(*model.tornado_result).key},
                          {"low", book.value(driver.low)},
                          {"high", book.value(driver.high)},
                          {"at_low_usd", book.value(driver.result_at_low)},
                          {"at_high_usd", book.value(driver.result_at_high)}});
  });
}

Value risk_data(const CostRisk& risk) {
  return Value::object({{"draws", risk.draws},
                        {"chance_buying_wins", risk.chance_buying_wins},
                        {"npv_usd", Value::object({{"p10", risk.p10 / units::usd},
                                                   {"p50", risk.p50 / units::usd},
                                                   {"p90", risk.p90 / units::usd}})}});
}

}  // namespace

Value cost_data(const CostDetail& detail, const Finance& finance) {
  const CostModel& model = detail.model;
  const Ledger& book = model.ledger;

  Value data =
      Value::object({{"capex_usd", book.value("capex_usd")},
                     {"cheapest", option_named(book, "cheapest")},
                     {"payback_months", book.figure("payback_months")},
                     {"break_even_utilization", book.figure("break_even_utilization")},
                     {"cheaper_rental", book.figure("buy_npv_usd") ? option_named(book, "cheaper_rental") : Value()},
                     {"npv_usd", book.figure("buy_npv_usd")},
                     {"irr", book.figure("buy_irr")},
                     {"discounted_payback_months", book.figure("discounted_payback_months")},
                     {"years", book.value("horizon_months") / 12},
                     {"allocated_gpu_hours", book.value("allocated_gpu_hours")},
                     {"rented_gpu_speed", book.value("rented_gpu_speed")},
                     {"estimated_share", book.value("estimated_share")}});
  Value options = Value::object(), against = Value::object();
  for (const Sourcing sourcing : all_sourcings) options.set(name_of(sourcing), option_data(model, sourcing));
  for (const Sourcing rental : all_rentals) against.set(name_of(rental), comparison_data(book, rental));
  data.set("options", std::move(options));
  data.set("buying_against", std::move(against));
  data.set("capex_breakdown_usd", capex_data(book));
  if (finance.quote) {
    data.set("quote", Value::object({{"total_usd", book.value("quote_total_usd")},
                                     {"priced_apart_usd", book.value("priced_apart_usd")}}));
  }
  data.set("bill", bill_data(model.purchase, finance.hosting));
  if (!detail.analysed()) return data;
  data.set("without_resale",
           Value::object({{"cheapest", option_named(book, "cheapest_without_resale")},
                          {"buy_present_cost_usd", book.figure("buy_present_cost_without_resale_usd")},
                          {"npv_usd", book.figure("buy_npv_without_resale_usd")}}));
  data.set("tornado", tornado_data(model));
  data.set("risk", detail.risk ? risk_data(*detail.risk) : Value());
  return data;
}

}  // namespace flopcast::core
