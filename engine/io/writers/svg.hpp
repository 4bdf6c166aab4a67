#pragma once
#include <string>
#include <string_view>

#include "engine/present/chart.hpp"

namespace flopcast::core {

// Safe as text or as an attribute's value, in HTML and in XML.
std::string markup_escaped(std::string_view text);

// An <svg> element with tooltips and without the chart's title. It is also a whole SVG file.
std::string svg_text(const Chart& chart, double width, double height);

}  // namespace flopcast::core
