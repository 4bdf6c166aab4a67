#include "engine/present/report/fleet_usage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/present/report/fleet_charts.hpp"
#include "engine/study/fleet/measured_fleet.hpp"
#include "engine/study/report.hpp"
#include "models/base/format.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::core {
namespace {

constexpr auto usage_format_titles = names("DCGM metrics", "nvidia-smi", "a cloud bill");
constexpr auto pricing_titles = names("On demand", "Committed", "Spot", "Other", "Unused commitments");
constexpr auto pricing_keys = names("on_demand", "reserved", "spot", "other", "unused_commitments");

MeasuredPower power_of_pool(const Scenario& scenario, const Pool& pool) {
  return measured_power(*scenario.demand.measured, pool.gpu, pool.power_cap);
}

// The scenario's figures that the files gave, as JSON names them and as people do.
std::vector<std::pair<std::string, std::string>> figures_measured(const Scenario& scenario) {
  std::vector<std::pair<std::string, std::string>> figures = {{"demand_curve", "the demand curve"}};
  const auto any_pool = [&](std::optional<Watts> MeasuredPower::* which) {
    return std::ranges::any_of(scenario.pools(),
                               [&](const Pool* pool) { return (power_of_pool(scenario, *pool).*which).has_value(); });
  };
  if (any_pool(&MeasuredPower::busy)) figures.emplace_back("busy_gpu_watts", "a busy GPU's power");
  if (any_pool(&MeasuredPower::idle)) figures.emplace_back("idle_gpu_watts", "an idle GPU's power");
  const std::optional<BilledPrices>& prices = scenario.demand.measured->prices;
  for (std::size_t i = 0; prices && i < pricing_count; ++i) {
    if (!prices->by_pricing[i].applied) continue;
    std::string words(pricing_keys[i]);
    std::ranges::replace(words, '_', '-');
    figures.emplace_back(fmt::format("{}_usd_per_gpu_hour", pricing_keys[i]), fmt::format("the {} price", words));
  }
  return figures;
}

Paragraph how_usage_counts(const Scenario& scenario) {
  const Demand& demand = scenario.demand;
  const MeasuredUsage& usage = *demand.measured->usage;
  std::vector<std::string> sources, figures;
  sources.reserve(usage.formats.size());
  for (const UsageFormat format : usage.formats) sources.emplace_back(usage_format_titles[index_of(format)]);
  for (auto& [key, words] : figures_measured(scenario)) figures.push_back(std::move(words));
  std::string text = fmt::format("Measured by {}: {}. ", joined(sources, " and "), joined(figures));
  if (usage.curve.gpus) text += "A GPU is in use while it holds over 1 GiB or reports any utilization. ";
  text += "The period is taken to repeat until the horizon";
  if (demand.usage_scale != 1) text += fmt::format(", at {:g} times its size", demand.usage_scale);
  text += demand.usage_growth == 0 ? ", with no growth (demand.usage_growth_per_year)."
                                   : fmt::format(", changing by {} a year.", percent(demand.usage_growth, 0));
  return {text};
}

Figures usage_headline(const Scenario& scenario, const FleetResult& fleet) {
  const UsageCurve& curve = scenario.demand.measured->usage->curve;
  const MeasuredFleet& measured = *fleet.measured;
  Figures figures = {{"Utilization", percent(fleet.utilization), "measured use over owned GPU-hours"},
                     {"Measured", readable(curve.covered()),
                      fmt::format("{} to {}, every {}", curve.start, curve.end, readable(curve.resolution))},
                     {"GPUs in use", rounded(measured.mean),
                      fmt::format("on average, as {}; {} at the peak", scenario.cluster.gpu.name,
                                  rounded(measured.ascending.back()))}};
  if (curve.gpus) {
    figures.push_back({"GPUs measured", with_commas(*curve.gpus),
                       fmt::format("nearly all in use {} of the time", percent(measured.full_share, 0))});
  }
  if (fleet.burst_share > 0)
    figures.push_back({"Beyond the cluster", percent(cloud_share_of(fleet)), "of the GPU-hours; rented on demand"});
  return figures;
}

Table measured_models_table(const Scenario& scenario, const MeasuredFleet& fleet) {
  const UsageCurve& curve = scenario.demand.measured->usage->curve;
  const auto watts = [](const std::optional<Watts>& power) { return power ? readable(*power) : "-"; };
  Table table{
      "As measured",
      {{"GPU", false}, {"Mean in use"}, {"GPU-hours"}, {"Busy"}, {"Idle"}, {"In " + scenario.cluster.gpu.name}}};
  for (const ModelUsage& model : curve.models) {
    table.rows.push_back({model.name.empty() ? "not named" : model.name, rounded(model.mean_in_use()),
                          rounded(model.mean_in_use() * curve.covered() / units::hour), watts(model.busy_power),
                          watts(model.idle_power), rounded(fleet.factors[table.rows.size()]) + " each"});
  }
  return table;
}

Table billed_prices_table(const BilledPrices& prices) {
  Table table{"The bill for the " + prices.gpu,
              {{"", false}, {"GPU-hours"}, {"Effective cost"}, {"A GPU-hour"}, {"", false}}};
  for (std::size_t i = 0; i < pricing_count; ++i) {
    const BilledPrice& billed = prices.by_pricing[i];
    if (billed.gpu_time == Seconds{} && billed.cost == Usd{}) continue;
    const std::optional<UsdRate> price = prices.price(static_cast<Pricing>(i));
    table.rows.push_back({std::string(pricing_titles[i]), rounded(billed.gpu_time / units::hour), readable(billed.cost),
                          price ? readable(*price * units::hour) : "-",
                          billed.applied ? "replaces the catalog's"
                          : price        ? "not used"
                                         : ""});
  }
  return table;
}

Table measured_sizes_table(int own_gpus, const FleetSizing& sizing) {
  Table table{"The same use on other sizes, owned, with the rest rented",
              {{"GPUs"}, {"Utilization"}, {"In the cloud"}, {"Present cost"}, {"", false}}};
  for (const SizePoint& size : sizing.sizes) {
    const char* remark = size.gpus == own_gpus ? "this design" : size.site_carries_it ? "" : "over site_kw";
    table.rows.push_back({with_commas(size.gpus), percent(size.utilization), percent(size.cloud_share),
                          size.present_cost ? readable(*size.present_cost) : "-", remark});
  }
  return table;
}

Value watts_or_null(const std::optional<Watts>& power) { return power ? *power / units::watt : Value(); }

Value measured_models_data(const MeasuredDemand& measured, const MeasuredFleet& fleet) {
  const UsageCurve& curve = measured.usage->curve;
  Value models = Value::list();
  for (std::size_t i = 0; i < curve.models.size(); ++i) {
    const ModelUsage& model = curve.models[i];
    const MatchedGpu& matched = measured.gpus[i];
    models.push(Value::object({{"name", model.name},
                               {"gpu", matched.by == MatchedGpu::By::nothing ? Value() : Value(matched.gpu.id)},
                               {"gpu_hours", model.mean_in_use() * curve.covered() / units::hour},
                               {"cluster_gpus_for_one", fleet.factors[i]},
                               {"busy_gpu_watts", watts_or_null(model.busy_power)},
                               {"idle_gpu_watts", watts_or_null(model.idle_power)}}));
  }
  return models;
}

Value billed_prices_data(const BilledPrices& prices) {
  Value data =
      Value::object({{"gpu", prices.gpu}, {"usd_per_gpu_hour", prices.overall_price() * units::hour / units::usd}});
  for (std::size_t i = 0; i < pricing_count; ++i) {
    const BilledPrice& billed = prices.by_pricing[i];
    const std::optional<UsdRate> price = prices.price(static_cast<Pricing>(i));
    data.set(pricing_keys[i],
             Value::object({{"gpu_hours", billed.gpu_time / units::hour},
                            {"cost_usd", billed.cost / units::usd},
                            {"usd_per_gpu_hour", price ? *price * units::hour / units::usd : Value()}}));
  }
  return data;
}

}  // namespace

