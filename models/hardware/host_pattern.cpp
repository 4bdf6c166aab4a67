#include "models/hardware/host_pattern.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>

#include "models/base/spelling.hpp"
#include "models/hardware/machine.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

constexpr std::array<std::string_view, 3> host_fields = {"node", "rack", "slot"};
constexpr std::size_t longest_host_name = 63, longest_label = 40, most_digits = 8;

bool suits_a_host(char letter) { return (letter >= 'a' && letter <= 'z') || is_digit(letter) || letter == '-'; }

// A name's last number, and what stands before it.
struct Numbered {
  std::string_view stem, digits;

  explicit Numbered(std::string_view name)
      : stem(name.substr(0, name.find_last_not_of("0123456789") + 1)), digits(name.substr(stem.size())) {}
  bool follows(const Numbered& before) const {
    return digits == fmt::format("{:0{}}", std::stoll(std::string(before.digits)) + 1, before.digits.size());
  }
  bool joins(const Numbered& other) const {
    return stem == other.stem && !digits.empty() && !other.digits.empty() &&
           std::max(digits.size(), other.digits.size()) <= 2 * most_digits;
  }
};

}  // namespace

HostPattern::HostPattern(std::string_view pattern) {
  const auto refusal = [whole = clipped(pattern)](std::string_view why) {
    return InputError(
        "",
        fmt::format("\"{}\" {}. Write one such as \"gpu{{node:001}}\" or \"r{{rack:01}}-n{{slot:01}}\".", whole, why));
  };
  std::array<bool, host_fields.size()> has{};
  while (!pattern.empty()) {
    Piece& piece = pieces_.emplace_back(Piece{std::string(pattern.substr(0, pattern.find('{')))});
    if (!std::ranges::all_of(piece.text, suits_a_host))
      throw refusal("has more than lower-case letters, digits and hyphens");
    pattern.remove_prefix(piece.text.size());
    if (pattern.empty()) break;
    const std::size_t end = pattern.find('}');
    const std::vector<std::string_view> words = split(pattern.substr(1, end - 1), ':');
    const auto* field = std::ranges::find(host_fields, words.front());
    const std::string_view first = words.size() > 1 ? words[1] : "0";
    if (end == pattern.npos || field == host_fields.end() || words.size() > 2 || first.empty() ||
        first.size() > most_digits || !std::ranges::all_of(first, is_digit))
      throw refusal("has a field other than {node}, {rack} or {slot}, each with its first number if you wish");
    piece.field = static_cast<int>(field - host_fields.begin());
    piece.first = std::stoi(std::string(first));
    piece.digits = count_of(first);
    has.at(piece.field) = true;
    pattern.remove_prefix(end + 1);
  }
  if (!has[0] && !(has[1] && has[2])) throw refusal("would give two nodes one name");
  const std::string last = name(most_gpus, 1);
  if (!is_letter(last.front()) || last.back() == '-' || last.size() > longest_host_name)
    throw refusal("must start with a letter, not end in a hyphen, and keep to 63 characters");
}

void HostPattern::check(std::string_view pattern) { static_cast<void>(HostPattern(pattern)); }

std::string HostPattern::name(int node, int nodes_per_rack) const {
  const std::array<int, 3> numbers = {node, node / nodes_per_rack, node % nodes_per_rack};
  std::string text;
  for (const Piece& piece : pieces_) {
    text += piece.text;
    if (piece.field >= 0) text += fmt::format("{:0{}}", piece.first + numbers.at(piece.field), piece.digits);
  }
  return text;
}

std::string dns_label(std::string_view text) {
  std::string label;
  for (const char letter : text) {
    if (label.size() == longest_label) break;
    if (is_letter(letter) || is_digit(letter)) {
      label += normalized({&letter, 1});
    } else if (!label.empty() && label.back() != '-') {
      label += '-';
    }
  }
  if (label.ends_with('-')) label.pop_back();
  return label;
}

std::string host_list(std::span<const std::string> names) {
  std::string list;
  for (std::size_t first = 0, last = 0; first < names.size(); first = ++last) {
    const Numbered start(names[first]);
    std::string numbers(start.digits);
    bool in_range = false;
    for (; last + 1 < names.size() && Numbered(names[last + 1]).joins(start); ++last) {
      const Numbered before(names[last]), next(names[last + 1]);
      const bool follows = next.follows(before);
      if (follows && in_range) numbers.resize(numbers.rfind('-'));
      numbers += fmt::format("{}{}", follows ? '-' : ',', next.digits);
      in_range = follows;
    }
    list += (list.empty() ? "" : ",") + (first == last ? names[first] : fmt::format("{}[{}]", start.stem, numbers));
  }
  return list;
}

}  // namespace flopcast::core
