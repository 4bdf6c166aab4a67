#pragma once
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace flopcast::core {

// ASCII only, whatever the locale.
constexpr bool is_digit(int letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_letter(int letter) { return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'); }

// Lower case, without spaces, hyphens or underscores: the form in which ids and headers are compared.
std::string normalized(std::string_view word);
std::string_view trimmed(std::string_view text);
// Every piece, empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);
// The start of a long text, for a message. It never cuts a character in two.
std::string_view clipped(std::string_view text, std::size_t most_bytes = 80);

// The allowed word that `word` is likely a slip for; null if none is near.
const std::string* nearest(std::string_view word, std::span<const std::string> allowed);
// `Did you mean "x"?` for a near miss, and otherwise the words allowed.
std::string suggestion(std::string_view word, std::span<const std::string> allowed);

}  // namespace flopcast::core
