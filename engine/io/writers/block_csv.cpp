#include "engine/io/writers/block_csv.hpp"

#include "engine/io/writers/csv_writer.hpp"
#include "engine/present/drawing/plot_frame.hpp"

namespace flopcast::core {
namespace {

std::string line(const std::vector<Value>& cells) { return csv_line(cells); }

std::string header(const ChartAxis& axis, const std::string& fallback) {
  constexpr auto units_of_styles =
      names("", " (fraction)", " (USD)", " (s)", " (days)", " (bytes)", " (GB/s)", " (kW)");
  return std::string(axis.title.empty() ? fallback : axis.title)
      .append(units_of_styles.at(static_cast<std::size_t>(axis.style)));
}

std::string spans_csv(const Chart& chart) {
  std::string csv =
      line({"Row", "Kind", "Label", header({"", chart.x.style}, "Start"), header({"", chart.x.style}, "End")});
  for (const Span& span : chart.spans) {
    csv += line({chart.categories.at(span.row), chart.series.at(span.series).name, span.label, span.start, span.end});
  }
  return csv;
}

std::string links_csv(const Chart& chart) {
  std::string csv = line({"From", "To", "Load (fraction)", "Label"});
  for (const NetworkEdge& edge : chart.edges) {
    csv += line({chart.nodes.at(edge.from).label, chart.nodes.at(edge.to).label, edge.load, edge.label});
  }
  return csv;
}

std::string ranges_csv(const Chart& chart) {
  std::string csv = line({"Category", header(chart.y, "Value"), header({"", chart.y.style}, "p10"),
                          header({"", chart.y.style}, "p90"), "Label"});
  for (std::size_t i = 0; i < chart.categories.size(); ++i) {
    const Point& point = chart.series.at(0).points.at(i);
    csv += line({chart.categories[i], point.y, point.low, point.high, point.label});
  }
  return csv;
}

}  // namespace

std::string table_csv(const Table& table) {
  std::string csv = line(Value::list_of(table.columns, [](const Column& column) { return column.title; }).items());
  for (const auto& row : table.rows) csv += line({row.begin(), row.end()});
  return csv;
}

std::string chart_csv(const Chart& chart) {
  if (chart.kind == ChartKind::timeline || chart.kind == ChartKind::racks) return spans_csv(chart);
  if (chart.kind == ChartKind::network || chart.kind == ChartKind::ports) return links_csv(chart);
  if (chart.kind == ChartKind::ranges) return ranges_csv(chart);
  const bool by_category = has_rows(chart) || has_columns(chart);
  std::string csv =
      line({"Series", header(chart.x, by_category ? "Category" : "x"), header(chart.y, "Value"), "Label"});
  for (const Series& series : chart.series) {
    for (std::size_t i = 0; i < series.points.size(); ++i) {
      const Point& point = series.points[i];
      csv += line({series.name, by_category ? Value(chart.categories.at(i)) : Value(point.x), point.y, point.label});
    }
  }
  return csv;
}

}  // namespace flopcast::core
