#include "engine/io/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <utility>

#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t most_problems = 25, rows_of_evidence = 10'000, most_piped_bytes = std::size_t{2} << 30;

// Settling an ambiguous cell takes a second look at the file, which a pipe does not allow.
TableSource rereadable(TableSource source) {
  std::error_code unknown;
  if (!source.text && (source.path == "-" || !std::filesystem::is_regular_file(source.path, unknown))) {
    source.text = std::make_shared<const std::string>(read_text(source.path, most_piped_bytes));
  }
  return source;
}

std::string_view cell_at(const std::vector<std::string_view>& cells, std::size_t position) {
  return position < cells.size() ? cells[position] : std::string_view();
}

bool is_blank(std::string_view cell) {
  constexpr std::string_view words = " n/a #n/a na nan nat null none unknown \\n – — ";
  if (cell.empty() || cell == "-" || cell == "--") return true;
  return !is_digit(cell[0]) && cell.size() < 8 && words.find(" " + folded(cell) + " ") != words.npos;
}

std::string or_set(const std::string& key, std::string_view words) {
  return key.empty() ? "." : fmt::format(", or set {} to {}.", key, words);
}

// The last word, as in "runtime (h)" or duration_hours.
std::optional<Seconds> unit_in_heading(std::string_view heading) {
  const auto last = std::ranges::find_if(heading.rbegin(), heading.rend(), is_letter);
  const auto first = std::find_if_not(last, heading.rend(), is_letter);
  return time_unit(std::string_view(first.base(), last.base()));
}

}  // namespace

TableReader::TableReader(TableSource source, const std::vector<TableColumn>& columns, TableOptions options)
    : source_(rereadable(std::move(source))),
      options_(std::move(options)),
      layout_(find_layout(source_, columns, options_)),
      rows_(source_, layout_.dialect),
      file_(file_origin(source_.path).file),
      habits_(columns.size()) {
  if (options_.date_order != DateOrder::automatic) date_order_ = options_.date_order;
}

bool TableReader::is_data(TableRows& rows) const {
  const std::vector<std::string_view>& cells = rows.cells();
  const std::size_t width = layout_.headings.size();
  if (rows.line() <= layout_.header_line || is_empty_row(cells) || std::ranges::equal(cells, layout_.headings))
    return false;
  if (!options_.comment.empty() && cells[0].starts_with(options_.comment)) return false;
  if (cells[0].starts_with('#') && (cells.size() == 1 || cells[0].starts_with("# "))) return false;
  if (cells.size() > width && layout_.free_text != absent_column) {
    // sacct --parsable ends each row with the delimiter, which a header would have shown.
    const bool closed = layout_.header_line == 0 && cells.back().empty();
    rows.merge_cells(layout_.free_text, cells.size() - width - (closed ? 1 : 0));
  }
  return true;
}

bool TableReader::has_surplus_cells() const {
  for (std::size_t i = layout_.headings.size(); i < cells().size(); ++i) {
    if (!cells()[i].empty()) return true;
  }
  return false;
}

bool TableReader::next() {
  while (problems_.size() < most_problems && rows_.next()) {
    if (!is_data(rows_)) continue;
    row_refused_ = false;
    if (rows_.stray_quote() && layout_.dialect.join_to_width == 0) {
      refuse_row("a quote opens a cell and never closes it. Close it, and double any quote inside.");
    } else if (has_surplus_cells()) {
      refuse_row(fmt::format("this row has {} cells, and the header {}. Put a cell that holds \"{}\" in double quotes.",
                             cells().size(), layout_.headings.size(), layout_.dialect.delimiter));
    } else {
      return true;
    }
  }
  if (!problems_.empty()) throw InputError(problems_);
  return false;
}

std::string_view TableReader::text(int column) const { return cell_at(cells(), layout_.positions[column]); }

bool TableReader::blank(int column) const { return is_blank(text(column)); }

Origin TableReader::origin(int column) const {
  Origin place = rows_.place_of(layout_.positions[column]);
  place.file = file_;
  return place;
}

Origin TableReader::row_origin() const { return {file_, rows_.line()}; }

