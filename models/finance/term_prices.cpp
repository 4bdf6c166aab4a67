#include "models/finance/term_prices.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>
#include "models/base/format.hpp"
#include "models/base/percentile.hpp"
#include "models/finance/finance.hpp"
#include "models/schema/reading.hpp"

namespace flopcast::core {
namespace {

struct ListedTerm {
  const char* key;
  double years;
};

constexpr ListedTerm no_term{"on_demand_usd_per_gpu_hour", 0}, one_year_term{"reserved_usd_per_gpu_hour", 1},
    three_year_term{"three_year_usd_per_gpu_hour", 3};

std::optional<TermPrice> listed_price(const Value& rental, ListedTerm term) {
  const Value* figure = rental.find(term.key);
  if (figure == nullptr || figure->is(Value::Type::null)) return std::nullopt;
  const double price = Reading::number(*Finance::record().find(one_year_term.key), *figure);
  const auto& source = figure->origin.provenance;
  return TermPrice{price * units::usd / units::hour, source ? *source : Provenance{}};
}

// Rents move by the month, so only two published prices of one month show a discount.
bool show_a_discount(const Provenance& a, const Provenance& b) {
  constexpr std::size_t month = std::string_view("2026-10").size();
  return a.kind != FigureKind::estimate && b.kind != FigureKind::estimate && a.date.size() >= month &&
         a.date.substr(0, month) == b.date.substr(0, month);
}

// The median, over the rentals whose ids start with `provider`.
std::optional<double> price_ratio(const Catalog& catalog, std::string_view provider, ListedTerm term, ListedTerm over) {
  // It reads every rental, so a sweep must not do it for each row.
  const std::string key = fmt::format("{} {} {}", provider, term.years, over.years);
  if (const auto known = catalog.read_before(typeid(ListedTerm), key))
    return *static_cast<const std::optional<double>*>(known.get());
  std::vector<double> ratios;
  for (const std::string& id : catalog.ids("rentals")) {
    if (!id.starts_with(provider)) continue;
    const Value rental = *catalog.find("rentals", id);
    const std::optional<TermPrice> longer = listed_price(rental, term), shorter = listed_price(rental, over);
    if (longer && shorter && show_a_discount(longer->source, shorter->source))
      ratios.push_back(longer->price / shorter->price);
  }
  const std::optional<double> median = ratios.empty() ? std::nullopt : std::optional(percentile_of(ratios, 0.5));
  catalog.keep_read(typeid(ListedTerm), key, std::make_shared<const std::optional<double>>(median));
  return median;
}

std::optional<TermPrice> price_at_term(const Catalog& catalog, const std::string& id, ListedTerm term) {
  const Value rental = *catalog.find("rentals", id);
  if (std::optional<TermPrice> own = listed_price(rental, term); own || term.years == 0) return own;
  const std::string provider = id.substr(0, id.find('/'));
  for (const std::string& whose : {provider + "/", std::string()}) {
    for (const ListedTerm shorter : {one_year_term, no_term}) {
      if (shorter.years >= term.years) continue;
      const std::optional<double> ratio = price_ratio(catalog, whose, term, shorter);
      const std::optional<TermPrice> base = ratio ? price_at_term(catalog, id, shorter) : std::nullopt;
      if (!base) continue;
      const std::string how =
          fmt::format("The {} price, less the {} that {} saves {}", shorter.years == 0 ? "on-demand" : "one-year",
                      percent(1 - *ratio, 0), term.years == 1 ? "a year's term" : "a term of three years",
                      whose.empty() ? "at other providers" : "on " + provider + "'s other GPUs");
      return TermPrice{base->price * *ratio, {FigureKind::estimate, how, base->source.date}};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<TermPrice> reserved_price_for(const Catalog& catalog, const std::string& rental, Seconds term) {
  const double years = std::min(three_year_term.years, std::round(term / units::month) / 12);
  const ListedTerm below = years > 1 ? one_year_term : no_term, above = years > 1 ? three_year_term : one_year_term;
  std::optional<TermPrice> longer = price_at_term(catalog, rental, above);
  if (years == above.years) return longer;
  std::optional<TermPrice> shorter = price_at_term(catalog, rental, below);
  if (!longer || !shorter) return longer ? longer : shorter;
  const double along = (years - below.years) / (above.years - below.years);
  return TermPrice{shorter->price + along * (longer->price - shorter->price),
                   {FigureKind::estimate,
                    fmt::format("Between the prices for terms of {:g} and {:g} years", below.years, above.years),
                    longer->source.date}};
}

}  // namespace flopcast::core
