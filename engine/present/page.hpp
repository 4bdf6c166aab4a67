#pragma once
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/present/chart.hpp"
#include "models/base/finding.hpp"
#include "models/schema/value.hpp"

namespace flopcast::core {

struct Paragraph {
  std::string text;
  bool verdict = false;     // the answer, set apart
  bool names_keys = false;  // to write in a file, where the window has buttons
};

struct Figure {
  std::string label, value, note;
};
// A few key figures: tiles in a window, aligned lines in a terminal.
using Figures = std::vector<Figure>;

struct Column {
  std::string title;
  bool numeric = true;
};

// For people: the cells are already formatted.
struct Table {
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
  std::optional<std::size_t> winning_row, winning_column;

  bool wins(std::optional<std::size_t> row, std::size_t column) const {
    return (row && row == winning_row) || column == winning_column;
  }
  // The cell that names the winner starts with a star. No `row` means the header.
  std::string_view star(std::optional<std::size_t> row, std::size_t column) const {
    return (row ? row == winning_row && column == 0 : column == winning_column) ? "★ " : "";
  }
};

// Text output leaves charts out, so no figure may stand only in a chart.
using Block = std::variant<Paragraph, Figures, Table, Chart, Findings>;

struct Page {
  std::string title;
  std::vector<Block> blocks;
};

// What a command prints, in every format.
struct Answer {
  std::string title;
  std::vector<Page> pages;       // text, HTML and the window
  Value data = Value::object();  // JSON
  std::string rows_key;  // the list in `data` that CSV writes, a row an item; empty for key,value lines of all of it
  bool workable = true;  // false gives exit status 3
};

}  // namespace flopcast::core
