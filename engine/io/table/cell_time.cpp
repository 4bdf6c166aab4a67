#include "engine/io/table/cell_time.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <string>
#include <utility>

#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

using namespace units;
using namespace std::string_view_literals;

constexpr std::size_t longest_cell = 64;

// Takes things off the front of a text.
struct Scanner {
  std::string_view rest;

  bool at_digit(std::size_t ahead = 0) const { return ahead < rest.size() && is_digit(rest[ahead]); }
  bool take(char letter) {
    if (!rest.starts_with(letter)) return false;
    rest.remove_prefix(1);
    return true;
  }
  void skip(std::string_view letters) { rest.remove_prefix(std::min(rest.find_first_not_of(letters), rest.size())); }
  template <class Test>
  std::string_view run(Test test) {
    std::size_t length = 0;
    while (length < rest.size() && test(rest[length])) ++length;
    return std::exchange(rest, rest.substr(length)).substr(0, length);
  }
  std::string_view digits() {
    return run([](char letter) { return is_digit(letter); });
  }
  std::string word() { return normalized(run(is_letter)); }
  double fraction();
};

double value_of(std::string_view digits) {
  double number = 0;
  for (const char digit : digits) number = 10 * number + (digit - '0');
  return number;
}

double Scanner::fraction() {
  if (!at_digit(1) || !(take('.') || take(','))) return 0;
  const std::string_view decimals = digits();
  return value_of(decimals) / std::pow(10.0, static_cast<double>(decimals.size()));
}

std::optional<Seconds> midnight(double year_number, double month_number, double day_number) {
  namespace chrono = std::chrono;
  if (year_number < 1900 || year_number > 2200 || month_number > 12 || day_number > 31) return std::nullopt;
  const chrono::year_month_day date(chrono::year(static_cast<int>(year_number)),
                                    chrono::month(static_cast<unsigned>(month_number)),
                                    chrono::day(static_cast<unsigned>(day_number)));
  if (!date.ok()) return std::nullopt;
  return static_cast<double>(chrono::sys_days(date).time_since_epoch().count()) * day;
}

// From 1; 0 if the word begins none of the names.
int name_number(std::string_view word, std::span<const std::string_view> names) {
  const auto found = std::ranges::find_if(names, [word](std::string_view name) { return name.starts_with(word); });
  return word.size() < 3 || found == names.end() ? 0 : 1 + static_cast<int>(found - names.begin());
}

std::optional<Seconds> zone_offset(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, int>, 13> zones = {{{"z", 0},
                                                                       {"utc", 0},
                                                                       {"gmt", 0},
                                                                       {"cet", 1},
                                                                       {"cest", 2},
                                                                       {"jst", 9},
                                                                       {"est", -5},
                                                                       {"edt", -4},
                                                                       {"cdt", -5},
                                                                       {"mst", -7},
                                                                       {"mdt", -6},
                                                                       {"pst", -8},
                                                                       {"pdt", -7}}};
  const auto* found = std::ranges::find(zones, word, &std::pair<std::string_view, int>::first);
  return found == zones.end() ? std::nullopt : std::optional(found->second * hour);
}

// Gathers a date's parts in whatever order they come.
class DateParts {
 public:
  explicit DateParts(std::string_view text) : in_{text} {}

  std::optional<CellTime> read() {
    while (!in_.rest.empty()) {
      if (!(in_.at_digit() ? take_number() : is_letter(in_.rest[0]) ? take_word() : take_mark())) return std::nullopt;
    }
    CellTime time = dates();
    for (std::optional<Seconds>* reading : {&time.day_first, &time.month_first}) {
      if (*reading) **reading += clock_.value_or(Seconds{}) - offset_;
    }
    return time.day_first || time.month_first ? std::optional(time) : std::nullopt;
  }

 private:
  bool date_complete() const { return count_ + (month_ > 0) == 3; }

