#include "engine/io/writers/html.hpp"

#include <fmt/core.h>

#include "engine/io/writers/svg.hpp"
#include "engine/present/drawing/chart_drawing.hpp"
#include "engine/present/report/assumptions_page.hpp"
#include "models/base/version.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

constexpr double full_width = 1000, half_width = 484;

constexpr std::string_view style = R"css(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 1000px; margin: 40px auto;
       padding: 0 20px; overflow-wrap: break-word; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
h1 { font-size: 28px; line-height: 1.2; margin: 0 0 8px; }
h2 { font-size: 20px; margin: 40px 0 16px; padding-bottom: 6px; border-bottom: 2px solid #dfe3e9; break-after: avoid; }
h3 { font-size: 15px; margin: 0 0 8px; break-after: avoid; }
p { margin: 0; }
nav a { color: #0072b2; margin-right: 16px; text-decoration: none; display: inline-block; }
footer, small, dt { color: #5b6675; font-size: 13px; }
footer { margin-top: 40px; }
.blocks { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 24px 32px; }
.blocks > * { overflow-x: auto; }
.full { grid-column: 1 / -1; }
.verdict { font-size: 17px; background: #eaf4fa; border-left: 4px solid #0072b2; padding: 12px 16px; }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px; margin: 0; }
dl div { border: 1px solid #dfe3e9; border-radius: 6px; padding: 10px 12px; }
dd { margin: 0; }
small { display: block; line-height: 1.3; }
dd b { display: block; font-size: 19px; }
table { border-collapse: collapse; width: 100%; font-size: 13px; }
th, td { text-align: left; vertical-align: top; padding: 4px 8px; border-bottom: 1px solid #eceff3; }
th { color: #5b6675; border-bottom-color: #b9c1cc; vertical-align: bottom; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.winner { background: #d6efe9; font-weight: 600; }
svg { display: block; width: 100%; height: auto; }
figure { margin: 0; }
ul { list-style: none; margin: 0; padding: 0; }
li { border-left: 4px solid #8c939d; padding: 2px 12px; margin-bottom: 8px; white-space: pre-line; }
li b { text-transform: capitalize; }
li.warning { border-color: #e69f00; }
li.error { border-color: #d55e00; background: #fdf0e7; }
section:last-of-type { break-before: page; }
section:last-of-type .full:last-child td:last-child { width: 40%; }
figure, dl, tr, li { break-inside: avoid; }
@media screen and (max-width: 760px) { .blocks > * { grid-column: 1 / -1; } }
@media print { body { margin: 0; padding: 0; zoom: 0.72; } nav { display: none; } .blocks > * { overflow: visible; } }
)css";

std::string heading(const std::string& title) {
  return title.empty() ? "" : "<h3>" + markup_escaped(title) + "</h3>\n";
}

struct BlockWriter {
  double width;

  std::string operator()(const Paragraph& paragraph) const {
    return fmt::format("<p{}>{}</p>", paragraph.verdict ? R"( class="verdict")" : "", markup_escaped(paragraph.text));
  }

  std::string operator()(const Figures& figures) const {
    std::string html = "<dl>\n";
    for (const Figure& figure : figures) {
      html += fmt::format("<div><dt>{}</dt><dd><b>{}</b><small>{}</small></dd></div>\n", markup_escaped(figure.label),
                          markup_escaped(figure.value), markup_escaped(figure.note));
    }
    return html + "</dl>";
  }

  std::string operator()(const Table& table) const {
    const auto cell = [&table](std::optional<std::size_t> row, std::size_t column, const std::string& text) {
      const bool numeric = column < table.columns.size() && table.columns[column].numeric;
      std::string classes = numeric ? "number" : "";
      if (table.wins(row, column)) classes += numeric ? " winner" : "winner";
      return fmt::format("<{0}{1}>{2}{3}</{0}>", row ? "td" : "th",
                         classes.empty() ? "" : fmt::format(R"( class="{}")", classes), table.star(row, column),
                         markup_escaped(text));
    };
    std::string html = heading(table.title) + "<table>\n<thead><tr>";
    for (std::size_t i = 0; i < table.columns.size(); ++i) html += cell({}, i, table.columns[i].title);
    html += "</tr></thead>\n";
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      html += "<tr>";
      for (std::size_t i = 0; i < table.rows[row].size(); ++i) html += cell(row, i, table.rows[row][i]);
      html += "</tr>\n";
    }
    return html + "</table>";
  }

  std::string operator()(const Chart& chart) const {
    return "<figure>" + heading(chart.title) + svg_text(chart, width, natural_height(chart)) + "</figure>";
  }

  std::string operator()(const Findings& findings) const {
    std::string html = "<ul>\n";
    for (const Finding& finding : findings) {
      html += fmt::format("<li class=\"{0}\"><b>{0}.</b> {1}</li>\n", name_of(finding.severity),
                          markup_escaped(finding.message));
    }
    return html + "</ul>";
  }
};

std::string section(const Page& page, std::size_t number) {
  std::string html = fmt::format("<section id=\"page-{}\">\n<h2>{}</h2>\n<div class=\"blocks\">\n", number,
                                 markup_escaped(page.title));
  const std::vector<bool> full = full_widths(page);
  for (std::size_t i = 0; i < page.blocks.size(); ++i) {
    html += fmt::format("<div{}>{}</div>\n", full[i] ? R"( class="full")" : "",
                        std::visit(BlockWriter{full[i] ? full_width : half_width}, page.blocks[i]));
  }
  return html + "</div>\n</section>\n";
}

}  // namespace

std::string html_report(const Answer& answer, const Resolved& resolved) {
  std::vector<Page> pages = answer.pages;
  pages.push_back(assumptions_page(resolved));
  std::string links, sections;
  for (std::size_t i = 0; i < pages.size(); ++i) {
    links += fmt::format("<a href=\"#page-{}\">{}</a>", i + 1, markup_escaped(pages[i].title));
    sections += section(pages[i], i + 1);
  }
  return fmt::format(R"html(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
<nav>{2}</nav>
{3}<footer>Simulated by Flopcast {4}, with the catalog of {5}.</footer>
</body>
</html>
)html",
                     markup_escaped(answer.title), style, links, sections, program_version(),
                     markup_escaped(resolved.library->catalog.version()));
}

}  // namespace flopcast::core
