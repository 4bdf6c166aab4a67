#include "engine/io/table/cell_number.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

using namespace std::string_view_literals;

constexpr std::array spaces = {" "sv, "\u00A0"sv, "\u202F"sv, "\u2009"sv};
constexpr std::array apostrophes = {"'"sv, "’"sv, "_"sv};
constexpr std::array minus_signs = {"-"sv, "−"sv, "–"sv};
constexpr std::array dollars = {"US$"sv, "$US"sv, "USD"sv, "usd"sv, "$"sv};
// Those that end in another come before it.
constexpr std::array other_currencies = {"CN¥"sv, "€"sv,   "£"sv,   "¥"sv,   "₹"sv,   "₩"sv,   "C$"sv,
                                         "A$"sv,  "S$"sv,  "EUR"sv, "GBP"sv, "CHF"sv, "JPY"sv, "CAD"sv,
                                         "AUD"sv, "INR"sv, "CNY"sv, "KRW"sv, "SGD"sv, "SEK"sv, "NOK"sv,
                                         "DKK"sv, "PLN"sv, "CZK"sv, "AED"sv, "SAR"sv, "ILS"sv, "BRL"sv};

// Takes one of the words off the front or the back, and gives it; empty if none is there.
std::string_view take_word(std::string_view& text, std::span<const std::string_view> words, bool front) {
  for (const std::string_view word : words) {
    if (!(front ? text.starts_with(word) : text.ends_with(word))) continue;
    text = text.substr(front ? word.size() : 0, text.size() - word.size());
    return word;
  }
  return {};
}

// Takes signs, currencies and spaces off one end. Gives how many minus signs there were.
int take_marks(std::string_view& text, bool front, CellNumber& number) {
  int minuses = 0;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    take_word(text, spaces, front);
    minuses += !take_word(text, minus_signs, front).empty();
    const bool us_dollars = !front && text.ends_with("US$");  // which ends as Singapore's sign does
    std::string_view currency = us_dollars ? "" : take_word(text, other_currencies, front);
    if (!take_word(text, dollars, front).empty()) currency = "$";
    if (currency.empty()) continue;
    number.currency = currency;
    number.currency_first = front;
  }
  return minuses;
}

double take_scale(std::string_view& text) {
  const std::size_t which = text.empty() ? text.npos : "%kKM"sv.find(text.back());
  if (which == text.npos) return 1;
  text.remove_suffix(1);
  take_word(text, spaces, false);
  return std::array{0.01, 1e3, 1e3, 1e6}[which];
}

// Takes the digits before the decimal mark. Groups are of three, or of two further left as in India.
bool take_whole_part(std::string_view& text, char group_mark, std::string& digits) {
  const std::array own_mark = {std::string_view(&group_mark, 1)};
  for (int group = 0;; ++group) {
    const std::size_t length = std::ranges::find_if_not(text, is_digit) - text.begin();
    digits.append(text.substr(0, length));
    text.remove_prefix(length);
    const bool more = !take_word(text, own_mark, true).empty() || !take_word(text, spaces, true).empty() ||
                      !take_word(text, apostrophes, true).empty();
    if (!more) return group == 0 || length == 3;
    if (length > 3 || length < (group == 0 ? 1U : 2U) || digits[0] == '0') return false;
  }
}

std::optional<double> reading(std::string_view text, char decimal_mark, char group_mark, double scale) {
  std::string digits;
  if (!take_whole_part(text, group_mark, digits)) return std::nullopt;
  if (text.starts_with(decimal_mark)) {
    digits += '.';
    text.remove_prefix(1);
  }
  if (digits.empty() || text.find_first_not_of("0123456789eE+-") != text.npos) return std::nullopt;
  digits.append(text);
  double number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  number = std::abs(scale) < 1 ? number / std::round(1 / scale) : number * scale;
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace

DecimalMark CellNumber::proves() const {
  if (with_point.has_value() == with_comma.has_value()) return DecimalMark::automatic;
  return with_point ? DecimalMark::point : DecimalMark::comma;
}

std::string_view foreign_currency_in(std::string_view text) {
  const auto* found = std::ranges::find_if(other_currencies, [text](std::string_view sign) {
    const std::size_t at = text.find(sign), end = at + sign.size();
    // DETAILS has ILS in it.
    return at != text.npos && (!is_letter(sign.front()) || ((at == 0 || !is_letter(text[at - 1])) &&
                                                            (end == text.size() || !is_letter(text[end]))));
  });
  return found == other_currencies.end() ? std::string_view() : *found;
}

std::optional<CellNumber> cell_number(std::string_view text) {
  constexpr std::size_t longest = 64;
  if (text.empty() || text.size() > longest) return std::nullopt;
  unsigned long long plain = 0;  // most cells of a large file
  if (const auto [end, error] = std::from_chars(text.begin(), text.end(), plain);
      error == std::errc() && end == text.end()) {
    return CellNumber{static_cast<double>(plain), static_cast<double>(plain)};
  }
  // Spreadsheets keep digits as text with ="12" or '12.
  if (text.size() > 3 && text.starts_with("=\"") && text.ends_with('"')) text = text.substr(2, text.size() - 3);
  if (text.starts_with('\'') || text.starts_with('+')) text.remove_prefix(1);
  CellNumber number;
  int minuses = take_marks(text, true, number);
  minuses += take_marks(text, false, number);
  if (text.empty() && minuses == 1 && !number.currency.empty()) text = "0";  // accountants' "$ -"
  if (text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2);
    minuses += 1 + take_marks(text, true, number);
    minuses += take_marks(text, false, number);
  }
  const double scale = take_scale(text) * (minuses == 1 && text != "0" ? -1 : 1);
  number.with_point = reading(text, '.', ',', scale);
  number.with_comma = reading(text, ',', '.', scale);
  return minuses < 2 && (number.with_point || number.with_comma) ? std::optional(number) : std::nullopt;
}

}  // namespace flopcast::core
