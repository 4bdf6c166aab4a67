#include "cli/arguments.hpp"

#include "engine/io/scenario/variation_reader.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/reading.hpp"

namespace flopcast::core {
namespace {

template <class Read>
auto read_argument(std::string_view name, const Field& field, const std::string& text, Read read) {
  try {
    return read(field, text);
  } catch (const InputError& error) {
    throw InputError("--" + std::string(name), error.problems().front().message);
  }
}

}  // namespace

std::optional<std::string> Arguments::text(std::string_view name) const {
  const std::vector<std::string> all = texts(name);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<std::string> Arguments::texts(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>{} : found->second;
}

std::vector<std::string> Arguments::items(std::string_view name) const {
  std::vector<std::string> result;
  for (const std::string& list : texts(name)) {
    for (const std::string& item : listed_values(list, "--" + std::string(name))) result.emplace_back(trimmed(item));
  }
  return result;
}

std::optional<int> Arguments::integer(std::string_view name, int min, int max) const {
  return has(name) ? std::optional(integer_in(name, *text(name), min, max)) : std::nullopt;
}

std::optional<int> Arguments::choice(std::string_view name, const std::vector<std::string>& words) const {
  if (!has(name)) return std::nullopt;
  return read_argument(name, {.choices = words}, *text(name), Reading::choice);
}

double number_in(std::string_view name, const std::string& text, const FieldRules& rules, const Unit& unit) {
  return read_argument(name, {.rules = rules, .unit = unit}, text, Reading::number);
}

int integer_in(std::string_view name, const std::string& text, int min, int max) {
  const Field field{.rules = {.min = 1.0 * min, .max = 1.0 * max}, .type = FieldType::integer};
  return static_cast<int>(read_argument(name, field, text, Reading::number));
}

}  // namespace flopcast::core
