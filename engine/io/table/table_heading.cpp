#include "engine/io/table/table_heading.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include "engine/io/table/cell_number.hpp"
#include "engine/io/table/cell_time.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_of(" _-()[],;:/.", at), text.size());
    if (end > at) words.push_back(text.substr(at, end - at));
    at = end + 1;
  }
  return words;
}

// A note with several units, such as h:m:s, describes a format.
std::optional<Seconds> time_unit_in(std::string_view note) {
  std::set<Seconds> found;
  for (const std::string_view word : words_in(note)) {
    if (const std::optional<Seconds> unit = time_unit(word)) found.insert(*unit);
  }
  return found.size() == 1 ? std::optional(*found.begin()) : std::nullopt;
}

double money_scale_in(std::string_view note) {
  std::string key = heading_key(note);
  const std::string currency = normalized(foreign_currency_in(note));
  for (const std::string& word :
       {currency, std::string("usd"), std::string("dollars"), std::string("us"), std::string("of")}) {
    if (const std::size_t at = key.find(word); at != key.npos) key.erase(at, word.size());
  }
  if (key.starts_with("in")) key.erase(0, 2);
  if (key == "k" || key == "000" || key == "000s" || key.starts_with("thousand")) return 1e3;
  const bool money = !currency.empty() || note.find('$') != note.npos || heading_key(note).find("usd") != key.npos;
  return key.starts_with("million") || (money && (key == "m" || key == "mm")) ? 1e6 : 1;
}

}  // namespace

std::string heading_key(std::string_view heading) {
  std::string key = normalized(heading);
  for (std::size_t at = 0; (at = key.find("\u00A0")) != key.npos;) key.erase(at, 2);
  std::erase_if(key, [](unsigned char letter) { return letter < 0x80 && !is_letter(letter) && !is_digit(letter); });
  return key;
}

std::string_view without_note(std::string_view heading) { return heading.substr(0, heading.find_first_of("([")); }

HeadingUnit unit_in_heading(std::string_view heading, std::string_view name) {
  const std::string_view note = clipped(heading.substr(without_note(heading).size()));
  HeadingUnit unit{time_unit_in(note), foreign_currency_in(note), money_scale_in(note)};
  if (const std::vector<std::string_view> words = words_in(name); !unit.time && words.size() > 1)
    unit.time = time_unit(words.back());
  return unit;
}

}  // namespace flopcast::core
