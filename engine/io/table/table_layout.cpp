#include "engine/io/table/table_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/io/table/table_heading.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t sample_bytes = std::size_t{1} << 18, most_table_columns = 4096, most_delimiters = 12;
constexpr int rows_searched = 100;

std::vector<TableColumn> keyed(std::vector<TableColumn> columns) {
  for (TableColumn& column : columns) {
    for (std::string& name : column.names) name = heading_key(name);
  }
  return columns;
}

// The columns' names are keys already.
std::vector<std::size_t> positions_in(const std::vector<std::string>& headings,
                                      const std::vector<TableColumn>& columns) {
  std::vector<std::string> keys;  // whole headings, which match first, then each without its note
  keys.reserve(2 * headings.size());
  for (const std::string& heading : headings) keys.push_back(heading_key(clipped(heading)));
  for (const std::string& heading : headings) keys.push_back(heading_key(clipped(without_note(heading))));
  std::vector<std::size_t> positions(columns.size(), absent_column);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (const std::string& name : columns[i].names) {
      const auto found = std::ranges::find(keys, name);
      if (found == keys.end() || found->empty()) continue;
      positions[i] = (found - keys.begin()) % headings.size();
      break;
    }
  }
  return positions;
}

std::size_t columns_found(const TableLayout& layout) {
  return layout.positions.size() - std::ranges::count(layout.positions, absent_column);
}

// Any required column outweighs all the others.
std::size_t merit(const TableLayout& layout, const std::vector<TableColumn>& columns) {
  std::size_t sum = 0;
  for (std::size_t i = 0; i < layout.positions.size(); ++i) {
    if (layout.positions[i] != absent_column) sum += columns[i].required ? columns.size() : 1;
  }
  return sum;
}

std::string sample_of(const TableSource& source) {
  if (source.text) return source.text->substr(0, sample_bytes);
  std::string text;
  TextStream(source.path, most_table_bytes).append_to(text);
  return text;
}

// Columns as a rule of dashes marks them; none if the line is anything else.
std::vector<std::size_t> ruled_columns(std::string_view line) {
  std::vector<std::size_t> starts;
  if (line.find_first_not_of("- ") != line.npos) return starts;
  for (std::size_t at = line.find('-'); at != line.npos; at = line.find('-', line.find(' ', at))) starts.push_back(at);
  return starts;
}

// A run of marks, such as |#, that the line repeats and that is its only punctuation between words.
std::string_view long_delimiter(std::string_view line) {
  constexpr std::string_view marks = "|#;,:~^!@$%&*=\t";
  const std::size_t first = line.find_first_of(marks, 1);
  if (first == line.npos) return {};
  const std::string_view run = line.substr(first, line.find_first_not_of(marks, first) - first);
  return run.size() <= 8 && line.find(run, first + run.size()) != line.npos ? run : std::string_view();
}

// In the order of preference: longer delimiters first, since their first character alone would also seem to work.
std::vector<Dialect> likely_dialects(std::string_view sample) {
  std::vector<std::string> delimiters = {",", ";", "\t", "|"};
  std::vector<Dialect> dialects;
  std::vector<std::string_view> lines = split(sample, '\n');
  lines.resize(std::min<std::size_t>(lines.size(), rows_searched));
  for (const std::string_view line : lines) {
    if (auto starts = ruled_columns(line); starts.size() > 1 && dialects.empty()) dialects.push_back({" ", starts});
    const std::string run(long_delimiter(line));
    if (!run.empty() && delimiters.size() < most_delimiters && std::ranges::count(delimiters, run) == 0) {
      delimiters.insert(run.size() > 1 ? delimiters.begin() : delimiters.end(), run);
    }
  }
  for (const std::string& delimiter : delimiters) dialects.push_back({delimiter});
  dialects.push_back({" "});
  return dialects;
}

class Search {
 public:
  Search(const TableSource& source, const std::vector<TableColumn>& columns, const TableOptions& options)
      : sample_{source.path, std::make_shared<const std::string>(sample_of(source))},
        columns_(columns),
        keys_(keyed(columns)),
        options_(options) {
    for (const Dialect& dialect : likely_dialects(*sample_.text)) try_dialect(dialect);
  }

