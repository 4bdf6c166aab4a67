#include "models/scenario/usage_defaults.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "models/demand/measured_usage.hpp"
#include "models/finance/price_list.hpp"
#include "models/scenario/scenario.hpp"
#include "models/schema/reading.hpp"

namespace flopcast::core {
namespace {

std::string key_of_gpu(const Gpu& gpu) { return gpu.id.empty() ? gpu.name : gpu.id; }

// The scenario's own GPUs come before the catalog's, so that what the user changed in them holds.
std::optional<Gpu> first_gpu_like(const GpuVariant& wanted, const Scenario& scenario, Reading& reading) {
  const auto passes = [&](std::string_view name) { return is_same_part(variant_named(name), wanted); };
  for (const Pool* pool : scenario.pools()) {
    if (passes(key_of_gpu(pool->gpu))) return pool->gpu;
  }
  const Catalog& catalog = reading.library().catalog;
  // A part of the user's own is also what it is based on.
  for (const Pool* pool : scenario.pools()) {
    const bool shipped = !pool->gpu.id.empty() && catalog.lineage(Gpu::catalog_kind, pool->gpu.id).size() == 1;
    if (!shipped && passes(pool->gpu.name)) return pool->gpu;
  }
  for (const std::string& id : catalog.ids(Gpu::catalog_kind)) {
    if (passes(id)) return reading.part<Gpu>(id);
  }
  return std::nullopt;
}

MatchedGpu gpu_measured_as(const std::string& name, const Scenario& scenario, Reading& reading) {
  using By = MatchedGpu::By;
  if (scenario.demand.measured_on) return {*scenario.demand.measured_on, By::measured_on};
  GpuVariant wanted = variant_named(name);
  if (wanted.model.empty()) return {scenario.cluster.gpu};
  // The driver names every form but the usual one.
  if (!wanted.form) wanted.form = FormFactor::sxm;
  for (const auto& [variant, by] : {std::pair{wanted, By::name},
                                    {{wanted.model, wanted.memory_gb}, By::nearest_part},
                                    {{wanted.model}, By::nearest_part}}) {
    if (std::optional<Gpu> gpu = first_gpu_like(variant, scenario, reading)) return {std::move(*gpu), by};
  }
  return {scenario.cluster.gpu};
}

struct BilledGpu {
  Gpu gpu;
  BilledPrices prices;
  Seconds gpu_time;
};

Currency billing_currency(const Finance& finance, CurrencyCode code) try {
  return finance.exchange_rates.currency(code, "the bill is");
} catch (const InputError& error) {
  throw error.moved("exchange_rates", "finance.exchange_rates");
}

std::map<std::string, BilledGpu> billed_gpus(const MeasuredUsage& usage, const Scenario& scenario, Reading& reading) {
  std::map<std::string, BilledGpu> billed;
  for (const BilledUse& use : usage.billed) {
    const MatchedGpu matched = gpu_measured_as(use.gpu, scenario, reading);
    // The price of a T4 says nothing of the GPU that it is counted as, so it stays apart from that GPU's own.
    const bool unknown = matched.by == MatchedGpu::By::nothing && !use.gpu.empty();
    BilledGpu& entry = billed[unknown ? "?" : key_of_gpu(matched.gpu)];
    entry.gpu = matched.gpu;
    entry.gpu_time += use.gpu_time;
    entry.prices.gpu = matched.gpu.name;
    BilledPrice& price = entry.prices.by_pricing[index_of(use.pricing)];
    price.gpu_time += use.gpu_time;
    price.cost += use.effective_cost * billing_currency(scenario.finance, use.currency).rate * units::usd;
  }
  if (billed.size() > 1) billed.erase("?");
  return billed;
}

void apply_billed_prices(BilledPrices& prices, Finance& finance) {
  const auto source =
      std::make_shared<const Provenance>(Provenance{FigureKind::user, "The effective price in the bill", ""});
  const auto take = [&](Pricing pricing, std::optional<UsdRate>& price, const char* key) {
    if (price || !prices.price(pricing)) return;
    price = prices.price(pricing);
    finance.sources[key] = source;
    prices.by_pricing[index_of(pricing)].applied = true;
  };
  take(Pricing::standard, finance.on_demand_price, "on_demand_usd_per_gpu_hour");
  take(Pricing::committed, finance.reserved_price, "reserved_usd_per_gpu_hour");
  take(Pricing::dynamic, finance.spot_price, "spot_usd_per_gpu_hour");
}

// Renting means going on with the bill's GPU, unless the scenario says what is rented, or at what price.
BilledPrices take_billed_prices(const MeasuredUsage& usage, Scenario& scenario, Reading& reading) {
  Finance& finance = scenario.finance;
  const std::map<std::string, BilledGpu> billed = billed_gpus(usage, scenario, reading);
  const BilledGpu& most =
      std::ranges::max_element(billed, {}, [](const auto& entry) { return entry.second.gpu_time; })->second;
  const bool open = !finance.rented_gpu && !finance.rented_gpu_speed && !finance.on_demand_price &&
                    !finance.reserved_price && !finance.spot_price;
  if (open && key_of_gpu(most.gpu) != key_of_gpu(scenario.cluster.gpu)) finance.rented_gpu = most.gpu;
  const std::string rented = key_of_gpu(finance.rented_gpu ? *finance.rented_gpu : scenario.cluster.gpu);
  const auto found = billed.find(rented);
  const BilledGpu& chosen = found == billed.end() ? most : found->second;
  BilledPrices prices = chosen.prices;
  prices.is_rented_gpu = key_of_gpu(chosen.gpu) == rented;
  if (prices.is_rented_gpu) apply_billed_prices(prices, finance);
  return prices;
}

std::shared_ptr<const MeasuredUsage> usage_of_files(const Scenario& scenario, const Library& library) try {
  if (!library.read_usage) throw InputError("", "cannot be read without a reader of measured use.");
  return library.read_usage(scenario.demand.usage_files, scenario.finance.price_list_file);
} catch (const InputError& error) {
  throw error.at("demand.usage");
}

}  // namespace

void take_measured_usage(Scenario& scenario, Reading& reading) {
  if (scenario.demand.usage_files.empty()) return;
  MeasuredDemand measured{.usage = usage_of_files(scenario, reading.library()),
                          .power_cap = scenario.demand.measured_power_cap};
  const MeasuredUsage& usage = *measured.usage;
  measured.gpus.reserve(usage.curve.models.size());
  for (const ModelUsage& model : usage.curve.models)
    measured.gpus.push_back(gpu_measured_as(model.name, scenario, reading));
  if (!usage.billed.empty()) measured.prices = take_billed_prices(usage, scenario, reading);
  scenario.demand.measured = std::make_shared<const MeasuredDemand>(std::move(measured));
}

}  // namespace flopcast::core
