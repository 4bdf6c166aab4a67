#include "models/schema/unit_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <vector>

#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

using namespace units;

struct Spelling {
  std::string_view suffix;  // in a key; empty when only a string may carry it
  std::string_view label;
  Dimension dimension;
  double size;

  template <Dimension D>
  Spelling(std::string_view in_key, std::string_view in_text, Quantity<D> unit)
      : suffix(in_key), label(in_text), dimension(D), size(unit.base()) {}
  Unit unit() const { return {dimension, size, std::string(label)}; }
};

// Compound suffixes come before the suffixes that end them.
const std::vector<Spelling>& spellings() {
  static const std::vector<Spelling> all = {{"mb_s", "MB/s", gb_s / 1e3},
                                            {"gb_s", "GB/s", gb_s},
                                            {"tb_s", "TB/s", 1e3 * gb_s},
                                            {"gbps", "Gb/s", gbps},
                                            {"", "Gbps", gbps},
                                            {"", "gbps", gbps},
                                            {"", "Gbit/s", gbps},
                                            {"", "Mb/s", gbps / 1e3},
                                            {"", "Mbps", gbps / 1e3},
                                            {"", "Tb/s", 1e3 * gbps},
                                            {"", "Tbps", 1e3 * gbps},
                                            {"", "GiB/s", gib / second},
                                            {"", "GBps", gb_s},
                                            {"us", "us", microsecond},
                                            {"", "µs", microsecond},
                                            {"ms", "ms", millisecond},
                                            {"s", "s", second},
                                            {"", "sec", second},
                                            {"", "seconds", second},
                                            {"minutes", "min", minute},
                                            {"", "minutes", minute},
                                            {"hours", "h", hour},
                                            {"hour", "hour", hour},
                                            {"", "hours", hour},
                                            {"", "hr", hour},
                                            {"days", "days", day},
                                            {"day", "day", day},
                                            {"", "d", day},
                                            {"weeks", "weeks", 7 * day},
                                            {"week", "week", 7 * day},
                                            {"months", "months", month},
                                            {"month", "month", month},
                                            {"years", "years", year},
                                            {"year", "year", year},
                                            {"bytes", "B", byte},
                                            {"", "bytes", byte},
                                            {"", "kB", kilobyte},
                                            {"", "KB", kilobyte},
                                            {"mb", "MB", megabyte},
                                            {"gb", "GB", gigabyte},
                                            {"tb", "TB", terabyte},
                                            {"", "PB", 1e3 * terabyte},
                                            {"kib", "KiB", kib},
                                            {"mib", "MiB", mib},
                                            {"gib", "GiB", gib},
                                            {"", "TiB", 1024 * gib},
                                            {"tflops", "TFLOP/s", tflops},
                                            {"", "TFLOPS", tflops},
                                            {"", "PFLOP/s", 1e3 * tflops},
                                            {"w", "W", watt},
                                            {"watts", "W", watt},
                                            {"kw", "kW", kilowatt},
                                            {"", "MW", 1e3 * kilowatt},
                                            {"", "GW", 1e6 * kilowatt},
                                            {"kwh", "kWh", kwh},
                                            {"", "MWh", 1e3 * kwh},
                                            {"metres", "metres", metre},
                                            {"metre", "metre", metre},
                                            {"", "meters", metre},
                                            {"", "ft", 0.3048 * metre},
                                            {"amps", "A", ampere},
                                            {"volts", "V", volt},
                                            {"usd", "USD", usd}};
  return all;
}

// Takes the unit off the end of a key. A word that is no unit, such as "gpu", is a count.
Unit take_unit(std::string_view& key) {
  for (const Spelling& spelling : spellings()) {
    const std::size_t length = spelling.suffix.size();
    if (length == 0 || !key.ends_with(spelling.suffix)) continue;
    if (key.size() > length && key[key.size() - length - 1] != '_') continue;
    key.remove_suffix(std::min(key.size(), length + 1));
    return spelling.unit();
  }
  const std::size_t cut = key.rfind('_');
  Unit word{{}, 1, std::string(key.substr(cut + 1))};
  key = key.substr(0, cut == key.npos ? 0 : cut);
  return word;
}

// Letter case tells bits from bytes and milli from mega; elsewhere it is forgiven.
std::optional<Unit> named_unit(std::string_view label) {
  for (const Spelling& spelling : spellings()) {
    if (spelling.label == label) return spelling.unit();
  }
  for (const Spelling& spelling : spellings()) {
    if (spelling.dimension.data == 0 && normalized(spelling.label) == normalized(label)) return spelling.unit();
  }
  return std::nullopt;
}

