#include "engine/study/cost/cost_study.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/study/cost/cost_detail.hpp"
#include "engine/study/cost/cost_findings.hpp"
#include "engine/study/cost/spot_goodput.hpp"
#include "engine/study/fleet/fleet_speed.hpp"
#include "engine/study/report.hpp"
#include "models/base/format.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::core {
namespace {

// The same job on the same network, with the rented GPU. A provider has neither the owner's power cap nor its faults.
double rented_gpu_speed(const Scenario& scenario, const Report& report, Context& context) {
  const Finance& finance = scenario.finance;
  const Cluster& cluster = scenario.cluster;
  const bool capped = cluster.power_cap < cluster.gpu.tdp;
  if (finance.rented_gpu_speed) return *finance.rented_gpu_speed;
  if (!finance.rented_gpu && !capped && cluster.faults.empty()) return 1;
  Machine rented = cluster;
  rented.gpu = finance.rented_gpu.value_or(cluster.gpu);
  if (!report.training)
    return rented.gpu.peak_bf16 / cluster.gpu.peak_bf16 *
           (capped ? time_factor(scenario, cluster.gpu, {}, context) : 1);
  rented.power_cap = rented.gpu.tdp;
  rented.faults.clear();
  const TrainingResult there = study_training(rented, *scenario.model, scenario.training, scenario.seed,
                                              input_time_per_step(scenario), {Depth::figures}, context);
  if (report.training->fits() && !there.fits()) {
    throw InputError("finance.rented_gpu",
                     fmt::format("{} has too little memory for this job. Rent another GPU, or give "
                                 "finance.rented_gpu_speed.",
                                 rented.gpu.name));
  }
  return there.step.tokens_per_second / report.training->step.tokens_per_second;
}

Purchase purchase_of(const Scenario& scenario, const Report& report) {
  const Finance& finance = scenario.finance;
  if (!finance.quote) return purchase_from_catalog(report.bill());
  const int gpus = scenario.cluster.gpus;
  return purchase_from_quote(report.bill(), finance.quote->scaled(1.0 * gpus / finance.quote_gpus.value_or(gpus)),
                             finance.quote_is_complete);
}

CostBasis basis_of(const Scenario& scenario, const Report& report, Context& context) {
  const FleetResult& fleet = report.fleet;
  const char* stated = scenario.demand.utilization ? "The scenario" : "Flopcast's default";
  CostBasis basis{
      .gpus = scenario.cluster.gpus,
      .purchase = purchase_of(scenario, report),
      .utilization = fleet.utilization,
      .burst_share = fleet.burst_share,
      .inference_share = fleet.inference_share,
      .demand_curve = fleet.demand_curve,
      .years = fleet.years,
      .utilization_source = {FigureKind::user,
                             fleet.demand_curve.empty() ? stated : "Simulated from the scenario's jobs", ""},
      .busy_power = report.site.busy_it_power,
      .idle_power = report.site.idle_it_power,
      .peak_power = report.site.peak_power,
      .pue = report.site.pue,
      .storage = report.site.storage_needed,
      .spot_goodput = spot_goodput(scenario, report),
      .rented_gpu_speed = rented_gpu_speed(scenario, report, context)};
  if (report.run && report.run->finishes) {
    basis.run = {scenario.training.gpus, report.run->steady_p50, scenario.training.tokens, report.training->step.mfu,
                 report.run->steady_goodput};
  }
  return basis;
}

Usd present_cost(const Ledger& book, Sourcing sourcing) {
  return book.value(key_of(sourcing, "present_cost_usd")) * units::usd;
}

std::string verdict_of(const Scenario& scenario, const CostModel& model) {
  const Ledger& book = model.ledger;
  const Sourcing cheapest = chosen(book, "cheapest");
  const double years = book.value("horizon_months") / 12;
  const std::string over = fmt::format("Over {:.3g} year{}", years, years == 1 ? "" : "s");
  const bool suspect = std::ranges::any_of(
      model.purchase.findings, [](const Finding& finding) { return finding.code.starts_with("quote_price"); });
  const std::string_view caveat = suspect ? ", but the quote's prices look wrong" : "";
  if (!book.figure("buy_npv_usd") && cheapest <= Sourcing::lease) {
    const Finance& finance = scenario.finance;
    return fmt::format("{}, {} has a present cost of {}; no rental price is known for the {}{}.", over,
                       phrase_of(cheapest), readable(present_cost(book, cheapest)),
                       finance.rented_gpu ? finance.rented_gpu->name : scenario.cluster.gpu.name, caveat);
  }
  const Sourcing rival = cheapest <= Sourcing::lease ? chosen(book, "cheaper_rental") : Sourcing::buy;
  return fmt::format("{}, {} is cheapest: {} in present cost, {} less than {}{}.", over, phrase_of(cheapest),
                     readable(present_cost(book, cheapest)),
                     readable(present_cost(book, rival) - present_cost(book, cheapest)), phrase_of(rival), caveat);
}

}  // namespace

CostResult study_cost(const Scenario& scenario, const Report& report, const Options& options, Context& context) {
  const auto detail = std::make_shared<CostDetail>();
  CostModel& model = detail->model = build_cost_model(scenario.finance, basis_of(scenario, report, context));
  const Ledger& book = model.ledger;
  if (options.depth != Depth::figures) {
    add_analysis(model);
    if (book.figure("buy_npv_usd")) {
      detail->risk = study_cost_risk(model, scenario.finance.risk.draws, scenario.seed, context);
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
          .verdict = verdict_of(scenario, model),
          .findings = cost_findings(scenario, model),

          .cheapest_present_cost = book.value("cheapest_present_cost_usd") * units::usd,
          .total_cost_of_owning = book.value("buy_total_usd") * units::usd,
          .present_cost_of_renting = in("rent_present_cost_usd", units::usd),
          .payback = in("payback_months", units::month),
          .break_even_utilization = book.figure("break_even_utilization"),
          .detail = detail};
}

}  // namespace flopcast::core
