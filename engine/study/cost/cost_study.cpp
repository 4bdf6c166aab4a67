#include "engine/study/cost/cost_study.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/study/cost/cost_detail.hpp"
#include "engine/study/cost/cost_findings.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

Purchase purchase_of(const CostInput& input) {
  const Finance& finance = input.finance;
  if (!finance.quote) return purchase_from_catalog(input.bill);
  const int gpus = input.basis.gpus;
  return purchase_from_quote(input.bill, finance.quote->scaled(1.0 * gpus / finance.quote_gpus.value_or(gpus)),
                             finance.quote_is_complete);
}

Usd present_cost(const Ledger& book, Sourcing sourcing) {
  return book.value(key_of(sourcing, "present_cost_usd")) * units::usd;
}

std::string verdict_of(const CostInput& input, const CostModel& model) {
  const Ledger& book = model.ledger;
  const Sourcing cheapest = chosen(book, "cheapest");
  const double years = book.value("horizon_months") / 12;
  const std::string over = fmt::format("Over {:.3g} year{}", years, years == 1 ? "" : "s");
  const bool suspect = std::ranges::any_of(
      model.purchase.findings, [](const Finding& finding) { return finding.code.starts_with("quote_price"); });
  const std::string_view caveat = suspect ? ", but the quote's prices look wrong" : "";
  if (!book.figure("buy_npv_usd") && cheapest <= Sourcing::lease) {
    const Finance& finance = input.finance;
    return fmt::format("{}, {} has a present cost of {}; no rental price is known for the {}{}.", over,
                       phrase_of(cheapest), readable(present_cost(book, cheapest)),
                       finance.rented_gpu ? finance.rented_gpu->name : input.gpu.name, caveat);
  }
  const Sourcing rival = cheapest <= Sourcing::lease ? chosen(book, "cheaper_rental") : Sourcing::buy;
  return fmt::format("{}, {} is cheapest: {} in present cost, {} less than {}{}.", over, phrase_of(cheapest),
                     readable(present_cost(book, cheapest)),
                     readable(present_cost(book, rival) - present_cost(book, cheapest)), phrase_of(rival), caveat);
}

}  // namespace

CostResult study_cost(const CostInput& input, const Options& options, Context& context) {
  const auto detail = std::make_shared<CostDetail>();
  CostBasis basis = input.basis;
  basis.purchase = purchase_of(input);
  CostModel& model = detail->model = build_cost_model(input.finance, basis);
  const Ledger& book = model.ledger;
  if (options.depth != Depth::figures) {
    add_analysis(model);
    if (book.figure("buy_npv_usd")) {
      detail->risk = study_cost_risk(model, input.finance.risk.draws, input.seed, context);
    }
  }

  const auto in = [&book](std::string_view key, auto unit) {
    const std::optional<double> figure = book.figure(key);
    return figure ? std::optional(*figure * unit) : std::nullopt;
  };
  return {.capex = book.value("capex_usd") * units::usd,
          .present_cost_of_owning = present_cost(book, Sourcing::buy),
          .owned_gpu_rate = in("buy_cost_usd_per_gpu_hour", units::usd / units::hour).value_or(UsdRate{}),
          .run_owned = in("buy_run_usd", units::usd),
          .run_rented = in("on_demand_run_usd", units::usd),
          .estimated_share = book.value("estimated_share"),
          .verdict = verdict_of(input, model),
          .findings = cost_findings(input, model),

          .cheapest_present_cost = book.value("cheapest_present_cost_usd") * units::usd,
          .total_cost_of_owning = book.value("buy_total_usd") * units::usd,
          .present_cost_of_renting = in("rent_present_cost_usd", units::usd),
          .payback = in("payback_months", units::month),
          .break_even_utilization = book.figure("break_even_utilization"),
          .detail = detail};
}

}  // namespace flopcast::core
