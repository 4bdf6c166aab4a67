#include "engine/present/report/cost_views.hpp"
#include "models/finance/purchase.hpp"
#include "models/ledger/day_number.hpp"

namespace flopcast::core {
namespace {

Value option_named(const Ledger& book, LineId line) { return name_of(chosen(book, line)); }

Value option_data(const CostModel& model, Sourcing sourcing) {
  const Ledger& book = model.ledger;
  const Statement& costs = model.statement(sourcing);
  if (cannot_do_the_work(model, sourcing))
    return Value::object({{"workable", false},
                          {"goodput", book.figure(model.inputs.fixed.spot_goodput)},
                          {"total_usd", {}},
                          {"present_cost_usd", {}}});
  if (!book.figure(costs.total)) return {};
  Value option = Value::object({{"workable", true},
                                {"total_usd", book.figure(costs.total)},
                                {"present_cost_usd", book.figure(costs.present_cost)},
                                {"usd_per_gpu_hour", book.figure(costs.per_gpu_hour)},
                                {"levelized_usd_per_gpu_hour", book.figure(costs.levelized_per_gpu_hour)},
                                {"pretax_usd_per_gpu_hour", book.figure(costs.pretax_per_gpu_hour)},
                                {"run_usd", book.figure(costs.run)},
                                {"usd_per_billion_tokens", book.figure(costs.per_billion_tokens)}});
  if (sourcing == Sourcing::lease) {
    const auto total = [&](LineId LeaseContract::* line) {
      return model.over_bought([&](const Asset& asset) { return *model.lease.contracts[asset.index].*line; });
    };
    option.set("payment_usd", total(&LeaseContract::payment));
    option.set("buyout_usd", total(&LeaseContract::buyout));
    option.set("liability_usd", total(&LeaseContract::liability));
  }
  if (sourcing == Sourcing::hybrid) option.set("owned_share", book.figure(model.hybrid.owned_share));
  if (sourcing == Sourcing::blended) option.set("reserved_gpus", Value::list_of(gpus_reserved(model)));
  if (sourcing == Sourcing::spot) option.set("goodput", book.figure(model.inputs.fixed.spot_goodput));
  if (is_rental(sourcing)) option.set("price_usd_per_gpu_hour", book.value(model.renting.price_paid[sourcing]));
  Value& breakdown = option.set("breakdown_usd", Value::object());
  for (const CostGroup group : all_cost_groups) {
    // Adding zero turns -0 into 0.
    if (const auto cost = book.figure(costs.total_of(group))) breakdown.set(name_of(group), *cost + 0.0);
  }
  return option;
}

Value comparison_data(const CostModel& model, Sourcing rental) {
  const Ledger& book = model.ledger;
  const Returns& returns = model.verdict.returns(rental);
  if (!book.figure(returns.npv)) return {};
  Value data = Value::object({{"npv_usd", book.figure(returns.npv)},
                              {"irr", book.figure(returns.irr)},
                              {"payback_months", book.figure(returns.payback_months)},
                              {"discounted_payback_months", book.figure(returns.discounted_payback_months)}});
  if (rental == Sourcing::blended) return data;
  const AgainstRental& against = model.verdict.against[rental];
  data.set("break_even_utilization", book.figure(against.break_even_utilization));
  data.set("break_even_usd_per_gpu_hour",
           model.analysis ? book.figure(model.analysis->break_even_price[rental]) : std::nullopt);
  data.set("buying_wins", book.word(against.buying_wins));
  return data;
}

Value capex_data(const CostModel& model) {
  const auto total = [&](auto part) {
    return model.over_bought([part](const Asset& asset) { return asset.price.*part; });
  };
  return Value::object({{"hardware", total(&PriceLines::hardware)},
                        {"quoted_services", total(&PriceLines::quoted_services)},
                        {"installation", total(&PriceLines::installation)},
                        {"freight", total(&PriceLines::freight)},
                        {"sales_tax", total(&PriceLines::sales_tax)},
                        {"facility", model.value(model.owning.premises.facility)}});
}

Value bill_data(const OwningLines& owning, Hosting hosting) {
  Value bill = Value::list();
  for (const Asset& asset : owning.assets) {
    for (const BillItem& item : asset.bill) {
      const PurchaseLine& line = item.line;
      if (is_cooling_plant(line) ? hosting != Hosting::own_facility : asset.owned()) continue;
      bill.push(Value::object({{"category", name_of(line.category)},
                               {"item", line.item},
                               {"quantity", line.quantity},
                               {"unit_price_usd", line.unit_price / units::usd},
                               {"cost_usd", line.quantity * line.unit_price / units::usd},
                               {"quoted", line.quoted},
                               {"term_years", line.prepaid ? Value(line.prepaid->term / units::year) : Value()},
                               {"kind", name_of(line.source.kind)},
                               {"pool", asset.name}}));
    }
  }
  return bill;
}

Value tornado_data(const CostModel& model) {
  const Ledger& book = model.ledger;
  return Value::list_of(model.analysis->drivers, [&](const Driver& driver) {
    return Value::object({{"input", driver.key},
                          {"result", book.line(model.analysis->tornado_result).key},
                          {"low", book.value(driver.low)},
                          {"high", book.value(driver.high)},
                          {"at_low_usd", driver.result_at_low / units::usd},
                          {"at_high_usd", driver.result_at_high / units::usd}});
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

std::vector<double> gpus_reserved(const CostModel& model) {
  std::vector<double> terms;
  if (!model.blended.reserved_gpus || !model.figure(model.blended.statement.total)) return terms;
  const auto term = static_cast<int>(model.value(model.renting.term_months));
  for (int first = 1; first <= model.value(model.time.horizon_months); first += term)
    terms.push_back(std::round(model.ledger.row(*model.blended.reserved_gpus)[first]));
  return terms;
}

bool cannot_do_the_work(const CostModel& model, Sourcing sourcing) {
  return sourcing == Sourcing::spot && model.ledger.figure(model.inputs.renting.usd_per_gpu_hour.spot) &&
         model.value(model.inputs.fixed.spot_goodput) < least_spot_goodput;
}

Value cost_data(const CostDetail& detail, const Finance& finance) {
  const CostModel& model = detail.model;
  const Ledger& book = model.ledger;

  Value data = Value::object(
      {{"capex_usd", book.value(model.owning.capex)},
       {"cheapest", option_named(book, model.verdict.cheapest)},
       {"payback_months", book.figure(model.verdict.payback_months)},
       {"break_even_utilization", book.figure(model.verdict.break_even_utilization)},
       {"cheaper_rental", book.figure(model.verdict.npv) ? option_named(book, model.verdict.cheaper_rental) : Value()},
       {"npv_usd", book.figure(model.verdict.npv)},
       {"irr", book.figure(model.verdict.irr)},
       {"discounted_payback_months", book.figure(model.verdict.discounted_payback_months)},
       {"years", book.value(model.time.horizon_months) / 12},
       {"allocated_gpu_hours", book.value(model.work.allocated_gpu_hours)},
       {"rented_gpu_speed", book.value(model.inputs.renting.rented_gpu_speed)},
       {"estimated_share", book.value(model.outlay.estimated_share)},
       {"margin_usd", book.figure(model.verdict.margin)},
       {"case", name_of(finance.finance_case)},
       {"currency", name_of(finance.currency.code)},
       {"exchange_rate", finance.currency.rate},
       {"start_date", date_text(book.value(model.time.start))}});
  Value options = Value::object(), against = Value::object();
  for (const Sourcing sourcing : all_sourcings) options.set(name_of(sourcing), option_data(model, sourcing));
  for (const Sourcing rental : all_rentals) against.set(name_of(rental), comparison_data(model, rental));
  against.set(name_of(Sourcing::blended), comparison_data(model, Sourcing::blended));
  data.set("options", std::move(options));
  data.set("buying_against", std::move(against));
  data.set("capex_breakdown_usd", capex_data(model));
  if (model.owning.quote) {
    data.set("quote", Value::object({{"total_usd", book.value(model.owning.quote->total)},
                                     {"priced_apart_usd", book.value(model.owning.quote->priced_apart)},
                                     {"currency", name_of(finance.quote->currency.code)},
                                     {"total_before_vat",
                                      finance.quote->without_vat().total() / units::usd / finance.quote->currency.rate},
                                     {"vat", finance.quote->vat() / units::usd / finance.quote->currency.rate}}));
  }
  data.set("bill", bill_data(model.owning, finance.hosting));
  if (!detail.analysed()) return data;
  data.set("without_resale",
           Value::object({{"cheapest", option_named(book, model.analysis->without_resale.cheapest)},
                          {"buy_present_cost_usd", book.figure(model.analysis->without_resale.buy_present_cost)},
                          {"npv_usd", book.figure(model.analysis->without_resale.npv)}}));
  data.set("cases_usd", Value::object({{"low", model.analysis->low_case / units::usd},
                                       {"base", model.analysis->base_case / units::usd},
                                       {"high", model.analysis->high_case / units::usd}}));
  data.set("budget", budget_data(model));
  data.set("tornado", tornado_data(model));
  data.set("risk", detail.risk ? risk_data(*detail.risk) : Value());
  return data;
}

}  // namespace flopcast::core
