#include "engine/study/cost_study.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/study/cost_detail.hpp"
#include "engine/study/report.hpp"
#include "models/base/format.hpp"
#include "models/scenario.hpp"

namespace flopcast::core {
namespace {

constexpr double notable_rental_extras = 0.15;  // of the rent

// The same job on the same network, with the other GPU.
double rented_gpu_speed(const Scenario& scenario, const Report& report, Context& context) {
  const Finance& finance = scenario.finance;
  if (finance.rented_gpu_speed || !finance.rented_gpu) return finance.rented_gpu_speed.value_or(1);
  if (!report.training) return finance.rented_gpu->peak_bf16 / scenario.cluster.gpu.peak_bf16;
  Machine rented = scenario.cluster;
  rented.gpu = *finance.rented_gpu;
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

CostBasis basis_of(const Scenario& scenario, const Report& report, Context& context) {
  const Finance& finance = scenario.finance;
  const FleetResult& fleet = report.fleet;
  const char* stated = scenario.demand.utilization ? "The scenario" : "Flopcast's default";
  CostBasis basis{
      .gpus = scenario.cluster.gpus,
      .purchase = finance.quote ? purchase_from_quote(report.bill(), *finance.quote, finance.quote_is_complete)
                                : purchase_from_catalog(report.bill()),
      .utilization = fleet.utilization,
      .burst_share = fleet.burst_share,
      .inference_share = fleet.inference_share,
      .demand_curve = fleet.demand_curve,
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
    // Spot pays for its own preemptions, and no other option has any.
    basis.run = {scenario.training.gpus, report.run->p50 / report.run->preemption_slowdown, scenario.training.tokens,
                 report.training->step.mfu, report.run->goodput};
  }
  return basis;
}

Sourcing chosen(const Ledger& book, std::string_view key) { return static_cast<Sourcing>(book.value(key)); }

Usd present_cost(const Ledger& book, Sourcing sourcing) {
  return book.value(key_of(sourcing, "present_cost_usd")) * units::usd;
}

std::string verdict_of(const Scenario& scenario, const CostModel& model) {
  const Ledger& book = model.ledger;
  const Sourcing cheapest = chosen(book, "cheapest");
  const double years = book.value("horizon_months") / 12;
  const std::string over = fmt::format("Over {:.3g} year{}", years, years == 1 ? "" : "s");
  const bool suspect = std::ranges::any_of(
      model.purchase.findings, [](const Finding& finding) { return finding.code.starts_with("quote-price"); });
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

void check_rental_extras(const Ledger& book, Findings& findings) {
  const Sourcing rental = chosen(book, "cheaper_rental");
  const std::optional<double> with_support = book.figure(key_of(rental, "rent_usd"));
  if (!with_support || *with_support <= 0) return;
  const double rent = *with_support / (1 + book.value("cloud_support_share"));
  const double support = *with_support - rent, staff = book.value(key_of(rental, "staff_usd")),
               cloud = book.value(key_of(rental, "cloud_usd"));
  if (support + staff + cloud <= notable_rental_extras * rent) return;
  findings.push_back(
      {Severity::note, "rental-extras",
       fmt::format("Extras add {} to the rent when {}: storage and egress {}, staff {}, support {}. "
                   "Check finance.hot_storage_share, rented_staff_share and cloud_support_share.",
                   percent((support + staff + cloud) / rent, 0), phrase_of(rental), readable(cloud * units::usd),
                   readable(staff * units::usd), readable(support * units::usd))});
}

Findings findings_of(const Scenario& scenario, const CostModel& model) {
  const Finance& finance = scenario.finance;
  const Ledger& book = model.ledger;
  Findings findings = model.purchase.findings;
  const auto warn = [&](const char* code, std::string message) {
    findings.push_back({Severity::warning, code, std::move(message)});
  };
  const Gpu& bought = scenario.cluster.gpu;
  if (bought.price == Usd{} && !finance.quote) {
    warn("gpu-price-missing", fmt::format("The {} is priced at $0, so buying looks cheaper than it is. Give "
                                          "cluster.gpu.price_usd.",
                                          bought.name));
  }
  if (finance.price_list && !finance.price_list_has_gpu) {
    warn("price-list-lacks-gpu",
         fmt::format("The price list has no price for the {}{}, so it was not used. Check the file and finance.region.",
                     finance.rented_gpu.value_or(bought).name, finance.region.empty() ? "" : " in " + finance.region));
  }
  const bool waits = finance.delivery + finance.bring_up > Seconds{};
  if (book.value("stopgap_price") == 0 && (waits || book.value("burst_share") > 0)) {
    warn("stopgap-unpriced",
         "The work done before the cluster is in service, or beyond it, is counted as free, because "
         "no rental price is known. Give finance.on_demand_usd_per_gpu_hour.");
  }
  if (book.value("hosted_kw") < book.value("peak_kw")) {
    warn("contracted-power-short",
         fmt::format("{} is contracted, and the nameplate is {}. Raise finance.contracted_kw, or cap the GPUs' power.",
                     readable(book.value("hosted_kw") * units::kilowatt),
                     readable(book.value("peak_kw") * units::kilowatt)));
  }
  check_rental_extras(book, findings);
  return findings;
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
          .run_rented = in(key_of(chosen(book, "cheaper_rental"), "run_usd"), units::usd),
          .estimated_share = book.value("estimated_share"),
          .verdict = verdict_of(scenario, model),
          .findings = findings_of(scenario, model),
          .cheapest = std::string(name_of(chosen(book, "cheapest"))),
          .cheapest_present_cost = book.value("cheapest_present_cost_usd") * units::usd,
          .total_cost_of_owning = book.value("buy_total_usd") * units::usd,
          .present_cost_of_renting = in("rent_present_cost_usd", units::usd),
          .payback = in("payback_months", units::month),
          .break_even_utilization = book.figure("break_even_utilization"),
          .detail = detail};
}

}  // namespace flopcast::core
