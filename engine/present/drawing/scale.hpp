#pragma once
#include <string>
#include <vector>

#include "engine/present/chart.hpp"

namespace flopcast::core {

// A value with its unit, for a tooltip: $12.4M, 1 GiB, 41.2%.
std::string styled(double value, NumberStyle style);

struct AxisRange {
  double low = 0, high = 1;
};

struct AxisTick {
  double value = 0;
  std::string label;
};

// An axis made to fit its data.
struct AxisScale {
  AxisRange range;
  bool logarithmic = false;
  std::vector<AxisTick> ticks;

  // False for what the axis cannot show, such as zero on a logarithmic one.
  bool shows(double value) const;
  // From 0 at the low end to 1 at the high end.
  double share(double value) const;
};

// Round ticks inside `range`, at most about `most_ticks` of them.
AxisScale scale_over(AxisRange range, const ChartAxis& axis, int most_ticks);
// For lines, scatters and timelines.
AxisScale x_scale(const Chart& chart, int most_ticks);
// For every kind with values. Bars start at zero, and are never logarithmic.
AxisScale y_scale(const Chart& chart, int most_ticks);

}  // namespace flopcast::core
