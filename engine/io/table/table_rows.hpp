#pragma once
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/io/files/text_file.hpp"

namespace flopcast::core {

inline constexpr std::size_t most_table_bytes = std::size_t{32} << 30, most_row_bytes = std::size_t{1} << 20;

struct TableSource {
  std::string path;
  std::shared_ptr<const std::string> text;  // decoded; if it is given, `path` only names it
};

// Finding a table's format, and settling an ambiguous cell, take a second look. So a pipe is read into memory.
TableSource rereadable(TableSource source);

struct Dialect {
  std::string delimiter = ",";      // a space stands for any run of spaces and tabs
  std::vector<std::size_t> starts;  // instead, for fixed widths: the character at which each column begins
  // For sacct, which quotes nothing: a line with fewer cells than this goes on in the next one.
  std::size_t join_to_width = 0;
};

// Cuts a table into rows and cells, holding only a piece of the file at a time.
class TableRows {
 public:
  TableRows(const TableSource& source, Dialect dialect);

  // Throws InputError for a row beyond the limit.
  bool next();
  // Trimmed and unquoted.
  const std::vector<std::string_view>& cells() const { return cells_; }
  // Makes one cell of `count` more after it, for text that holds the delimiter.
  void merge_cells(std::size_t first, std::size_t count);
  int line() const { return line_; }
  Origin place_of(std::size_t cell) const;  // without the file
  // The row has an opening quote with no closing one, which was then taken as text.
  bool stray_quote() const { return stray_quote_; }

 private:
  void refill();
  std::size_t split_row(std::size_t join_to_width);
  std::size_t split_fixed();
  std::size_t skip_blanks(std::size_t at) const;
  std::size_t cell_end(std::size_t at) const;
  std::size_t closing_quote(std::size_t open) const;
  bool ends_cell(std::size_t at) const;
  void unescape_quotes();

  TableSource source_;
  Dialect dialect_;
  std::optional<TextStream> stream_;
  std::size_t text_taken_ = 0;
  bool ended_ = false, stray_quote_ = false;
  std::array<bool, 256> may_end_cell_{};
  std::string buffer_;
  std::size_t begin_ = 0, end_ = 0;  // of the row in the buffer
  int line_ = 0, next_line_ = 1, inner_newlines_ = 0;
  std::vector<std::string_view> cells_;
  std::vector<std::size_t> escaped_;
};

}  // namespace flopcast::core
