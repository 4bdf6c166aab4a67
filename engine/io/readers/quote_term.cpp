#include "engine/io/readers/quote_term.hpp"

#include <algorithm>
#include <charconv>
#include <string>
#include <vector>
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

// In lower case. Digits and letters are apart, and a stroke is "per".
std::vector<std::string> term_words(std::string_view text) {
  std::vector<std::string> words;
  bool within = false, in_number = false;
  for (const char letter : text) {
    const bool digit = is_digit(letter) || (letter == '.' && within && in_number);
    if (letter == '/') words.emplace_back("per");
    if (digit || is_letter(letter)) {
      if (!within || digit != in_number) words.emplace_back();
      words.back() += digit ? std::string(1, letter) : normalized({&letter, 1});
    }
    within = digit || is_letter(letter);
    in_number = digit;
  }
  return words;
}

bool is_listed(const std::string& word, std::string_view list) { return list.find(" " + word + " ") != list.npos; }

std::optional<Seconds> period_called(const std::string& word) {
  if (is_listed(word, " year years yr yrs jahr jahre jahren an ans jaar ")) return units::year;
  if (is_listed(word, " month months mo mos mth monat monate monaten mois ")) return units::month;
  return std::nullopt;
}

}  // namespace

std::optional<Seconds> term_in_words(std::string_view text) {
  const std::vector<std::string> words = term_words(text);
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::optional<Seconds> period = words[i] == "y" ? units::year : period_called(words[i]);
    double count = 0;
    const std::string_view number = words[i - 1];
    if (period && std::from_chars(number.begin(), number.end(), count).ec == std::errc() && is_digit(number[0]) &&
        count > 0 && count <= 120)
      return count * *period;
  }
  return std::nullopt;
}

std::optional<Seconds> period_of_price(std::string_view text) {
  const std::vector<std::string> words = term_words(text);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (is_listed(words[i], " annual annually yearly annum ")) return units::year;
    if (is_listed(words[i], " monthly monatlich ")) return units::month;
    if (i > 0 && is_listed(words[i - 1], " per pro par ") && period_called(words[i])) return period_called(words[i]);
  }
  return std::nullopt;
}

std::optional<Seconds> unit_of_term(std::string_view heading) {
  for (const std::string& word : term_words(heading)) {
    if (const std::optional<Seconds> period = period_called(word)) return period;
  }
  return std::nullopt;
}

}  // namespace flopcast::core
