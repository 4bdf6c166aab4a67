#include "models/ledger/day_number.hpp"

#include <fmt/core.h>
#include <charconv>
#include <chrono>
#include <cmath>
#include <vector>
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr std::chrono::sys_days day_zero = std::chrono::year{1899} / 12 / 30;

std::chrono::year_month_day date_of_day(double day) {
  return day_zero + std::chrono::days(std::isfinite(day) ? std::lround(day) : 0);
}

double number_of_date(std::chrono::year_month_day date) {
  return static_cast<double>((std::chrono::sys_days(date) - day_zero).count());
}

}  // namespace

std::optional<double> day_number(std::string_view date) {
  std::vector<int> parts;
  for (const std::string_view part : split(date, '-')) {
    const auto [end, error] = std::from_chars(part.begin(), part.end(), parts.emplace_back());
    if (error != std::errc() || end != part.end() || part.size() > (parts.size() == 1 ? 4 : 2)) return std::nullopt;
  }
  if (parts.size() == 2) parts.push_back(1);
  if (parts.size() != 3) return std::nullopt;
  const std::chrono::year_month_day read = std::chrono::year{parts[0]} / parts[1] / parts[2];
  return read.ok() ? std::optional(number_of_date(read)) : std::nullopt;
}

std::string date_text(double day) {
  return fmt::format("{:04.0f}-{:02.0f}-{:02}", year_of_day(day), month_of_day(day),
                     static_cast<unsigned>(date_of_day(day).day()));
}

double year_of_day(double day) { return static_cast<int>(date_of_day(day).year()); }
double month_of_day(double day) { return static_cast<unsigned>(date_of_day(day).month()); }

double day_months_later(double day, double months) {
  return number_of_date(date_of_day(day) + std::chrono::months(std::isfinite(months) ? std::lround(months) : 0));
}

}  // namespace flopcast::core
