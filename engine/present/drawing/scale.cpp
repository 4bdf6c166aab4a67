#include "engine/present/drawing/scale.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <string_view>

#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

// The unit that all of an axis's ticks are written in.
struct TickUnit {
  double size = 1;
  std::string_view suffix;
};

TickUnit largest_unit(double magnitude, std::initializer_list<TickUnit> ascending) {
  TickUnit chosen = *ascending.begin();
  for (const TickUnit& unit : ascending) {
    if (magnitude >= 2 * unit.size) chosen = unit;
  }
  return chosen;
}

TickUnit tick_unit(double magnitude, NumberStyle style) {
  switch (style) {
    case NumberStyle::share:
      return {0.01, "%"};
    case NumberStyle::usd:
      return largest_unit(magnitude, {{1, ""}, {1e3, "K"}, {1e6, "M"}, {1e9, "B"}});
    case NumberStyle::seconds:
      return largest_unit(magnitude,
                          {{1e-6, " us"}, {1e-3, " ms"}, {1, " s"}, {60, " min"}, {3600, " h"}, {86400, " days"}});
    case NumberStyle::days:
      return {1, " days"};
    case NumberStyle::bytes:
      return largest_unit(magnitude,
                          {{1, " B"}, {0x1p10, " KiB"}, {0x1p20, " MiB"}, {0x1p30, " GiB"}, {0x1p40, " TiB"}});
    case NumberStyle::gb_s:
      return largest_unit(magnitude, {{1, " GB/s"}, {1e3, " TB/s"}});
    case NumberStyle::kilowatts:
      return largest_unit(magnitude, {{1, " kW"}, {1e3, " MW"}, {1e6, " GW"}});
    case NumberStyle::plain:
      break;
  }
  return largest_unit(magnitude, {{1, ""}, {1e6, "M"}, {1e9, "B"}, {1e12, "T"}});
}

TickUnit tick_unit(AxisRange range, NumberStyle style) {
  return tick_unit(std::max(std::abs(range.low), std::abs(range.high)), style);
}

// 1, 2 or 5 times a power of ten, in the ticks' unit.
double round_step(AxisRange range, TickUnit unit, int most_ticks) {
  const double least = (range.high - range.low) / unit.size / std::max(most_ticks, 2);
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * power >= least * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

std::vector<AxisTick> linear_ticks(AxisRange range, NumberStyle style, int most_ticks) {
  const TickUnit unit = tick_unit(range, style);
  const double step = round_step(range, unit, most_ticks);
  const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step) + 1e-9)));
  const double first = std::ceil(range.low / unit.size / step - 1e-9);
  std::vector<AxisTick> ticks;
  for (int i = 0; i <= std::max(most_ticks, 2) && first + i <= range.high / unit.size / step + 1e-9; ++i) {
    const double number = (first + i) * step;
    std::string label =
        number == 0 && style != NumberStyle::share ? "0" : with_commas(std::abs(number), decimals).append(unit.suffix);
    if (label == "1 days") label.pop_back();
    if (style == NumberStyle::usd) label.insert(0, sign_of(ShownCurrency::now().code));
    ticks.push_back({number * unit.size, number < 0 ? "-" + label : label});
  }
  return ticks;
}

// Sizes and GPU counts double; everything else goes by decades, with 2 and 5 where there is room.
std::vector<AxisTick> logarithmic_ticks(AxisRange range, NumberStyle style, int most_ticks) {
  const bool doubles =
      style == NumberStyle::bytes || (style == NumberStyle::plain && range.low >= 1 && range.high <= 0x1p20);
  const double base = doubles ? 2 : 10;
  const auto first = static_cast<int>(std::floor(std::log2(range.low) / std::log2(base)));
  const auto last = static_cast<int>(std::ceil(std::log2(range.high) / std::log2(base)));
  const int stride = 1 + (last - first - 1) / std::max(most_ticks, 2);
  const bool subdivided = !doubles && 3 * (last - first) <= most_ticks;
  std::vector<AxisTick> ticks;
  for (int exponent = first; exponent <= last; ++exponent) {
    for (const double factor : {1.0, 2.0, 5.0}) {
      const double value = factor * std::pow(base, exponent);
      const bool inside = value >= range.low * (1 - 1e-9) && value <= range.high * (1 + 1e-9);
      if (inside && exponent % stride == 0 && (factor == 1 || subdivided)) {
        ticks.push_back({value, styled(value, style)});
      }
    }
  }
  return ticks.size() < 2 ? linear_ticks(range, style, most_ticks / 2) : ticks;
}

// The least interval around the values that an axis can show.
class Extent {
 public:
  explicit Extent(bool logarithmic) : axis_{.logarithmic = logarithmic} {}

  void add(double value) {
    if (axis_.shows(value)) seen_ = {std::min(seen_.low, value), std::max(seen_.high, value)};
  }