void TableReader::refuse(int column, std::string_view why) {
  row_refused_ = true;
  problems_.push_back(
      {origin(column), has(column) ? heading(column) : "", fmt::format("\"{}\" {}", clipped(text(column)), why)});
}

void TableReader::refuse_row(std::string message) {
  row_refused_ = true;
  problems_.push_back({row_origin(), "", std::move(message)});
}

// Shows `visit` each row's cells, from the first, until it returns false.
template <class Visit>
void TableReader::scan(std::size_t most_rows, Visit visit) const {
  TableRows rows(source_, layout_.dialect);
  for (; most_rows > 0 && rows.next(); --most_rows) {
    if (is_data(rows) && !visit(rows.cells())) return;
  }
}

// The column's own cells decide, and failing those the other columns'.
DecimalMark TableReader::decimal_mark(int column) {
  if (options_.decimal_mark != DecimalMark::automatic) return options_.decimal_mark;
  std::optional<DecimalMark>& known = habits_[column].decimal_mark;
  if (known) return *known;
  const auto proof = [](std::string_view cell) { return cell_number(cell).value_or(CellNumber{}).proves(); };
  DecimalMark own = DecimalMark::automatic, others = own;
  scan(rows_of_evidence, [&](const std::vector<std::string_view>& row) {
    own = proof(cell_at(row, layout_.positions[column]));
    for (const std::size_t position : layout_.positions) {
      if (others == DecimalMark::automatic) others = proof(cell_at(row, position));
    }
    return own == DecimalMark::automatic;
  });
  return known.emplace(own == DecimalMark::automatic ? others : own);
}

std::optional<double> TableReader::settled(int column, const CellNumber& number, bool whole) {
  if (foreign_currency_.empty() && number.currency != "$") foreign_currency_ = number.currency;
  if (!number.ambiguous()) return number.with_point ? number.with_point : number.with_comma;
  const DecimalMark mark = decimal_mark(column);
  if (mark != DecimalMark::automatic) return mark == DecimalMark::point ? number.with_point : number.with_comma;
  // With nothing else to go by: semicolons are what spreadsheets write where the comma is the decimal mark.
  const std::string& delimiter = layout_.dialect.delimiter;
  const bool has_point = text(column).find('.') != std::string_view::npos;
  const bool american = number.currency_first && number.currency == "$";
  const bool doubtful =
      delimiter == ";" || (delimiter != "," && !has_point) || (has_point && !number.currency.empty() && !american);
  if (!doubtful || (american && !has_point)) return number.with_point;
  const double small = has_point ? *number.with_point : *number.with_comma;
  const double large = has_point ? *number.with_comma : *number.with_point;
  if (whole && small != std::floor(small)) return large;
  refuse(column, fmt::format("could be {} or {}. Write it without a thousands separator, or with two decimals{}", small,
                             large, or_set(options_.decimal_mark_key, R"("point" or "comma")")));
  return std::nullopt;
}

std::optional<double> TableReader::read_number(int column, bool whole) {
  if (const std::optional<CellNumber> number = cell_number(text(column))) return settled(column, *number, whole);
  if (!blank(column)) refuse(column, "is not a number. Write one such as 1234.5.");
  return std::nullopt;
}

std::optional<double> TableReader::number(int column) { return read_number(column, false); }

std::optional<double> TableReader::whole_number(int column) {
  const std::optional<double> read = read_number(column, true);
  if (!read || *read == std::floor(*read)) return read;
  refuse(column, "is not a whole number. Round it.");
  return std::nullopt;
}

DateOrder TableReader::date_order() {
  if (date_order_) return *date_order_;
  date_order_ = DateOrder::automatic;
  scan(std::numeric_limits<std::size_t>::max(), [this](const std::vector<std::string_view>& row) {
    for (const std::size_t position : layout_.positions) {
      date_order_ = cell_time(cell_at(row, position)).value_or(CellTime{}).proves();
      if (date_order_ != DateOrder::automatic) return false;
    }
    return true;
  });
  return *date_order_;
}

