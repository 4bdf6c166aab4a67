#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/io/files/decoder.hpp"
#include "engine/io/json/json.hpp"

namespace flopcast::core {
namespace {

using Type = Value::Type;

constexpr int one_line = -1;

void write_string(std::string_view text, std::string& out) {
  out += '"';
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    if (length == 0) {
      out += "\uFFFD";
    } else if (text[0] == '"' || text[0] == '\\') {
      out.append({'\\', text[0]});
    } else if (text[0] == '\n') {
      out += "\\n";
    } else if (static_cast<unsigned char>(text[0]) < ' ') {
      out += fmt::format("\\u{:04x}", static_cast<int>(text[0]));
    } else {
      out.append(text.substr(0, length));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  out += '"';
}

bool is_container(const Value& value) { return value.is(Type::list) || value.is(Type::object); }

void write_value(const Value& value, int depth, std::string& out);

void write_container(const Value& value, int depth, std::string& out) {
  const bool list = value.is(Type::list);
  const std::size_t count = list ? value.items().size() : value.members().size();
  const bool flat = depth == one_line || count == 0 || (list && std::ranges::none_of(value.items(), is_container));
  out += list ? '[' : '{';
  for (std::size_t i = 0; i < count; ++i) {
    if (i > 0) out += flat ? ", " : ",";
    if (!flat) out.append("\n").append(2 * (depth + 1), ' ');
    if (!list) {
      write_string(value.members()[i].key, out);
      out += ": ";
    }
    write_value(list ? value.items()[i] : value.members()[i].value, flat ? one_line : depth + 1, out);
  }
  if (!flat) out.append("\n").append(2 * depth, ' ');
  out += list ? ']' : '}';
}

void write_value(const Value& value, int depth, std::string& out) {
  if (is_container(value)) return write_container(value, depth, out);
  if (value.is(Type::text)) return write_string(value.text(), out);
  out += value.is(Type::number) ? number_text(value.number()) : value.brief();
}

}  // namespace

std::string number_text(double number) {
  if (number == std::floor(number) && std::abs(number) < 1e18) return std::to_string(static_cast<long long>(number));
  // Rounding the very largest would overflow a reader.
  return std::abs(number) > 1e308 ? fmt::format("{}", number) : fmt::format("{:.15g}", number);
}

std::string json_text(const Value& value) {
  std::string out;
  write_value(value, 0, out);
  return out += '\n';
}

std::string json_line(const Value& value) {
  std::string out;
  write_value(value, one_line, out);
  return out;
}

}  // namespace flopcast::core