  // Never empty, and wider by `margin` of itself at each end, short of crossing zero.
  AxisRange interval(double margin) const {
    if (seen_.low > seen_.high) return axis_.logarithmic ? AxisRange{1, 10} : AxisRange{0, 1};
    const bool flat = seen_.high - seen_.low <= 1e-9 * std::abs(seen_.high);
    if (axis_.logarithmic) {
      const double factor = flat ? 2 : std::pow(seen_.high / seen_.low, margin);
      return {seen_.low / factor, seen_.high * factor};
    }
    if (flat && seen_.high == 0) return {0, 1};
    const double pad = flat ? std::abs(seen_.high) / 2 : (seen_.high - seen_.low) * margin;
    return {seen_.low >= 0 ? std::max(0.0, seen_.low - pad) : seen_.low - pad, seen_.high + pad};
  }

 private:
  AxisScale axis_;
  AxisRange seen_{std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest()};
};

Extent extent_of(const Chart& chart, double Point::* coordinate, bool logarithmic) {
  Extent extent(logarithmic);
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) extent.add(point.*coordinate);
  }
  for (const Point& mark : chart.marks) extent.add(mark.*coordinate);
  return extent;
}

void add_stacks(const Chart& chart, Extent& extent) {
  std::vector<AxisRange> stacks(chart.series.empty() ? 0 : chart.series.front().points.size(), {0, 0});
  for (const Series& series : chart.series) {
    for (std::size_t i = 0; i < std::min(stacks.size(), series.points.size()); ++i) {
      const double value = series.points[i].y;
      if (std::isfinite(value)) extent.add((value < 0 ? stacks[i].low : stacks[i].high) += value);
    }
  }
}

void add_ranges(const Chart& chart, Extent& extent) {
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) {
      extent.add(point.low);
      extent.add(point.high);
    }
  }
}

constexpr double scatter_margin = 0.06;

}  // namespace

std::string styled(double value, NumberStyle style) {
  switch (style) {
    case NumberStyle::share:
      return percent(value);
    case NumberStyle::usd:
      return readable(value * units::usd);
    case NumberStyle::seconds:
      return readable(value * units::second);
    case NumberStyle::days:
      return rounded(value) + " days";
    case NumberStyle::bytes:
      return readable(value * units::byte);
    case NumberStyle::gb_s:
      return readable(value * units::gb_s);
    case NumberStyle::kilowatts:
      return readable(value * units::kilowatt);
    case NumberStyle::plain:
      break;
  }
  if (std::abs(value) >= 2e6) return abbreviated(value);
  return value == std::floor(value) ? with_commas(value) : rounded(value);
}

bool AxisScale::shows(double value) const { return std::isfinite(value) && (!logarithmic || value > 0); }

double AxisScale::share(double value) const {
  if (logarithmic) return std::log(value / range.low) / std::log(range.high / range.low);
  return (value - range.low) / (range.high - range.low);
}

AxisScale scale_over(AxisRange range, const ChartAxis& axis, int most_ticks) {
  const auto ticks = axis.logarithmic ? logarithmic_ticks : linear_ticks;
  // Ticks fall on round amounts of the currency that is shown.
  const double rate = axis.style == NumberStyle::usd ? axis.currency.rate : 1;
  const ShownCurrency shown({axis.currency.code});
  AxisScale scale{range, axis.logarithmic, ticks({range.low / rate, range.high / rate}, axis.style, most_ticks)};
  for (AxisTick& tick : scale.ticks) tick.value *= rate;
  return scale;
}

AxisScale x_scale(const Chart& chart, int most_ticks) {
  Extent extent = extent_of(chart, &Point::x, chart.x.logarithmic);
  for (const Span& span : chart.spans) {
    extent.add(span.start);
    extent.add(span.end);
  }
  return scale_over(extent.interval(chart.kind == ChartKind::scatter ? scatter_margin : 0), chart.x, most_ticks);
}

AxisScale y_scale(const Chart& chart, int most_ticks) {
  const bool scatter = chart.kind == ChartKind::scatter || chart.kind == ChartKind::ranges;
  ChartAxis axis = chart.y;
  axis.logarithmic = axis.logarithmic && (scatter || chart.kind == ChartKind::line);
  Extent extent = extent_of(chart, &Point::y, axis.logarithmic);
  if (!scatter) extent.add(0);
  for (const Limit& limit : chart.limits) extent.add(limit.y);
  if (chart.kind == ChartKind::ranges) add_ranges(chart, extent);
  if (chart.kind == ChartKind::stacked_bars || chart.kind == ChartKind::horizontal_bars ||
      chart.kind == ChartKind::stacked_steps)
    add_stacks(chart, extent);
  return scale_over(extent.interval(scatter ? scatter_margin : 0.04), axis, most_ticks);
}

}  // namespace flopcast::core
