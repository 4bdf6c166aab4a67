#include "engine/io/table/cell_time.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

using namespace units;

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

// Takes the time of day out of a cell, and leaves a mark in its place. False if what stands there is no such time.
bool take_clock(std::string_view text, std::optional<Seconds>& clock, std::string& day_text) {
  for (Scanner in{text}; !in.rest.empty();) {
    in.run([](char letter) { return !is_digit(letter); });
    std::string_view hours = in.digits(), minutes, seconds = "00";
    if (in.take(':')) {
      minutes = in.digits();
      if (in.take(':')) seconds = in.digits();
    } else if (hours.size() == 6 || hours.size() == 12 || hours.size() == 14) {  // HHMMSS, or what follows YYYYMMDD
      if (hours.size() > 6) hours.remove_prefix(8);
      if (hours.size() == 6) seconds = hours.substr(4);
      minutes = hours.substr(2, 2);
      hours = hours.substr(0, 2);
    } else {
      continue;
    }
    if (minutes.size() != 2 || seconds.size() != 2 || minutes[0] > '5' || value_of(seconds) > 60) return false;
    clock = value_of(hours) * hour + value_of(minutes) * minute + (value_of(seconds) + in.fraction()) * second;
    day_text.assign(text.begin(), hours.begin()).append(1, clock_mark).append(in.rest);
    return *clock <= day + second;
  }
  day_text = text;
  return true;
}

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

std::optional<CellTime> DateReader::operator()(std::string_view text) {
  constexpr std::size_t most_remembered = 100'000;
  std::optional<Seconds> clock;
  if (text.size() > longest_cell || !take_clock(text, clock, day_text_)) return std::nullopt;
  if (days_.size() > most_remembered) days_.clear();
  const auto [known, is_new] = days_.try_emplace(day_text_);
  if (is_new) known->second = calendar_day(day_text_);
  if (!known->second) return std::nullopt;
  if (const std::optional<bool> afternoon = known->second->afternoon) {
    if (!clock || *clock >= 13 * hour) return std::nullopt;
    *clock += (*afternoon - (*clock >= 12 * hour)) * 12 * hour;
  }
  CellTime time = known->second->midnight;
  for (std::optional<Seconds>* reading : {&time.day_first, &time.month_first}) {
    if (*reading) **reading += clock.value_or(Seconds{});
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