Value measured_usage_data(const Scenario& scenario, const MeasuredFleet& fleet) {
  const MeasuredDemand& measured = *scenario.demand.measured;
  const UsageCurve& curve = measured.usage->curve;
  const auto skipped = [](const auto& each) { return Value::object({{"reason", each.first}, {"rows", each.second}}); };
  return Value::object(
      {{"formats", Value::list_of(measured.usage->formats, [](UsageFormat format) { return name_of(format); })},
       {"measured", Value::list_of(figures_measured(scenario), [](const auto& figure) { return figure.first; })},
       {"start", curve.start},
       {"end", curve.end},
       {"days", curve.covered() / units::day},
       {"resolution_s", curve.resolution / units::second},
       {"gpus", curve.gpus},
       {"mean_gpus", fleet.mean},
       {"peak_gpus", fleet.ascending.back()},
       {"full_share", curve.gpus ? fleet.full_share : Value()},
       {"unread_share", curve.unread_share},
       {"models", measured_models_data(measured, fleet)},
       {"bill", measured.prices ? billed_prices_data(*measured.prices) : Value()},
       {"skipped", Value::list_of(measured.usage->skipped, skipped)}});
}

Page measured_fleet_page(const Scenario& scenario, const Report& report) {
  const MeasuredDemand& measured = *scenario.demand.measured;
  const FleetResult& fleet = report.fleet;
  Page page{
      "Fleet",
      {Paragraph{fmt::format("The measured use keeps {} of the GPUs allocated.", percent(fleet.utilization, 0)), true},
       usage_headline(scenario, fleet), how_usage_counts(scenario)}};
  for (Chart& chart : measured_charts(measured.usage->curve, *fleet.measured, most_held(scenario.pools()).gpus))
    page.blocks.emplace_back(std::move(chart));
  page.blocks.emplace_back(measured_models_table(scenario, *fleet.measured));
  if (measured.prices) page.blocks.emplace_back(billed_prices_table(*measured.prices));
  if (!report.sizing.sizes.empty())
    page.blocks.emplace_back(measured_sizes_table(scenario.cluster.gpus, report.sizing));
  return page;
}

}  // namespace flopcast::core
