#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include <cmath>
#include "models/base/spelling.hpp"
#include "models/finance/finance.hpp"
#include "models/finance/price_list.hpp"
#include "models/finance/purchase.hpp"
#include "models/finance/term_prices.hpp"
#include "models/ledger/day_number.hpp"
#include "models/schema/reading.hpp"

// What a scenario leaves open comes from its price list, then the provider's prices, then the catalog's running costs.
namespace flopcast::core {
namespace {

constexpr std::string_view rentals_kind = "rentals", apis_kind = "apis", running_costs_kind = "running_costs";
constexpr std::size_t longest_tax_schedule = 25, most_payments = 12;

void fill(Finance& finance, std::string_view key, const Value& figure, Reading& reading) {
  const Field* field = Finance::record().find(key);
  if (field == nullptr) return;
  const Value given = field->write(&finance, *field);
  if (!given.is(Value::Type::null) && given != Value::list()) return;
  field->read(&finance, *field, figure, reading);
  finance.sources[field->key] = figure.origin.provenance;
}

void fill_all(Finance& finance, const Value& figures, Reading& reading) {
  for (const auto& [key, figure] : figures.members()) fill(finance, key, figure, reading);
}

// A rental's id is "provider/gpu".
void check_provider(const Finance& finance, Reading& reading) {
  std::set<std::string> providers;
  for (const std::string& id : reading.library().catalog.ids(rentals_kind)) {
    const std::string provider = id.substr(0, id.find('/'));
    if (normalized(provider) == normalized(finance.provider)) return;
    providers.insert(provider);
  }
  reading.refuse("provider",
                 fmt::format("\"{}\" is not in the catalog. {}", finance.provider,
                             suggestion(finance.provider, std::vector(providers.begin(), providers.end()))));
}

void check_region(const Finance& finance, Reading& reading) {
  if (finance.region.empty()) return;
  if (!finance.price_list) {
    return reading.refuse("region",
                          fmt::format("\"{}\" needs a price_list. Name one, or leave it out.", finance.region));
  }
  const std::vector<std::string> regions = finance.price_list->regions();
  if (std::ranges::count(regions, normalized(finance.region), normalized) == 0) {
    reading.refuse("region", fmt::format("\"{}\" is not in the price list. {}", finance.region,
                                         suggestion(finance.region, regions)));
  }
}

void fill_from_price_list(Finance& finance, const Gpu& gpu, const Catalog& catalog) {
  std::vector<std::string> gpu_names = {gpu.name};
  for (const std::string& id : catalog.lineage(Gpu::catalog_kind, gpu.id)) {
    gpu_names.push_back(id);
    const Value fields = *catalog.find(Gpu::catalog_kind, id);
    if (const Value* name = fields.find("name")) gpu_names.push_back(name->text());
  }
  const RentalPrices listed = finance.price_list->prices_of(gpu_names, finance.region);
  finance.price_list_has_gpu = listed.on_demand || listed.spot;
  const auto source = std::make_shared<const Provenance>(
      Provenance{FigureKind::user, std::filesystem::path(finance.price_list->file).filename().string(), ""});
  const double rate = finance.exchange_rates.currency(finance.price_list->currency, "the price list is").rate;
  const auto take = [&](std::optional<UsdRate>& price, std::optional<UsdRate> offered, const char* key) {
    if (price || !offered) return;
    price = *offered * rate;
    finance.sources[key] = source;
  };
  take(finance.on_demand_price, listed.on_demand, "on_demand_usd_per_gpu_hour");
  take(finance.spot_price, listed.spot, "spot_usd_per_gpu_hour");
}

// The catalog's range is for a year's term, and goes only with its own price.
void fill_reserved_price(Finance& finance, const std::string& id, const Value& listed, Reading& reading) {
  if (finance.reserved_price) return;
  const std::optional<TermPrice> found = reserved_price_for(reading.library().catalog, id, finance.reserved_term);
  if (!found) return;
  finance.reserved_price = found->price;
  finance.sources["reserved_usd_per_gpu_hour"] = std::make_shared<const Provenance>(found->source);
  for (const char* key : {"reserved_low_usd_per_gpu_hour", "reserved_high_usd_per_gpu_hour"}) {
    const Value* end = listed.find(key);
    if (end != nullptr && std::lround(finance.reserved_term / units::month) == 12) fill(finance, key, *end, reading);
  }
}

void fill_from_provider(Finance& finance, const Gpu& gpu, Reading& reading) {
  const Catalog& catalog = reading.library().catalog;
  for (const std::string& part : catalog.lineage(Gpu::catalog_kind, gpu.id)) {
    const std::optional<std::string> id = catalog.spelled(rentals_kind, finance.provider + "/" + part);
    if (!id) continue;
    const Value listed = *catalog.find(rentals_kind, *id);
    fill_reserved_price(finance, *id, listed, reading);
    for (const auto& [key, figure] : listed.members()) {
      if (!key.starts_with("reserved_") || !key.ends_with("_gpu_hour")) fill(finance, key, figure, reading);
    }
  }
}

void check_calendar(Finance& finance, Reading& reading) {
  if (finance.fiscal_year_start_month && finance.first_fiscal_month != 1)
    reading.refuse("first_fiscal_month", "follows from fiscal_year_start_month and the start. Leave it out.");
  if (!finance.start_date) return;
  const std::optional<double> day = day_number(*finance.start_date);
  if (!day || year_of_day(*day) < 2000 || year_of_day(*day) > 2099) {
    return reading.refuse("start_date",
                          fmt::format("\"{}\" is not a date of this century. Write one such as 2027-04-01.",
                                      clipped(*finance.start_date)));
  }
  if (finance.start_year && std::abs(*finance.start_year - year_of_day(*day) - (month_of_day(*day) - 1) / 12) > 0.04)
    reading.refuse("start_year", "differs from start_date. Leave it out.");
  finance.start_year = year_of_day(*day) + (month_of_day(*day) - 1) / 12;
}

void check_payments(const Finance& finance, Reading& reading) {
  double paid = 0;
  for (const Payment& payment : finance.payments) paid += payment.share;
  if (finance.payments.empty() || (finance.payments.size() <= most_payments && std::abs(paid - 1) < 1e-9)) return;
  reading.refuse("payments", fmt::format("pay {:g} of the price in {} parts. Give at most {} shares that add up to 1.",
                                         paid, finance.payments.size(), most_payments));
}

void read_prices(Finance& finance, const Library& library) {
  const ExchangeRates& rates = finance.exchange_rates;
  if (!finance.quote_file.empty()) {
    const Quote read = *library.read_quote(finance.quote_file, to_value(finance.quote_columns));
    const CurrencyCode marked = read.marked_currency.value_or(CurrencyCode::usd);
    const CurrencyCode code = finance.quote_currency.value_or(marked);
    // Many currencies are written with $ or ¥.
    if (code != marked && marked != CurrencyCode::usd && (marked != CurrencyCode::jpy || code != CurrencyCode::cny))
      throw InputError("quote_currency", fmt::format("is {}, and the quote's prices are marked {}. Leave it out.",
                                                     name_of(code), name_of(marked)));
    finance.quote = std::make_shared<const Quote>(read.converted_from(rates.currency(code, "the quote is")));
  }
  if (!finance.price_list_file.empty()) {
    finance.price_list = library.read_price_list(finance.price_list_file, {});
    rates.currency(finance.price_list->currency, "the price list is");
  }
}

// An API's id is "provider/model". Those of the model itself come before those of its bases.
std::vector<std::string> apis_for(const Part& model, const Catalog& catalog) {
  std::vector<std::string> found;
  for (const std::string& served : catalog.lineage("models", model.id)) {
    for (const std::string& id : catalog.ids(apis_kind)) {
      if (normalized(id.substr(id.find('/') + 1)) == normalized(served)) found.push_back(id);
    }
  }
  return found;
}

ApiTerms::Offer offer_of(const std::string& id, const Value& listed) {
  const auto price = [&](const char* key) {
    const Value* figure = listed.find(key);
    if (figure == nullptr || figure->is(Value::Type::null))
      throw InputError(fmt::format("{}.{}.{}", apis_kind, id, key), "missing. Give it.", listed.origin);
    return Reading::number(*Finance::record().find(key), *figure) * units::usd;
  };
  const Value* name = listed.find("name");
  return {id.substr(0, id.find('/')), name != nullptr ? name->text() : id, price("api_input_usd_per_million_tokens"),
          price("api_output_usd_per_million_tokens")};
}

}  // namespace

void Finance::finish(Reading& reading) {
  currency = exchange_rates.currency(currency_code, "reports are");
  read_prices(*this, reading.library());
  check_calendar(*this, reading);
  check_payments(*this, reading);
  check_provider(*this, reading);
  check_region(*this, reading);
  const double written_off = std::reduce(macrs_schedule.begin(), macrs_schedule.end());
  if (macrs_schedule.size() > longest_tax_schedule || written_off > 1.0001) {
    reading.refuse("macrs_schedule",
                   fmt::format("writes off {:g} of the cost in {} years. Give at most {} shares that add up to 1.",
                               written_off, macrs_schedule.size(), longest_tax_schedule));
  }
}

void Finance::fit_to(const Gpu& bought, Precision precision, Reading& reading) {
  const Catalog& catalog = reading.library().catalog;
  const Gpu& gpu = rented_gpu ? *rented_gpu : bought;
  if (price_list) fill_from_price_list(*this, gpu, catalog);
  fill_from_provider(*this, gpu, reading);
  fill_all(*this, catalog.find(running_costs_kind, "default").value(), reading);
  if (rented_gpu && !rented_gpu_speed && rented_gpu->peak(precision) == FlopRate{}) {
    reading.refuse("finance.rented_gpu",
                   fmt::format("{} has no {}. Rent another GPU, or give finance.rented_gpu_speed.", rented_gpu->name,
                               name_of(precision)));
  }
}

void Finance::fit_to_served(const Part& model, Reading& reading) {
  const Catalog& catalog = reading.library().catalog;
  std::vector<std::string> providers;
  for (const std::string& id : apis_for(model, catalog)) {
    const Value listed = *catalog.find(apis_kind, id);
    const Offer& offer = api_offers.emplace_back(offer_of(id, listed));
    providers.push_back(offer.provider);
    const bool wanted = api_provider.empty() || normalized(api_provider) == normalized(offer.provider);
    if (!wanted || (api_input_price && api_output_price)) continue;
    if (!api_input_price && !api_output_price) api_name = offer.name;
    fill_all(*this, listed, reading);
  }
  if (!api_provider.empty() && std::ranges::count(providers, normalized(api_provider), normalized) == 0) {
    reading.refuse("finance.api_provider",
                   fmt::format("\"{}\" has no price for {} in the catalog. {}", clipped(api_provider), model.name,
                               providers.empty() ? "Give finance.api_input_usd_per_million_tokens and "
                                                   "api_output_usd_per_million_tokens in its place."
                                                 : suggestion(api_provider, providers)));
  } else if (api_input_price.has_value() != api_output_price.has_value()) {
    reading.refuse(
        api_input_price ? "finance.api_output_usd_per_million_tokens" : "finance.api_input_usd_per_million_tokens",
        "missing, and an API has a price for both input and output. Give it.");
  }
}

}  // namespace flopcast::core
