#include "engine/io/readers/logged_figure.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "models/base/spelling.hpp"

namespace flopcast::core {

std::string_view text_after(std::string_view line, std::string_view label) {
  const std::size_t at = line.find(label);
  return at == std::string_view::npos ? std::string_view() : line.substr(at + label.size());
}

std::optional<double> leading_figure(std::string_view text) {
  constexpr double least = 1e-6, most = 1e15;
  text.remove_prefix(std::min(text.find_first_not_of(" \t:"), text.size()));
  text = text.substr(0, text.find_first_not_of("0123456789,.eE+"));
  if (text.ends_with(',')) text.remove_suffix(1);
  std::string digits;
  for (const std::string_view group : split(text, ',')) {
    if (!digits.empty() && std::min(group.find('.'), group.size()) != 3) return std::nullopt;
    digits += group;
  }
  double figure = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), figure);
  return figure >= least && figure <= most ? std::optional(figure) : std::nullopt;
}

std::optional<int> leading_count(std::string_view text) {
  const std::optional<double> figure = leading_figure(text);
  if (!figure || *figure > 1e9 || *figure != std::floor(*figure)) return std::nullopt;
  return static_cast<int>(*figure);
}

}  // namespace flopcast::core
