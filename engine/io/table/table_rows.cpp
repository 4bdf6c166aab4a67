#include "engine/io/table/table_rows.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t npos = std::string::npos, piece_bytes = std::size_t{1} << 18;
constexpr std::size_t longest_quoted_cell = std::size_t{1} << 16;

std::string_view without_padding(std::string_view cell) {
  constexpr std::string_view no_break_space = "\u00A0";
  while (!cell.empty()) {
    if (static_cast<unsigned char>(cell.front()) <= ' ') {
      cell.remove_prefix(1);
    } else if (static_cast<unsigned char>(cell.back()) <= ' ') {
      cell.remove_suffix(1);
    } else if (cell.starts_with(no_break_space)) {
      cell.remove_prefix(no_break_space.size());
    } else if (cell.ends_with(no_break_space)) {
      cell.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return cell;
}

}  // namespace

TableSource rereadable(TableSource source) {
  constexpr std::size_t most_piped_bytes = std::size_t{2} << 30;
  std::error_code unknown;
  if (!source.text && (source.path == "-" || !std::filesystem::is_regular_file(source.path, unknown))) {
    source.text = std::make_shared<const std::string>(read_text(source.path, most_piped_bytes));
  }
  return source;
}

TableRows::TableRows(const TableSource& source, Dialect dialect) : source_(source), dialect_(std::move(dialect)) {
  if (!source.text) stream_.emplace(source.path, most_table_bytes);
  may_end_cell_['\n'] = may_end_cell_[static_cast<unsigned char>(dialect_.delimiter[0])] = true;
  if (dialect_.delimiter == " ") may_end_cell_['\t'] = true;
}

// Keeps more than the longest row ahead, and a newline at the very end, so that splitting never runs out of text.
void TableRows::refill() {
  if (ended_ || buffer_.size() - end_ > most_row_bytes) return;
  buffer_.erase(0, std::exchange(end_, 0));
  if (!buffer_.empty()) buffer_.pop_back();
  while (!ended_ && buffer_.size() < 3 * most_row_bytes) {
    if (stream_) {
      ended_ = !stream_->append_to(buffer_);
    } else {
      buffer_.append(*source_.text, text_taken_, piece_bytes);
      ended_ = (text_taken_ += piece_bytes) >= source_.text->size();
    }
  }
  if (!ended_ || !buffer_.ends_with('\n')) buffer_ += '\n';
}

bool TableRows::next() {
  refill();
  if (end_ >= buffer_.size()) return false;
  begin_ = end_;
  line_ = next_line_;
  end_ = dialect_.starts.empty() ? split_row(dialect_.join_to_width) : split_fixed();
  if (inner_newlines_ > 0 && dialect_.join_to_width > 0 && cells_.size() != dialect_.join_to_width) end_ = split_row(0);
  if (end_ - begin_ >= most_row_bytes) {
    throw InputError("", "this row is over 1 MiB, which is the limit. Check that the file is a table.",
                     {file_origin(source_.path).file, line_});
  }
  next_line_ += 1 + inner_newlines_;
  unescape_quotes();
  return true;
}

std::size_t TableRows::skip_blanks(std::size_t at) const {
  while (buffer_[at] == ' ' || (buffer_[at] == '\t' && dialect_.delimiter[0] != '\t')) ++at;
  return at;
}

bool TableRows::ends_cell(std::size_t at) const {
  const std::string& delimiter = dialect_.delimiter;
  return may_end_cell_[static_cast<unsigned char>(buffer_[at])] &&
         (delimiter.size() == 1 || buffer_[at] == '\n' || buffer_.compare(at, delimiter.size(), delimiter) == 0);
}

std::size_t TableRows::cell_end(std::size_t at) const {
  for (const char* const text = buffer_.data();; ++at) {
    if (may_end_cell_[static_cast<unsigned char>(text[at])] && ends_cell(at)) return at;
  }
}

// The quote that ends the cell, or npos.
std::size_t TableRows::closing_quote(std::size_t open) const {
  const std::string_view ahead = std::string_view(buffer_).substr(0, open + longest_quoted_cell);
  std::size_t at = ahead.find('"', open + 1);
  while (at != npos && buffer_[at + 1] == '"') at = ahead.find('"', at + 2);
  return at != npos && (ends_cell(at + 1) || ends_cell(skip_blanks(at + 1))) ? at : npos;
}

// Gives where the next row begins.
std::size_t TableRows::split_row(std::size_t join_to_width) {
  constexpr int most_joined_lines = 200;
  cells_.clear();
  escaped_.clear();
  inner_newlines_ = 0;
  stray_quote_ = false;
  const std::string_view text = buffer_;
  for (std::size_t at = begin_;;) {
    at = skip_blanks(at);
    const std::size_t close = text[at] == '"' ? closing_quote(at) : npos;
    std::size_t end = cell_end(close == npos ? at : close + 1);
    if (close != npos) {
      const std::string_view inside = text.substr(at + 1, close - at - 1);
      if (inside.find('"') != npos) escaped_.push_back(cells_.size());
      inner_newlines_ += static_cast<int>(std::ranges::count(inside, '\n'));
      cells_.push_back(without_padding(inside));
    } else {
      stray_quote_ = stray_quote_ || (text[at] == '"' && text.substr(at + 1, end - at).find('"') == npos);
      while (text[end] == '\n' && !cells_.empty() && cells_.size() + 1 < join_to_width && end + 1 < text.size() &&
             inner_newlines_ < most_joined_lines) {
        ++inner_newlines_;
        end = cell_end(end + 1);
      }
      cells_.push_back(without_padding(text.substr(at, end - at)));
    }
    if (dialect_.delimiter[0] == ' ' && text[skip_blanks(end)] == '\n') end = skip_blanks(end);
    if (text[end] == '\n' || end - begin_ >= most_row_bytes) return end + 1;
    at = end + dialect_.delimiter.size();
  }
}

std::size_t TableRows::split_fixed() {
  cells_.clear();
  const std::size_t end = buffer_.find('\n', begin_);
  std::string_view rest = std::string_view(buffer_).substr(begin_, end - begin_);
  std::size_t characters = 0;
  for (std::size_t i = 1; i < dialect_.starts.size(); ++i) {
    std::size_t length = 0;
    for (; characters < dialect_.starts[i] && length < rest.size(); ++characters) {
      length += utf8_length(rest.substr(length));
    }
    cells_.push_back(without_padding(rest.substr(0, length)));
    rest.remove_prefix(length);
  }
  cells_.push_back(without_padding(rest));
  return end + 1;
}

void TableRows::unescape_quotes() {
  for (const std::size_t index : escaped_) {
    const std::string_view cell = cells_[index];
    char* const first = buffer_.data() + (cell.data() - buffer_.data());
    std::size_t kept = 0;
    for (std::size_t i = 0; i < cell.size();) {
      const char letter = cell[i];
      first[kept++] = letter;
      i += letter == '"' ? 2 : 1;
    }
    std::fill(first + kept, first + cell.size(), ' ');
    cells_[index] = {first, kept};
  }
}

void TableRows::merge_cells(std::size_t first, std::size_t count) {
  cells_[first] = {cells_[first].begin(), cells_[first + count].end()};
  const auto after = cells_.begin() + static_cast<std::ptrdiff_t>(first) + 1;
  cells_.erase(after, after + static_cast<std::ptrdiff_t>(count));
}

Origin TableRows::place_of(std::size_t cell) const {
  if (cell >= cells_.size()) return {.line = line_};
  const std::string_view before(std::string_view(buffer_).substr(begin_).begin(), cells_[cell].begin());
  return {.line = line_ + static_cast<int>(std::ranges::count(before, '\n')),
          .column = 1 + static_cast<int>(character_count(before.substr(before.rfind('\n') + 1)))};
}

}  // namespace flopcast::core
