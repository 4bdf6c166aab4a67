#include "engine/study/uncertainty.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <numeric>

#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

// How far a price without a source may be out. The ranges that resellers quote are about this wide.
constexpr double estimated_price_range = 0.25;

void add_error(Errors& errors, const Error& error) {
  const auto same = std::ranges::find(errors, error.cause, &Error::cause);
  if (same == errors.end()) return errors.push_back(error);
  same->sigma += error.sigma;
}

}  // namespace

std::vector<double> error_factors(const Errors& errors, std::uint64_t seed) {
  constexpr int pairs = error_draw_count / 2;
  std::vector<double> logs(pairs), normals(pairs);
  for (const Error& error : errors) {
    RandomStream random(seed, error.cause);
    std::ranges::generate(normals, [&] { return random.normal(); });
    // Scaled to the very variance asked for, which takes most of the noise out of the percentiles.
    const double scale =
        error.sigma / std::sqrt(std::inner_product(normals.begin(), normals.end(), normals.begin(), 0.0) / pairs);
    for (int i = 0; i < pairs; ++i) logs[i] += scale * normals[i];
  }
  std::vector<double> factors;
  for (const double log : logs) factors.insert(factors.end(), {std::exp(log), std::exp(-log)});
  return factors;
}

Errors price_errors(const Bill& bill, double estimated_share) {
  Bill estimated = bill;
  std::erase_if(estimated, [](const BillLine& line) {
    return line.price_source.kind != FigureKind::estimate || line.category == BillCategory::facility ||
           line.cost() == Usd{};
  });
  const Usd whole = total(estimated, &BillLine::unit_price);
  Errors errors;
  for (const BillLine& line : estimated) {
    // Lines at one unit price are one estimate, whatever they are called. Storage is one in any size.
    const std::string cause = line.category == BillCategory::storage
                                  ? "storage price"
                                  : fmt::format("price {} {}", line.price_source.source, line.unit_price / units::usd);
    add_error(errors, {Error::Kind::price, cause, "a quote for the " + line.item,
                       sigma_of_range(estimated_price_range) * estimated_share * (line.cost() / whole)});
  }
  return errors;
}

Errors errors_between(const Errors& one, const Errors& other) {
  Errors between = one;
  for (Error error : other) {
    error.sigma = -error.sigma;
    add_error(between, error);
  }
  return between;
}

double range_of(const Errors& errors, Error::Kind kind) {
  double variance = 0;
  for (const Error& error : errors) variance += error.kind == kind ? error.sigma * error.sigma : 0;
  return std::expm1(four_in_five * std::sqrt(variance));
}

}  // namespace flopcast::core
