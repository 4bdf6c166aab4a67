#pragma once
#include <optional>
#include <string_view>
#include "models/base/units.hpp"

namespace flopcast::core {

// How long support or software runs, from words such as "5-year", "36 months" or "3yr".
std::optional<Seconds> term_in_words(std::string_view text);
// The year or the month that a price is for, from words such as "per year", "/mo" or "annual".
std::optional<Seconds> period_of_price(std::string_view text);
// The one that a heading such as "Term (years)" names.
std::optional<Seconds> unit_of_term(std::string_view heading);

}  // namespace flopcast::core
