#include "models/base/spelling.hpp"

#include <unicode/utf8.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

// Swapping two neighbours counts as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1), above = row, two_above = row;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string normalized(std::string_view word) {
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
  while (most_bytes > 0 && most_bytes < text.size() && U8_IS_TRAIL(text[most_bytes])) --most_bytes;
  return text.substr(0, most_bytes);
}

const std::string* nearest(std::string_view word, std::span<const std::string> allowed) {
  const std::string wanted = normalized(clipped(word));
  const std::string* best = nullptr;
  // Of two that are as near, the closer in length wins.
  std::pair<std::size_t, std::size_t> least = {2 + wanted.size() / 4, 0};
  for (const std::string& candidate : allowed) {
    const std::string other = normalized(clipped(candidate));
    const bool begun = wanted.size() > 2 && other.size() > wanted.size() && other.starts_with(wanted);
    // "h200" is a whole word of "h200-sxm", so that is nearer than "b200".
    const std::size_t to_finish = candidate.starts_with(std::string(word) + "-") ? 0 : 1;
    const std::pair distance(begun ? to_finish : edit_distance(wanted, other),
                             begun || other.size() != wanted.size() ? 1UL : 0UL);
    if (distance < least) {
      least = distance;
      best = &candidate;
    }
  }
  return best;
}

std::string suggestion(std::string_view word, std::span<const std::string> allowed) {
  const std::string* meant = nearest(word, allowed);
  return meant != nullptr ? "Did you mean \"" + *meant + "\"?" : "Use one of: " + joined(allowed) + ".";
}

}  // namespace flopcast::core