std::optional<Seconds> TableReader::time_of_date(int column, const CellTime& date) {
  if (date.day_first == date.month_first) return date.day_first;
  const DateOrder order = date_order();
  const std::optional<Seconds> chosen = order == DateOrder::day_first ? date.day_first : date.month_first;
  if (order != DateOrder::automatic && chosen) return chosen;
  const std::string why = order == DateOrder::automatic
                              ? "could have the day or the month first, and no date in the file settles it"
                              : fmt::format("is not {} like the file's other dates", name_of(order));
  refuse(column, fmt::format("{}. Write dates as YYYY-MM-DD{}", why,
                             or_set(options_.date_order_key, R"("day-first" or "month-first")")));
  return std::nullopt;
}

TableReader::BareTime TableReader::bare_time(int column) {
  constexpr double day_of_2000 = 36526, day_of_2060 = 58441;
  std::optional<BareTime>& known = habits_[column].bare_time;
  if (known) return *known;
  bool dates = true, days = true, fractions = false;
  scan(rows_of_evidence, [&](const std::vector<std::string_view>& row) {
    const std::string_view cell = cell_at(row, layout_.positions[column]);
    const std::optional<CellNumber> number = cell_number(cell);
    if (!number) return true;
    const double value = number->with_point ? *number->with_point : *number->with_comma;
    dates = dates && cell_time(cell);
    days = days && value >= day_of_2000 && value < day_of_2060;
    fractions = fractions || value != std::floor(value);
    return dates || days;
  });
  if (days && fractions) return known.emplace(BareTime::spreadsheet_day);
  return known.emplace(dates ? BareTime::compact_date : BareTime::seconds);
}

std::optional<Seconds> TableReader::time_of_number(int column, const CellNumber& number) {
  if (bare_time(column) == BareTime::spreadsheet_day) {
    refuse(column, "could be seconds or a spreadsheet's day number. Format the cells as dates, or give whole seconds.");
    return std::nullopt;
  }
  std::optional<Seconds> read = duration_of_number(column, number, units::second);
  // Beyond the year 5000 it can only be in milli-, micro- or nanoseconds.
  while (read && *read > 1e11 * units::second) *read /= 1000;
  return read;
}

std::optional<Seconds> TableReader::time(int column) {
  const std::string_view cell = text(column);
  if (is_blank(cell)) return std::nullopt;
  const bool dated = cell.size() > 4 && cell[4] == '-';  // spares most large files the attempt at a number
  if (const std::optional<CellNumber> number = dated ? std::nullopt : cell_number(cell);
      number && bare_time(column) != BareTime::compact_date) {
    return time_of_number(column, *number);
  }
  if (const std::optional<CellTime> date = cell_time(cell)) return time_of_date(column, *date);
  refuse(column, "is not a date. Write one such as 2026-03-04 14:05:00.");
  return std::nullopt;
}

std::optional<Seconds> TableReader::duration_of_number(int column, const CellNumber& number, Seconds unit) {
  auto& in_heading = habits_[column].heading_unit;
  if (!in_heading) in_heading = unit_in_heading(heading(column));
  const std::optional<double> amount = settled(column, number, false);
  if (!amount) return std::nullopt;
  if (std::abs(*amount) < 1e20) return *amount * in_heading->value_or(unit);
  refuse(column, "is too long to be a time. Check the column.");
  return std::nullopt;
}

std::optional<Seconds> TableReader::duration(int column, Seconds unit) {
  const std::string_view cell = text(column);
  if (is_blank(cell)) return std::nullopt;
  if (is_digit(cell.back()) && cell.find(':') == cell.npos) {
    if (const std::optional<CellNumber> number = cell_number(cell)) return duration_of_number(column, *number, unit);
  }
  if (const std::optional<Seconds> read = cell_duration(cell)) return read;
  refuse(column, cell_duration(std::string(cell) + ":00")
                     ? "could be hours and minutes or minutes and seconds. Write H:MM:SS."
                     : "is not a duration. Write a number, H:MM:SS or the like of 2h 30m.");
  return std::nullopt;
}

}  // namespace flopcast::core
