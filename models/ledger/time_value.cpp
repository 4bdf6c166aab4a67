#include "models/ledger/time_value.hpp"

#include <cmath>
#include <ranges>

namespace flopcast::core {
namespace {

// What a payment at the end of each period has grown to by the last.
double grown_payments(double rate, double periods) {
  return rate == 0 ? periods : std::expm1(periods * std::log1p(rate)) / rate;
}

double root_between(double low, double high, std::span<const double> flows) {
  const bool rising = net_present_value(low, flows) < 0;
  for (int halving = 0; halving < 45; ++halving) {
    const double middle = (low + high) / 2;
    ((net_present_value(middle, flows) < 0) == rising ? low : high) = middle;
  }
  return (low + high) / 2;
}

}  // namespace

double net_present_value(double rate, std::span<const double> flows) {
  const double discount = 1 / (1 + rate);
  double value = 0;
  for (const double flow : flows | std::views::reverse) value = value * discount + flow;
  return value;
}

std::vector<double> internal_rates(std::span<const double> flows) {
  // Growth from a tenth to tenfold a period, in steps that are finest near zero, where roots lie close together.
  constexpr int steps = 40;
  const auto rate_at = [](int step) { return std::pow(10.0, 1.0 * step * std::abs(step) / (steps * steps)) - 1; };
  std::vector<double> rates;
  bool was_negative = net_present_value(rate_at(-steps), flows) < 0;
  for (int step = 1 - steps; step <= steps; ++step) {
    const bool negative = net_present_value(rate_at(step), flows) < 0;
    if (negative != was_negative) rates.push_back(root_between(rate_at(step - 1), rate_at(step), flows));
    was_negative = negative;
  }
  return rates;
}

double level_payment(double rate, double periods, double debt, double residual, bool in_advance) {
  return (debt * std::pow(1 + rate, periods) - residual) / grown_payments(rate, periods) / (in_advance ? 1 + rate : 1);
}

double balance_after(double rate, double periods, double payment, double debt) {
  return debt * std::pow(1 + rate, periods) - payment * (1 + rate) * grown_payments(rate, periods);
}

}  // namespace flopcast::core
