#include "engine/study/cost/cost_findings.hpp"

#include <fmt/core.h>
#include <cmath>

#include "engine/study/remedies.hpp"
#include "models/base/format.hpp"
#include "models/finance/cost_model.hpp"
#include "models/finance/price_list.hpp"
#include "models/finance/purchase.hpp"
#include "models/hardware/pool.hpp"

namespace flopcast::core {
namespace {

constexpr double notable_rental_extras = 0.15;  // of the rent
constexpr double notable_saving = 0.05;
constexpr double notable_lead_time_cost = 0.2;  // of the NPV
constexpr double tied_share = 0.01;             // of the cost of owning: an NPV below it decides nothing

// The headline is against the cheaper rental, whose price the user may never have seen.
void check_rental_price(const CostModel& model, Findings& findings) {
  const Ledger& book = model.ledger;
  const Sourcing cheaper = chosen(book, model.verdict.cheaper_rental);
  const Sourcing rental = cheaper == Sourcing::blended ? Sourcing::reserved : cheaper;
  const ByRental<LineId>& prices = model.inputs.renting.usd_per_gpu_hour;
  const LineId price = prices[rental], other = rental == Sourcing::reserved ? prices.on_demand : prices.reserved;
  const auto kind_of = [&](LineId input) {
    const auto& source = book.line(input).source;
    return source ? source->kind : FigureKind::user;
  };
  if (!book.figure(price) || kind_of(price) == FigureKind::user) return;
  const bool beside_own = book.figure(other) && kind_of(other) == FigureKind::user;
  if (!beside_own && kind_of(price) != FigureKind::estimate) return;
  const RentingInputs& terms = model.inputs.renting;
  const bool ranges =
      rental == Sourcing::reserved && book.figure(terms.reserved_low) && book.figure(terms.reserved_high);
  const auto money = [&](LineId line) { return readable(book.value(line) * units::usd); };
  findings.push_back({beside_own ? Severity::warning : Severity::note, "rent_price_assumed",
                      fmt::format("Buying is judged against {} at {} a GPU-hour, which is {}.{} Give finance.{}.",
                                  phrase_of(rental), money(price),
                                  beside_own ? "the catalog's price, and may not be your provider's"
                                             : "only an estimate. Its basis: " + book.line(price).source->source,
                                  ranges ? fmt::format(" Contracts range from {} to {}.", money(terms.reserved_low),
                                                       money(terms.reserved_high))
                                         : "",
                                  book.line(price).key)});
}

void check_lead_time(const CostModel& model, Findings& findings) {
  const Ledger& book = model.ledger;
  const OwningInputs& terms = model.inputs.owning;
  const double usual = book.value(terms.usual_lead_time_months), bring_up = book.value(terms.bring_up_months);
  const double stated = book.value(terms.delivery_months) + bring_up;
  const Usd now = book.figure(model.verdict.npv).value_or(0) * units::usd;
  if (!model.analysis || stated >= usual || now <= Usd{}) return;
  const Usd later = result_with(book, terms.delivery_months, usual - bring_up, model.verdict.npv);
  if (later > (1 - notable_lead_time_cost) * now) return;
  const bool flips = later < tied_share * result_with(book, terms.delivery_months, usual - bring_up,
                                                      model.owning.statement.present_cost);
  findings.push_back(
      {flips ? Severity::warning : Severity::note,
       flips ? "lead_time_flips_verdict" : "lead_time_assumed",
       fmt::format("{}The cluster is taken to work {}. A usual lead time of {:g} months takes the NPV of buying from "
                   "{} to {}. Give finance.delivery_months and bring_up_months.",
                   flips ? "The verdict turns on the lead time. " : "",
                   stated == 0 ? "on the day of the order" : fmt::format("{:g} months after the order", stated), usual,
                   readable(now), readable(later)),
       {remedy_setting(fmt::format("Assume a lead time of {:g} months", usual), "finance.delivery_months",
                       usual - bring_up)}});
}

// What the quote says beside its prices, against the scenario.
void check_quote_terms(const Finance& finance, const CostModel& model, Findings& findings) {
  const Quote& quote = *finance.quote;
  const auto add = [&](Severity severity, const char* code, std::string message,
                       std::vector<ScenarioEdit> remedies = {}) {
    findings.push_back({severity, code, std::move(message), std::move(remedies)});
  };
  if (!quote.marked_currency && !finance.quote_currency && finance.currency.code != CurrencyCode::usd) {
    const std::string_view own = name_of(finance.currency.code);
    add(Severity::warning, "quote_currency",
        "The quote names no currency, so it is read as dollars. Give finance.quote_currency.",
        {remedy_setting(fmt::format("Read it in {}", own), "finance.quote_currency", own),
         remedy_setting("It is in dollars", "finance.quote_currency", name_of(CurrencyCode::usd))});
  }
  if (quote.vat() > Usd{} && !finance.vat_recoverable) {
    add(Severity::warning, "quote_vat",
        fmt::format("The quote's VAT adds {} to the capex, and rents carry no such tax. If you can recover it, set "
                    "finance.vat_recoverable.",
                    readable(quote.vat())),
        {remedy_setting("Recover the VAT", "finance.vat_recoverable", true)});
  }
  if (!quote.lead_time.empty() && finance.delivery == Seconds{})
    add(Severity::note, "quote_terms",
        fmt::format("The quote says \"{}\". Give finance.delivery_months.", quote.lead_time));
  if (!quote.payment_terms.empty() && finance.payments.empty())
    add(Severity::note, "quote_terms",
        fmt::format("The quote says \"{}\". Give finance.payments.", quote.payment_terms));
  Usd unused;
  for (const Asset& asset : model.owning.assets) {
    const double years = (model.value(asset.holding.months) - model.value(model.inputs.owning.delivery_months)) / 12;
    for (const PrepaidLines& group : asset.price.prepaid)
      unused += model.value(group.cost) * std::clamp(1 - years / model.value(group.years), 0.0, 1.0) * units::usd;
  }
  if (unused > notable_saving * model.value(model.owning.capex) * units::usd) {
    add(Severity::note, "quote_prepaid_unused",
        fmt::format("{} of the quote's support and software is for the time after the sale, and is lost. Ask for a "
                    "shorter term, or raise finance.years.",
                    readable(unused)));
  }
}

void check_unranked(const CostModel& model, Findings& findings) {
  const Ledger& book = model.ledger;
  for (const auto& [option, doubt] : {std::pair{Sourcing::hybrid, "it owns a smaller cluster than this design"},
                                      {Sourcing::spot, "the capacity may not exist"}}) {
    const std::optional<double> cost = book.figure(model.statement(option).present_cost);
    const double cheapest = book.value(model.verdict.cheapest_present_cost);
    if (!cost || *cost > (1 - notable_saving) * cheapest) continue;
    const std::string key = fmt::format("finance.{}", book.line(*model.inputs.renting.competes(option)).key);
    findings.push_back({Severity::note,
                        "unranked_option_cheaper",
                        fmt::format("{} would cost {} less, but is not ranked, since {}. To rank it, set {}.",
                                    title_of(option), readable((cheapest - *cost) * units::usd), doubt, key),
                        {remedy_setting("Rank it", key, true)}});
  }
}

void check_rental_extras(const CostModel& model, Findings& findings) {
  const Ledger& book = model.ledger;
  const Sourcing rental = chosen(book, model.verdict.cheaper_rental);
  const Statement& costs = model.statement(rental);
  const std::optional<double> with_support = book.figure(costs.total_of(CostGroup::rent));
  if (!with_support || *with_support <= 0) return;
  const double rent = *with_support / (1 + book.value(model.inputs.renting.cloud_support_share));
  const double support = *with_support - rent, staff = book.value(*costs.total_of(CostGroup::staff)),
               cloud = book.value(*costs.total_of(CostGroup::cloud));
  if (support + staff + cloud <= notable_rental_extras * rent) return;
  findings.push_back(
      {Severity::note, "rental_extras",
       fmt::format("Extras add {} to the rent when {}: storage and egress {}, staff {}, support {}. "
                   "Check finance.hot_storage_share, rented_staff_share and cloud_support_share.",
                   percent((support + staff + cloud) / rent, 0), phrase_of(rental), readable(cloud * units::usd),
                   readable(staff * units::usd), readable(support * units::usd))});
}

}  // namespace

Findings cost_findings(const CostInput& input, const CostBasis& basis, const CostModel& model) {
  const Finance& finance = input.finance;
  const Ledger& book = model.ledger;
  Findings findings;
  const auto warn = [&](const char* code, std::string message) {
    findings.push_back({Severity::warning, code, std::move(message)});
  };
  for (const Asset& asset : model.owning.assets) {
    std::ranges::copy(basis.pools[asset.index].purchase.findings, std::back_inserter(findings));
    const Gpu& gpu = input.gpus[asset.index];
    if (gpu.price > Usd{} || asset.has_quote() || asset.market_value) continue;
    warn("gpu_price_missing",
         fmt::format("The {} is priced at $0, so buying looks cheaper than it is. Give {}.gpu.price_usd.", gpu.name,
                     pool_key(asset.index)));
  }
  if (finance.quote && !model.owning.quote)
    warn("quote_unused", "Every pool is already owned, so finance.quote prices nothing. Add the pool that it is for.");
  if (finance.price_list && !finance.price_list_has_gpu) {
    const std::vector<std::string>& hosts = finance.price_list->missing_hosts;
    warn(
        "price_list_lacks_gpu",
        fmt::format(
            "The price list has no price for the {}{}, so it was not used. A PCIe card, an NVL card and an SXM "
            "module are different parts. Check the file and finance.region.{}",
            finance.rented_gpu.value_or(input.gpus.front()).name, finance.region.empty() ? "" : " in " + finance.region,
            hosts.empty() ? ""
                          : " GPUs that are priced apart from their host need its row too: " + joined(hosts) + "."));
  }
  if (model.owning.quote) check_quote_terms(finance, model, findings);
  const bool waits = finance.delivery + finance.bring_up > Seconds{};
  if ((waits && book.value(model.renting.bridge_price) == 0) ||
      (book.value(model.inputs.fixed.burst_share) > 0 && book.value(model.renting.stopgap_price) == 0)) {
    warn("stopgap_unpriced",
         "The work done before the cluster is in service, or beyond it, is counted as free, because "
         "no rental price is known. Give finance.on_demand_usd_per_gpu_hour.");
  }
  if (book.value(model.owning.premises.hosted_kw) < book.value(model.inputs.fixed.peak_kw)) {
    warn("contracted_power_short",
         fmt::format("{} is contracted, and the nameplate is {}. Raise finance.contracted_kw, or cap the GPUs' power.",
                     readable(book.value(model.owning.premises.hosted_kw) * units::kilowatt),
                     readable(book.value(model.inputs.fixed.peak_kw) * units::kilowatt)));
    const double kw = std::ceil(book.value(model.inputs.fixed.peak_kw));
    findings.back().remedies = {
        remedy_setting(fmt::format("Contract for {} kW", with_commas(kw)), "finance.contracted_kw", kw)};
  }
  check_lead_time(model, findings);
  check_rental_price(model, findings);
  check_unranked(model, findings);
  check_rental_extras(model, findings);
  return findings;
}

}  // namespace flopcast::core
