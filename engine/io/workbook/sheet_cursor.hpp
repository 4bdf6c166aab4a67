#pragma once
#include <fmt/core.h>

#include <functional>
#include <span>

#include "engine/io/workbook/model_sheets.hpp"

namespace flopcast::core {

struct LabelledLine {
  LineId line;
  const char* label;
};

// A sheet written from the top down.
class Cursor {
 public:
  Cursor(ModelSheets& sheets, Tab tab, int first_row)
      : row(first_row), sheet(sheets.sheet(tab)), layout_(sheets.layout()), tab_(tab) {}

  CellRange range(int top, int column, int rows, int columns) const {
    return {layout_.sheet_name(tab_), top, column, rows, columns};
  }

  void options_header(const char* title, std::span<const Sourcing> options) {
    std::vector<std::string> titles = {title};
    for (const Sourcing sourcing : options) titles.emplace_back(title_of(sourcing));
    sheet.header(row++, titles);
  }

  // A cell stays blank where its option has no such line.
  void options_row(std::string_view label, std::span<const Sourcing> options,
                   const std::function<std::optional<LineId>(Sourcing)>& line_of, Look look = Look::plain) {
    sheet.put(row, 0, label, {look});
    int column = 1;
    for (const Sourcing sourcing : options) {
      if (const std::optional<LineId> line = line_of(sourcing)) show(sheet, row, column, layout_, *line, look);
      ++column;
    }
    ++row;
  }

  void ranked_row() {
    sheet.put(row, 0, "Ranked for the verdict");
    int column = 1;
    for (const Sourcing sourcing : all_sourcings) {
      if (const std::optional<LineId> competes = layout_.model().inputs.renting.competes(sourcing)) {
        sheet.formula(row, column++, fmt::format(R"(IF({},"yes","no"))", layout_.reference(*competes)),
                      layout_.book().value(*competes) != 0 ? "yes" : "no", {Look::plain, "General"});
      } else {
        sheet.put(row, column++, "yes", {Look::plain, "General"});
      }
    }
    ++row;
  }

  void figures(std::initializer_list<LabelledLine> results) {
    for (const LabelledLine& result : results) {
      sheet.put(row, 0, result.label);
      show(sheet, row++, 1, layout_, result.line);
    }
  }

  // A figure that no formula can give.
  void until_stale(const std::string& label, double value, Measure measure) {
    sheet.put(row, 0, label);
    as_written(1, value, measure);
    ++row;
  }

  void as_written(int column, double value, Measure measure) {
    const double shown = measure == Measure::usd ? value / layout_.currency().rate : value;
    sheet.formula(row, column, fmt::format(R"(IF({}=0,{:.15G},"stale"))", layout_.cell_name("inputs_changed"), shown),
                  shown, {Look::fixed, layout_.reported_format(measure)});
    sheet.mark_in_red(row, column, "stale");
  }

  int row;
  Sheet& sheet;

 private:
  const ModelLayout& layout_;
  Tab tab_;
};

}  // namespace flopcast::core