  TableLayout result() const {
    // One word of a row of data may happen to be a column's name.
    const bool headless = rows_that_fit_ > 0 && columns_found(headed_) < 2;
    TableLayout layout =
        headless ? TableLayout{fitting_, 0, options_.headings, positions_in(options_.headings, keys_)} : headed_;
    check(layout);
    if (layout.dialect.delimiter.find('|') != std::string::npos) {
      layout.dialect.join_to_width = layout.headings.size();
      layout.free_text = positions_in(layout.headings, keyed({{options_.free_text}}))[0];
    }
    return layout;
  }

 private:
  void try_dialect(const Dialect& dialect) {
    TableRows rows(sample_, dialect);
    int fitting = 0;
    for (int seen = 0; seen < rows_searched && rows.next();) {
      const std::vector<std::string_view>& cells = rows.cells();
      if (is_empty_row(cells) || (!options_.comment.empty() && cells[0].starts_with(options_.comment))) continue;
      ++seen;
      if (cells.size() > most_table_columns) continue;
      const std::size_t width = options_.headings.size();
      fitting += width > 0 && (cells.size() == width || (cells.size() == width + 1 && cells.back().empty()));
      TableLayout layout{dialect, rows.line(), {cells.begin(), cells.end()}};
      layout.positions = positions_in(layout.headings, keys_);
      if (!is_better(layout)) continue;
      headed_ = std::move(layout);
      // A fuller header further down would hide the rows between. Left as a row, it is refused.
      if (is_complete(headed_)) break;
    }
    if (fitting > rows_that_fit_) {
      rows_that_fit_ = fitting;
      fitting_ = dialect;
    }
  }

  bool is_complete(const TableLayout& layout) const {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].required && layout.positions[i] == absent_column) return false;
    }
    return columns_found(layout) >= 3;
  }

  bool is_better(const TableLayout& layout) const {
    const std::size_t own = merit(layout, columns_), best = merit(headed_, columns_);
    // Words split at spaces match by chance, and must not hide a real header that lacks a column.
    const bool spaced = layout.dialect.delimiter == " " && layout.dialect.starts.empty();
    if (spaced && headed_.headings.size() > 1 && headed_.header_line == layout.header_line) return false;
    return own > best || (best == 0 && headed_.headings.size() < 2 && layout.headings.size() > headed_.headings.size());
  }

  void check(const TableLayout& layout) const {
    const Origin origin{file_origin(sample_.path).file, layout.header_line};
    if (layout.headings.empty()) throw InputError("", "the file has no table. Give a header and rows.", origin);
    std::vector<Problem> problems;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::vector<std::string>& names = columns_[i].names;
      if (layout.positions[i] != absent_column) {
        const std::string key = heading_key(layout.headings[layout.positions[i]]);
        if (columns_[i].may_repeat || std::ranges::count(layout.headings, key, heading_key) < 2) continue;
        problems.push_back(
            {origin, layout.headings[layout.positions[i]], "two columns have this heading. Rename one."});
      } else if (columns_[i].required) {
        problems.push_back({origin, columns_[i].called.empty() ? names[0] : columns_[i].called,
                            fmt::format("this column is missing; the header has {}. Name a column one of: {}.",
                                        clipped(joined(layout.headings), 200), joined(names))});
      }
    }
    if (!problems.empty()) throw InputError(problems);
  }

  TableSource sample_;
  const std::vector<TableColumn>& columns_;
  std::vector<TableColumn> keys_;
  const TableOptions& options_;
  TableLayout headed_;
  Dialect fitting_;
  int rows_that_fit_ = 0;
};

}  // namespace

bool is_empty_row(const std::vector<std::string_view>& cells) {
  return std::ranges::all_of(cells,
                             [](std::string_view cell) { return cell.find_first_not_of("-=:+_ ") == cell.npos; });
}

TableLayout find_layout(const TableSource& source, const std::vector<TableColumn>& columns,
                        const TableOptions& options) {
  return Search(source, columns, options).result();
}

}  // namespace flopcast::core
