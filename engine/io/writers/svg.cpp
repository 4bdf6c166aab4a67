#include "engine/io/writers/svg.hpp"

#include <fmt/core.h>

#include "engine/present/drawing/chart_drawing.hpp"

namespace flopcast::core {
namespace {

std::string element(std::string_view name, const std::string& attributes, const std::string& tip) {
  if (tip.empty()) return fmt::format("<{} {}/>\n", name, attributes);
  return fmt::format("<{0} {1}><title>{2}</title></{0}>\n", name, attributes, markup_escaped(tip));
}

std::string element(const Box& box) {
  return element("rect",
                 fmt::format(R"(x="{:.1f}" y="{:.1f}" width="{:.2f}" height="{:.2f}" fill="#{:06x}")", box.area.left,
                             box.area.top, box.area.width(), box.area.height(), box.color),
                 box.tip);
}

std::string element(const Stroke& stroke) {
  std::string points;
  for (const Position& spot : stroke.path) points += fmt::format("{:.1f},{:.1f} ", spot.x, spot.y);
  return element("polyline",
                 fmt::format(R"(points="{}" fill="none" stroke="#{:06x}" stroke-width="{:.1f}"{})", points,
                             stroke.color, stroke.width, stroke.dashed ? R"( stroke-dasharray="5 3")" : ""),
                 stroke.tip);
}

std::string element(const Dot& dot) {
  return element("circle",
                 fmt::format(R"(cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="#{:06x}")", dot.centre.x, dot.centre.y,
                             dot.radius, dot.color),
                 dot.tip);
}

std::string element(const Caption& caption) {
  if (caption.text.empty()) return "";
  const auto anchors = names("start", "middle", "end");
  return fmt::format(
      R"svg(<text transform="translate({:.1f} {:.1f}){}" y="4" text-anchor="{}" fill="#{:06x}"{}>{}</text>)svg"
      "\n",
      caption.at.x, caption.at.y, caption.upward ? " rotate(-90)" : "",
      anchors[static_cast<std::size_t>(caption.anchor)], caption.color,
      caption.haloed ? R"( stroke="#fff" stroke-width="3" paint-order="stroke")" : "", markup_escaped(caption.text));
}

}  // namespace

std::string markup_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      // XML has no way to write the other control characters.
      escaped += static_cast<unsigned char>(letter) < ' ' && letter != '\n' ? ' ' : letter;
    }
  }
  return escaped;
}

std::string svg_text(const Chart& chart, double width, double height) {
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0:.0f} {1:.0f}" width="{0:.0f}" height="{1:.0f}" )"
      R"(role="img" aria-label="{2}" font-family="sans-serif" font-size="{3}" stroke-linejoin="round">)"
      "\n",
      width, height, markup_escaped(chart.title), caption_size);
  for (const Primitive& shape : draw(chart, {width, height})) {
    svg += std::visit([](const auto& each) { return element(each); }, shape);
  }
  return svg + "</svg>\n";
}

}  // namespace flopcast::core
