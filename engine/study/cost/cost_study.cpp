#include "engine/study/cost/cost_study.hpp"

#include <fmt/core.h>

#include <utility>
#include "engine/study/cost/cost_detail.hpp"
#include "engine/study/cost/cost_findings.hpp"
#include "models/base/format.hpp"
#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

// A quote is for the first pool that is bought.
void add_purchases(const CostInput& input, CostBasis& basis) {
  const Finance& finance = input.finance;
  const Quote* quote = finance.quote.get();
  for (std::size_t i = 0; i < basis.pools.size(); ++i) {
    PoolBasis& pool = basis.pools[i];
    if (quote == nullptr || pool.holding.owned()) {
      pool.purchase = purchase_from_catalog(input.bills[i]);
      continue;
    }
    const Quote scaled =
        std::exchange(quote, nullptr)->scaled(1.0 * pool.gpus / finance.quote_gpus.value_or(pool.gpus));
    pool.purchase = purchase_from_quote(input.bills[i], finance.vat_recoverable ? scaled.without_vat() : scaled,
                                        finance.quote_is_complete);
  }
}

PoolCost cost_of_pool(const CostModel& model, const Asset& asset) {
  const Ledger& book = model.ledger;
  const auto usd = [&book](LineId line) { return book.value(line) * units::usd; };
  PoolCost cost{.resale = usd(asset.resale)};
  if (asset.owned()) {
    cost.sale_forgone = usd(asset.opening.market_value);
  } else {
    cost.capex = usd(asset.price.equipment);
  }
  const auto months = static_cast<int>(book.value(model.time.horizon_months));
  cost.running_by_year = cost.cash_by_year = std::vector<Usd>(ceil_div(months, 12));
  const PoolCostLines& own = asset.running;
  for (int month = 0; month <= months; ++month) {
    const auto then = [&](LineId line) { return book.row(line)[month]; };
    const Usd running =
        (then(own.energy) + then(own.space) + then(own.support) + then(own.spares) + then(own.software)) * units::usd;
    const Usd cash = running + then(asset.holding.paid) * cost.capex - then(asset.holding.sold) * cost.resale;
    // What is paid or received at the end of a year's last month belongs to that year.
    const int year = std::max(0, month - 1) / 12;
    cost.running_by_year[year] += running;
    cost.cash_by_year[year] += cash;
    cost.present_cost += then(model.time.discount) * (cash + then(asset.holding.paid) * cost.sale_forgone);
  }
  return cost;
}

Usd present_cost(const CostModel& model, Sourcing sourcing) {
  return model.value(model.statement(sourcing).present_cost) * units::usd;
}

std::string verdict_of(const CostInput& input, const CostBasis& basis, const CostModel& model) {
  const Ledger& book = model.ledger;
  const Sourcing cheapest = chosen(book, model.verdict.cheapest);
  const double years = book.value(model.time.horizon_months) / 12;
  const FinanceCase chosen_case = input.finance.finance_case;
  const std::string over =
      fmt::format("Over {:.3g} year{}{}", years, years == 1 ? "" : "s",
                  chosen_case == FinanceCase::base ? "" : fmt::format(", in the {} case", name_of(chosen_case)));
  const auto phrase = [&](Sourcing option) {
    return option == Sourcing::buy && model.owning.has_pools() ? "owning the pools" : phrase_of(option);
  };
  const bool suspect =
      std::ranges::any_of(basis.pools, [](const PoolBasis& pool) { return pool.purchase.prices_suspect; });
  const std::string_view caveat = suspect ? ", but the quote's prices look wrong" : "";
  if (!book.figure(model.verdict.npv) && owns_whole_cluster(cheapest)) {
    const Finance& finance = input.finance;
    return fmt::format("{}, {} has a present cost of {}; no rental price is known for the {}{}.", over,
                       phrase(cheapest), readable(present_cost(model, cheapest)),
                       finance.rented_gpu ? finance.rented_gpu->name : input.gpus.front().name, caveat);
  }
  const Sourcing rival = owns_whole_cluster(cheapest) ? chosen(book, model.verdict.cheaper_rental) : Sourcing::buy;
  return fmt::format("{}, {} is cheapest: {} in present cost, {} less than {}{}.", over, phrase(cheapest),
                     readable(present_cost(model, cheapest)), readable(book.value(model.verdict.margin) * units::usd),
                     phrase(rival), caveat);
}

}  // namespace

CostResult study_cost(const CostInput& input, const Options& options, Context& context) {
  const auto detail = std::make_shared<CostDetail>();
  CostBasis basis = input.basis;
  add_purchases(input, basis);
  CostModel& model = detail->model =
      build_cost_model(input.finance, basis, options.headlines ? VerdictScope::npv : VerdictScope::returns);
  const Ledger& book = model.ledger;
  if (options.depth != Depth::figures) {
    add_analysis(model);
    if (book.figure(model.verdict.npv)) {
      detail->risk = study_cost_risk(model, input.finance.risk, input.seed, context);
    }
  }

  const auto in = [&book](std::optional<LineId> line, auto unit) {
    const std::optional<double> figure = book.figure(line);
    return figure ? std::optional(*figure * unit) : std::nullopt;
  };
  const auto of_tokens = [&](TokenSource source) {
    return model.tokens ? in((*model.tokens)[source].per_million, units::usd) : std::nullopt;
  };
  std::vector<PoolCost> pools;
  pools.reserve(basis.pools.size());
  for (const Asset& asset : model.owning.assets) pools.push_back(cost_of_pool(model, asset));
  return {
      .capex = book.value(model.owning.capex) * units::usd,
      .present_cost_of_owning = present_cost(model, Sourcing::buy),
      .owned_gpu_rate = in(model.owning.statement.per_gpu_hour, units::usd / units::hour).value_or(UsdRate{}),
      .run_owned = in(model.owning.statement.run, units::usd),
      .run_rented = in(model.renting.statements.on_demand.run, units::usd),
      .estimated_share = book.value(model.outlay.estimated_share),
      .verdict = verdict_of(input, basis, model),
      .findings = cost_findings(input, basis, model),

      .cheapest_present_cost = book.value(model.verdict.cheapest_present_cost) * units::usd,
      .total_cost_of_owning = book.value(model.owning.statement.total) * units::usd,
      .present_cost_of_renting = in(model.verdict.rent_present_cost, units::usd),
      .payback = options.headlines ? std::nullopt : in(model.verdict.payback_months, units::month),
      .break_even_utilization = options.headlines ? std::nullopt : book.figure(model.verdict.break_even_utilization),
      .million_served_tokens = of_tokens(TokenSource::buy),
      .million_rented_tokens = of_tokens(TokenSource::on_demand),
      .gpus = book.value(model.inputs.fixed.gpus),
      .levelized_gpu_rate =
          in(model.owning.statement.pretax_per_gpu_hour, units::usd / units::hour).value_or(UsdRate{}),
      .cheapest = chosen(book, model.verdict.cheapest),
      .npv_of_buying = in(model.verdict.npv, units::usd),
      .pools = std::move(pools),
      .detail = detail};
}

}  // namespace flopcast::core
