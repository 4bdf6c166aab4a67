#include "models/schema/range_text.hpp"

#include <fmt/core.h>

#include <cmath>

#include "models/base/format.hpp"

namespace flopcast::core {

std::string range_of(const Field& field) {
  const auto bound = [](double number) {
    return number == std::floor(number) && std::abs(number) < 1e12 ? with_commas(number) : fmt::format("{:g}", number);
  };
  const FieldRules& rules = field.rules;
  std::string text = rules.positive && rules.min == 0 ? "more than 0" : "at least " + bound(rules.min);
  if (rules.max < FieldRules{}.max) text += " and at most " + bound(rules.max);
  return field.unit.label.empty() ? text : text + " " + field.unit.label;
}

}  // namespace flopcast::core
