#pragma once
#include <optional>
#include <string>
#include <string_view>

namespace flopcast::core {

// Dates as spreadsheets hold them: days since 30 December 1899.

inline constexpr double first_day_of_2000 = 36526;

// From YYYY-MM-DD, or YYYY-MM for the first of a month.
std::optional<double> day_number(std::string_view date);
std::string date_text(double day);  // 2027-04-01
double year_of_day(double day);
double month_of_day(double day);
// Of the first of a month.
double day_months_later(double day, double months);

}  // namespace flopcast::core
