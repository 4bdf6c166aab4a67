#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/io/json/json.hpp"

namespace flopcast::core {
namespace {

using nlohmann::ordered_json;

bool is_integer(double number) { return number == std::floor(number) && std::abs(number) < 1e18; }

ordered_json json_number(double number) {
  const std::string digits = number_text(number);
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return is_integer(number) ? ordered_json(static_cast<std::int64_t>(number)) : ordered_json(number);
}

ordered_json json_of(const Value& value) {
  if (value.is(Value::Type::list)) {
    ordered_json list = ordered_json::array();
    for (const Value& item : value.items()) list.push_back(json_of(item));
    return list;
  }
  if (value.is(Value::Type::object)) {
    ordered_json::object_t members;
    members.reserve(value.members().size());
    for (const Member& member : value.members()) members.emplace_back(member.key, json_of(member.value));
    return members;
  }
  if (value.is(Value::Type::text)) return value.text();
  if (value.is(Value::Type::number)) return json_number(value.number());
  return value.is(Value::Type::flag) ? ordered_json(value.flag()) : ordered_json();
}

std::string dumped(const Value& value, int indent) {
  return json_of(value).dump(indent, ' ', false, ordered_json::error_handler_t::replace);
}

}  // namespace

std::string number_text(double number) {
  if (is_integer(number)) return std::to_string(static_cast<long long>(number));
  // Rounding the very largest would overflow a reader.
  return std::abs(number) > 1e308 ? fmt::format("{}", number) : fmt::format("{:.15g}", number);
}

std::string json_text(const Value& value) { return dumped(value, 2) + '\n'; }

// People read these lines, so they keep a space after each comma and colon, which the compact form lacks.
std::string json_line(const Value& value) {
  std::string line;
  for (const char letter : dumped(value, 0)) {
    if (letter != '\n' || line.back() == ',') line += letter == '\n' ? ' ' : letter;
  }
  return line;
}

}  // namespace flopcast::core
