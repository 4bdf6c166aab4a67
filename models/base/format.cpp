#include "models/base/format.hpp"

#include <fmt/core.h>

#include <cmath>
#include <initializer_list>
#include "models/base/currency.hpp"

namespace flopcast::core {
namespace {

struct Step {
  double size;
  std::string_view suffix;
};

// The largest step that leaves a number of at least one. Steps ascend.
Step step_for(double number, std::initializer_list<Step> steps) {
  Step chosen = *steps.begin();
  for (const Step& step : steps) {
    if (std::abs(number) >= 0.9995 * step.size) chosen = step;
  }
  return chosen;
}

std::string scaled(double number, std::initializer_list<Step> steps) {
  const Step step = step_for(number, steps);
  return rounded(number / step.size).append(step.suffix);
}

std::string whole_or_rounded(double number) {
  return number == std::floor(number) ? with_commas(number) : rounded(number);
}

}  // namespace

std::string with_commas(double number, int decimals) {
  std::string text = fmt::format("{:.{}f}", std::abs(number), decimals);
  if (!std::isfinite(number)) return text;
  for (auto at = static_cast<int>(std::min(text.find('.'), text.size())) - 3; at > 0; at -= 3) text.insert(at, ",");
  const bool negative = number < 0 && text.find_first_of("123456789") != std::string::npos;
  return negative ? "-" + text : text;
}

std::string rounded(double number) {
  const double size = std::abs(number);
  if (size == 0 || size >= 99.95 || !std::isfinite(size)) return with_commas(number);
  return with_commas(number, std::min(6, 2 - static_cast<int>(std::floor(std::log10(size * 1.0005)))));
}

std::string abbreviated(double number) {
  const Step step = step_for(number, {{1, ""}, {1e3, "K"}, {1e6, "M"}, {1e9, "B"}, {1e12, "T"}});
  return whole_or_rounded(number / step.size).append(step.suffix);
}

std::string percent(double share, int decimals) { return with_commas(100 * share, decimals) + "%"; }

std::string readable(Seconds time) {
  const double seconds = time / units::second;
  if (seconds == 0) return "0 s";
  if (std::abs(seconds) < 120) return scaled(seconds, {{1e-6, " us"}, {1e-3, " ms"}, {1, " s"}});
  if (std::abs(seconds) < 2 * 86400) return scaled(seconds, {{60, " min"}, {3600, " h"}});
  return rounded(time / units::day) + " days";
}

std::string readable(Bytes size) {
  const Step step =
      step_for(size / units::byte, {{1, " B"}, {0x1p10, " KiB"}, {0x1p20, " MiB"}, {0x1p30, " GiB"}, {0x1p40, " TiB"}});
  return whole_or_rounded(size / units::byte / step.size).append(step.suffix);
}

std::string readable(Bandwidth rate) {
  return scaled(rate / units::gb_s, {{1e-3, " MB/s"}, {1, " GB/s"}, {1e3, " TB/s"}});
}

std::string readable(Watts power) {
  return scaled(power / units::watt, {{1, " W"}, {1e3, " kW"}, {1e6, " MW"}, {1e9, " GW"}});
}

std::string in_full(Usd money, int decimals) {
  const Currency shown = ShownCurrency::now();
  const std::string digits = with_commas(money / units::usd / shown.rate, decimals);
  return digits.starts_with('-') ? "-" + sign_of(shown.code) + digits.substr(1) : sign_of(shown.code) + digits;
}

std::string readable(Usd money) {
  const Currency shown = ShownCurrency::now();
  const double size = std::abs(money / units::usd / shown.rate);
  if (size < 1e4) return in_full(money, size > 0 && size < 100 ? 2 : 0);
  return (money < Usd{} ? "-" : "") + sign_of(shown.code) + scaled(size, {{1e3, "K"}, {1e6, "M"}, {1e9, "B"}});
}

std::string joined(std::span<const std::string> words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

}  // namespace flopcast::core
