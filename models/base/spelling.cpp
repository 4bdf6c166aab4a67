#include "models/base/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string folded(std::string_view word) {
  std::string result;
  for (const char letter : word) {
    if (letter == ' ' || letter == '-' || letter == '_' || letter == '\t') continue;
    result += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; end != text.npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    pieces.push_back(text.substr(0, end));
  }
  return pieces;
}

std::string_view clipped(std::string_view text, std::size_t most_bytes) {
  while (most_bytes > 0 && most_bytes < text.size() && (text[most_bytes] & 0xC0) == 0x80) --most_bytes;
  return text.substr(0, most_bytes);
}

std::string suggestion(std::string_view word, std::span<const std::string> allowed) {
  const std::string wanted = folded(word.substr(0, 80));
  const std::string* nearest = nullptr;
  std::size_t least = 2 + wanted.size() / 4;
  for (const std::string& candidate : allowed) {
    const std::string other = folded(candidate);
    const std::size_t distance = wanted.size() > 2 && other.starts_with(wanted) ? 1 : edit_distance(wanted, other);
    if (distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  return nearest != nullptr ? "Did you mean \"" + *nearest + "\"?" : "Use one of: " + joined(allowed) + ".";
}

}  // namespace flopcast::core
