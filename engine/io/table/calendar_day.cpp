#include "engine/io/table/calendar_day.hpp"

#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"  // GCC 12 at -O2, in the library's parsing of seconds
#endif
#include <date/date.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <array>
#include <initializer_list>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

struct DateFields {
  date::fields<std::chrono::seconds> fields;
  std::chrono::minutes offset{};
};

// Nothing unless the format fits the whole text.
std::optional<DateFields> parse_date(const std::string& text, const char* format) {
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  DateFields read;
  date::from_stream(in, format, read.fields, static_cast<std::string*>(nullptr), &read.offset);
  return !in.fail() && in.rdbuf()->in_avail() <= 0 ? std::optional(read) : std::nullopt;
}

std::optional<Seconds> midnight_of(const std::string& text, std::initializer_list<const char*> formats) {
  for (const char* format : formats) {
    // The library lets a field be short, which would make dates of 1.2.3 and 2026034.
    const std::string_view fields = format;
    if (fields.ends_with("%y") && text.rfind('-') + 3 != text.size()) continue;
    if (fields == "%Y%m%d" && (text.size() != 8 || text.find('-') != text.npos)) continue;
    const date::year_month_day read = parse_date(text, format).value_or(DateFields{}).fields.ymd;
    if (!read.ok() || read.year() < date::year(1900) || read.year() > date::year(2200)) continue;
    return static_cast<double>(date::sys_days(read).time_since_epoch().count()) * units::day;
  }
  return std::nullopt;
}

// Abbreviations are not unique, so the time zone database cannot look them up. These are the ones with one meaning.
std::optional<Seconds> zone_offset(std::string_view word) {
  using Zone = std::pair<std::string_view, int>;
  constexpr std::array zones = {Zone{"z", 0},    Zone{"utc", 0},  Zone{"gmt", 0},  Zone{"cet", 1},  Zone{"cest", 2},
                                Zone{"jst", 9},  Zone{"est", -5}, Zone{"edt", -4}, Zone{"cdt", -5}, Zone{"mst", -7},
                                Zone{"mdt", -6}, Zone{"pst", -8}, Zone{"pdt", -7}};
  const auto* found = std::ranges::find(zones, word, &Zone::first);
  return found == zones.end() ? std::nullopt : std::optional(found->second * units::hour);
}

std::optional<Seconds> numeric_offset(const std::string& text) {
  // The library overflows on a sign with no digit, and takes 60 minutes or more.
  if (text[0] == clock_mark || !is_digit(text[1]) || (text.size() > 3 && text.end()[-2] > '5')) return std::nullopt;
  const std::optional<DateFields> read = parse_date(text, text.size() == 5 && text[2] != ':' ? "%z" : "%Ez");
  if (!read || std::chrono::abs(read->offset) >= std::chrono::hours(15)) return std::nullopt;
  return static_cast<double>(read->offset.count()) * units::minute;
}

// Runs of digits and runs of letters. Nothing if any other mark than a separator stands between them.
std::vector<std::string> date_words(std::string_view text) {
  constexpr std::string_view separators = " -/.,_\n\u00A0\u202F";
  std::vector<std::string> words;
  while (!text.empty()) {
    const auto* end =
        is_digit(text[0]) ? std::ranges::find_if_not(text, is_digit) : std::ranges::find_if_not(text, is_letter);
    if (end == text.begin() && separators.find(*end++) == separators.npos) return {};
    if (is_digit(text[0]) || is_letter(text[0])) words.push_back(normalized({text.begin(), end}));
    text = {end, text.end()};
  }
  return words;
}

std::optional<CalendarDay> day_at_offset(std::string_view text, std::optional<Seconds> offset) {
  constexpr std::string_view fillers = " t at of st nd rd th ";
  CalendarDay read;
  std::vector<std::string> parts;
  for (const std::string& word : date_words(text)) {
    if (is_digit(word[0])) {
      parts.push_back(word);
    } else if (word == "am" || word == "pm") {
      read.afternoon = word == "pm";
    } else if (const std::optional<Seconds> zone = zone_offset(word)) {
      offset = offset.value_or(*zone);
    } else if (fillers.find(" " + word + " ") == fillers.npos && !parse_date(word.substr(0, 3), "%a")) {
      parts.push_back(word.substr(0, 3));
    }
  }
  const std::string day = joined(parts, "-");
  CellTime& time = read.midnight;
  time.day_first = time.month_first = midnight_of(day, {"%Y-%m-%d", "%Y%m%d", "%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y",
                                                        "%b-%d-%y", "%Y-%b-%d", "%Y-%d-%b", "%b-%Y-%d", "%d-%Y-%b"});
  if (!time.day_first) {
    time.day_first = midnight_of(day, {"%d-%m-%Y", "%d-%m-%y"});
    if (!time.day_first && parts.size() != 3) return std::nullopt;
    // Wherever dates have dots, the day comes first.
    const bool dotted = text.substr(text.find(parts[0]) + parts[0].size()).starts_with('.');
    time.month_first = dotted ? time.day_first : midnight_of(day, {"%m-%d-%Y", "%m-%d-%y"});
    time.year_may_lead =
        is_digit(text[0]) && day.size() == 8 && day[2] == '-' && day[5] == '-' && midnight_of(day, {"%y-%m-%d"});
  }
  for (std::optional<Seconds>* reading : {&time.day_first, &time.month_first}) {
    if (*reading) **reading -= offset.value_or(Seconds{});
  }
  return time.day_first || time.month_first ? std::optional(read) : std::nullopt;
}

}  // namespace

DateOrder CellTime::proves() const {
  if (day_first.has_value() == month_first.has_value()) return DateOrder::automatic;
  return day_first ? DateOrder::day_first : DateOrder::month_first;
}

std::optional<CalendarDay> calendar_day(std::string_view text) {
  std::optional<CalendarDay> read = day_at_offset(text, std::nullopt);
  for (std::size_t sign = text.find(clock_mark); !read && sign != text.npos;
       sign = text.find_first_of("+-", sign + 1)) {
    const std::string_view zone = text.substr(sign, text.find_first_not_of("0123456789:", sign + 1) - sign);
    if (const std::optional<Seconds> offset = numeric_offset(std::string(zone))) {
      read = day_at_offset(std::string(text).replace(sign, zone.size(), " "), offset);
    }
  }
  return read;
}

}  // namespace flopcast::core