  bool take_number() {
    const std::string_view digits = in_.digits();
    if (in_.take(':')) {
      const std::string_view minutes = in_.digits();
      return set_clock(digits, minutes, in_.take(':') ? in_.digits() : "00");
    }
    if (count_ == 0 && (digits.size() == 8 || digits.size() == 12 || digits.size() == 14)) {
      numbers_ = {digits.substr(0, 4), digits.substr(4, 2), digits.substr(6, 2)};
      count_ = 3;
      return digits.size() == 8 || set_compact_clock(digits.substr(8));
    }
    if (date_complete()) return digits.size() == 6 && set_compact_clock(digits);
    numbers_[count_++] = digits;
    return true;
  }

  bool set_compact_clock(std::string_view digits) {
    return set_clock(digits.substr(0, 2), digits.substr(2, 2), digits.size() > 4 ? digits.substr(4) : "00");
  }

  bool set_clock(std::string_view hours, std::string_view minutes, std::string_view seconds) {
    if (clock_ || minutes.size() != 2 || seconds.size() != 2 || minutes >= "60" || seconds > "60") return false;
    clock_ = value_of(hours) * hour + value_of(minutes) * minute + (value_of(seconds) + in_.fraction()) * second;
    return *clock_ <= day + second;
  }

  bool take_word() {
    constexpr std::array months = {"january"sv, "february"sv, "march"sv,     "april"sv,   "may"sv,      "june"sv,
                                   "july"sv,    "august"sv,   "september"sv, "october"sv, "november"sv, "december"sv};
    constexpr std::array weekdays = {"monday"sv, "tuesday"sv,  "wednesday"sv, "thursday"sv,
                                     "friday"sv, "saturday"sv, "sunday"sv};
    constexpr std::array fillers = {"t"sv, "at"sv, "of"sv, "st"sv, "nd"sv, "rd"sv, "th"sv};
    const std::string word = in_.word();
    if (std::ranges::count(fillers, word) > 0 || name_number(word, weekdays) > 0) return true;
    if (word == "am" || word == "pm") {
      if (!clock_ || *clock_ >= 13 * hour) return false;
      *clock_ += ((word == "pm") - (*clock_ >= 12 * hour)) * 12 * hour;
      return true;
    }
    if (const std::optional<Seconds> offset = zone_offset(word)) {
      offset_ = *offset;
      return true;
    }
    return std::exchange(month_, name_number(word, months)) == 0 && month_ > 0 && count_ < 3;
  }

  bool take_mark() {
    const char mark = in_.rest[0];
    for (const std::string_view space : {"\u00A0"sv, "\u202F"sv}) {
      if (!in_.rest.starts_with(space)) continue;
      in_.rest.remove_prefix(space.size());
      return true;
    }
    in_.take(mark);
    if (clock_ && (mark == '+' || (mark == '-' && date_complete()))) return take_offset(mark == '+' ? 1 : -1);
    dotted_ = dotted_ || (mark == '.' && count_ == 1);
    return " -/.,_"sv.find(mark) != std::string_view::npos;
  }

  bool take_offset(int sign) {
    std::string_view hours = in_.digits(), minutes = in_.take(':') ? in_.digits() : "";
    if (hours.size() == 4) minutes = std::exchange(hours, hours.substr(0, 2)).substr(2);
    offset_ = sign * (value_of(hours) * hour + value_of(minutes) * minute);
    return !hours.empty() && value_of(hours) <= 14 && value_of(minutes) < 60;
  }

  CellTime dates() const {
    if (!date_complete()) return {};
    const bool year_first = numbers_[0].size() == 4;
    const std::string_view year_digits = numbers_[year_first ? 0 : count_ - 1];
    double year_number = value_of(year_digits);
    if (year_digits.size() == 2) year_number += year_number < 70 ? 2000 : 1900;
    const double one = value_of(numbers_[year_first ? 1 : 0]), other = value_of(numbers_[year_first ? 2 : 1]);
    if (month_ > 0 || year_first) {
      const std::optional<Seconds> only =
          month_ > 0 ? midnight(year_number, month_, one) : midnight(year_number, one, other);
      return {only, only};
    }
    // Wherever dates have dots, the day comes first.
    const std::optional<Seconds> day_first = midnight(year_number, other, one);
    return {day_first, dotted_ ? day_first : midnight(year_number, one, other)};
  }

