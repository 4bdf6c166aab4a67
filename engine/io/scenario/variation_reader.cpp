#include "engine/io/scenario/variation_reader.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/io/scenario/scenario_file.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
std::vector<std::string> listed_values(std::string_view text, const std::string& option) {
  std::vector<std::string> values(1);
  int depth = 0;
  bool quoted = false;
  for (const char letter : text) {
    if (letter == '"' && !values.back().ends_with('\\')) quoted = !quoted;
    if (!quoted) depth += (letter == '[' || letter == '{' ? 1 : 0) - (letter == ']' || letter == '}' ? 1 : 0);
    if (letter == ',' && depth == 0 && !quoted) {
      values.emplace_back();
    } else {
      values.back() += letter;
    }
  }
  for (std::size_t i = 1; i < values.size(); ++i) {
    const std::string& item = values[i];
    if (item.size() != 3 || item[0] != '0' || !std::ranges::all_of(item, is_digit)) continue;
    throw InputError(
        option,
        fmt::format(
            "\"{}\" seems to have a thousands separator, but commas part the values. Leave it out, as in 512,1024.",
            clipped(text)));
  }
  return values;
}

Variation parse_variation(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::vector<std::string> values = listed_values(equals == text.npos ? "" : text.substr(equals + 1), "--vary");
  if (std::ranges::any_of(values, [](const std::string& value) { return trimmed(value).empty(); })) {
    throw InputError("--vary",
                     fmt::format("\"{}\" lacks a value. Write KEY=A,B, such as cluster.gpus=256,512.", clipped(text)));
  }
  Variation variation{std::string(trimmed(text.substr(0, equals)))};
  for (const std::string& value : values) variation.values.push_back(parse_setting_for(variation.key, value, "--vary"));
  return variation;
}

}  // namespace flopcast::core