// A price for each of something: "/kWh" or "USD/GPU-hour".
std::optional<Unit> price_unit(std::string_view label) {
  const std::size_t slash = label.find('/');
  if (slash == label.npos || (slash > 0 && trimmed(label.substr(0, slash)) != "USD")) return std::nullopt;
  Unit unit{Usd::dimension};
  for (const std::string_view group : split(label.substr(slash + 1), '/')) {
    for (const std::string_view word : split(group, '-')) {
      const std::optional<Unit> factor = normalized(word) == "gpu" ? Unit{} : named_unit(trimmed(word));
      if (!factor) return std::nullopt;
      unit.dimension = unit.dimension - factor->dimension;
      unit.size /= factor->size;
    }
  }
  return unit;
}

std::optional<double> multiplier(std::string_view letter) {
  if (letter.empty()) return 1;
  if (letter == "k" || letter == "K") return 1e3;
  if (letter == "M" || letter == "million") return 1e6;
  if (letter == "B" || letter == "G" || letter == "billion") return 1e9;
  if (letter == "T" || letter == "trillion") return 1e12;
  return std::nullopt;
}

// Takes a number off the front, with separators only between groups of three digits.
std::optional<double> take_number(std::string_view& text) {
  std::string digits;
  const auto digit_at = [text](std::size_t i) { return i < text.size() && is_digit(text[i]); };
  std::size_t at = 0;
  for (; at < text.size(); ++at) {
    const bool grouping = (text[at] == ',' || text[at] == '_' || text[at] == ' ') && at > 0 && text[0] != '0' &&
                          digit_at(at - 1) && digit_at(at + 1) && digit_at(at + 2) && digit_at(at + 3) &&
                          !digit_at(at + 4) && digits.find('.') == digits.npos;
    if (!grouping) digits += text[at];
  }
  double number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  std::size_t used = 0;
  for (const char* kept = digits.data(); kept != end; ++used) {
    if (text[used] == *kept) ++kept;
  }
  text = trimmed(text.substr(used));
  return number;
}

}  // namespace

Unit unit_of_key(std::string_view key) {
  const std::size_t per = key.find("_per_");
  std::string_view above = key.substr(0, per);
  Unit unit = take_unit(above);
  if (unit.dimension == Dimension{}) unit.label.clear();
  if (per == key.npos) return unit;
  std::string below_label;
  for (std::string_view below = key.substr(per + 5); !below.empty();) {
    const Unit factor = take_unit(below);
    unit.dimension = unit.dimension - factor.dimension;
    unit.size /= factor.size;
    below_label.insert(0, below_label.empty() ? factor.label : factor.label + "-");
  }
  if (unit.dimension != Dimension{}) unit.label += "/" + below_label;
  return unit;
}

double read_quantity(std::string_view text, const Unit& unit) {
  const auto refusal = [text](std::string_view why) {
    return InputError("", fmt::format("\"{}\" {}", clipped(text), why));
  };
  std::string_view rest = trimmed(text);
  if (rest.starts_with('$') && unit.dimension.money == 1) rest = trimmed(rest.substr(1));
  const bool grouped = rest.size() > 1 && rest[1] == ',' && rest.find('.') == rest.npos;
  const std::optional<double> number = take_number(rest);
  // Nobody pays thousands for a GPU-hour or a kWh.
  if (number && grouped && unit.dimension.money == 1 && (unit.label.ends_with("hour") || unit.label.ends_with("kWh")))
    throw refusal("has a comma that could be a decimal mark. Write decimals with a point.");
  if (!number)
    throw refusal(unit.label.empty() ? "is not a number. Give one."
                                     : "is not a number. Give one, in " + unit.label + ".");
  if (rest.empty() || rest == unit.label) return *number;
  if (rest.starts_with(',')) throw refusal("has a comma that could be a decimal mark. Write decimals with a point.");

  const bool plain = unit.dimension == Dimension{};
  if (plain && rest == "%") return *number / 100;
  if (plain && rest.starts_with(':')) {
    rest = trimmed(rest.substr(1));
    const std::optional<double> below = take_number(rest);
    if (below && *below > 0 && rest.empty()) return *number / *below;
    throw refusal("is not a ratio. Write it like \"4:1\".");
  }
  if (const auto times = multiplier(rest); times && (plain || unit.dimension.money == 1)) return *number * *times;
  if (rest == "G" && unit.label == "Gb/s") return *number;  // as in "400G"

  const std::optional<Unit> given =
      unit.dimension.money == 1 && rest.find('/') != rest.npos ? price_unit(rest) : named_unit(rest);
  if (given && given->dimension == unit.dimension) return *number * given->size / unit.size;
  if (unit.dimension == Bandwidth::dimension) {
    throw refusal("could mean bits or bytes a second. Write Gb/s for gigabits or GB/s for gigabytes.");
  }
  throw refusal(plain ? "is not a plain number. Leave the unit out."
                      : "is not in a unit that fits. Give it in " + unit.label + ".");
}

}  // namespace flopcast::core