  Scanner in_;
  std::array<std::string_view, 3> numbers_;
  int count_ = 0, month_ = 0;
  bool dotted_ = false;
  std::optional<Seconds> clock_;
  Seconds offset_;
};

// What follows the first colon of H:MM:SS, of D-HH:MM or of MM:SS.sss.
std::optional<Seconds> clock_duration(double first, bool after_days, Scanner& in) {
  const std::string_view middle = in.digits();
  if (middle.size() != 2 || middle >= "60") return std::nullopt;
  if (in.take(':')) {
    const std::string_view seconds = in.digits();
    if (seconds.size() != 2 || seconds >= "60") return std::nullopt;
    return first * hour + value_of(middle) * minute + (value_of(seconds) + in.fraction()) * second;
  }
  if (after_days) return first * hour + value_of(middle) * minute;
  if (in.rest.empty()) return std::nullopt;
  return first * minute + (value_of(middle) + in.fraction()) * second;
}

}  // namespace

DateOrder CellTime::proves() const {
  if (day_first.has_value() == month_first.has_value()) return DateOrder::automatic;
  return day_first ? DateOrder::day_first : DateOrder::month_first;
}

std::optional<CellTime> cell_time(std::string_view text) {
  if (text.size() > longest_cell) return std::nullopt;
  std::optional<CellTime> time = DateParts(text).read();
  const auto pair_at = [text](std::size_t at) { return is_digit(text[at]) && is_digit(text[at + 1]); };
  if (time && text.size() >= 8 && !is_digit(text[2]) && text[2] != ':' && pair_at(0) && pair_at(3) && pair_at(6) &&
      (text.size() == 8 || !is_digit(text[8]))) {
    time->year_may_lead =
        midnight(2000 + value_of(text.substr(0, 2)), value_of(text.substr(3, 2)), value_of(text.substr(6, 2)))
            .has_value();
  }
  return time;
}

std::optional<Seconds> time_unit(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, Seconds>, 8> spellings = {{{" ns nanoseconds ", microsecond / 1000},
                                                                              {" us µs microseconds ", microsecond},
                                                                              {" ms millis milliseconds ", millisecond},
                                                                              {" s sec secs second seconds ", second},
                                                                              {" m min mins minute minutes ", minute},
                                                                              {" h hr hrs hour hours ", hour},
                                                                              {" d day days ", day},
                                                                              {" w week weeks ", 7 * day}}};
  const std::string wanted = " " + normalized(word) + " ";
  for (const auto& [words, unit] : spellings) {
    if (words.find(wanted) != words.npos) return unit;
  }
  return std::nullopt;
}

std::optional<Seconds> cell_duration(std::string_view text) {
  Scanner in{text};
  const bool iso = in.take('P');
  if (iso) in.take('T');
  if (text.size() > longest_cell || !in.at_digit()) return std::nullopt;
  Seconds total;
  for (bool first = true; in.at_digit(); first = false) {
    double amount = value_of(in.digits());
    if (in.take(':')) {
      const std::optional<Seconds> clock = clock_duration(amount, !first, in);
      return clock && in.rest.empty() ? std::optional(total + *clock) : std::nullopt;
    }
    if (first && in.at_digit(1) && in.rest.find(':') != text.npos && in.take('-')) {
      total = amount * day;
      continue;
    }
    if (in.rest.starts_with(',') && in.at_digit(3)) return std::nullopt;  // 1,234 s has two readings
    amount += in.fraction();
    in.skip(" ");
    const std::string word = in.word();
    const std::optional<Seconds> unit = time_unit(iso && word == "dt" ? "d" : word);
    if (!unit || (iso && word == "m" && text.find('T') > text.size() - in.rest.size())) return std::nullopt;
    total += amount * *unit;
    in.skip(" ,");
  }
  return in.rest.empty() ? std::optional(total) : std::nullopt;
}

}  // namespace flopcast::core
