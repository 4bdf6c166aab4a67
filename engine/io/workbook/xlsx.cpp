#include "engine/io/workbook/xlsx.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <xlsxwriter.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <system_error>
#include <utility>

#include "engine/io/files/text_file.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t longest_text = 32'000, longest_title = 200;
constexpr std::time_t fixed_date = 946'684'800;  // in place of the time of writing, so that the bytes repeat
constexpr lxw_color_t navy = 0x1F3864, grey = 0x595959, white = 0xFFFFFF;
constexpr std::array<lxw_color_t, 6> series_colours = {0x0072B2, 0xE69F00, 0x009E73, 0xCC79A7, 0x56B4E9, 0xD55E00};

lxw_col_t narrow(int column) { return static_cast<lxw_col_t>(column); }
// libxlsxwriter 1.1 takes as char* much that it only copies.
char* unconst(const std::string& text) { return const_cast<char*>(text.c_str()); }

// XML allows neither control characters nor U+FFFE and U+FFFF. libxlsxwriter escapes the first in cells alone, and
// copies a cell's text into charts as it is.
std::string cell_text(std::string_view given, std::size_t longest = longest_text) {
  std::string text(clipped(given, longest));
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' && letter != '\t' && letter != '\n'; }, ' ');
  for (const std::string_view banned : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (std::size_t at = 0; (at = text.find(banned, at)) != text.npos;) text.replace(at, banned.size(), " ");
  }
  return text;
}

void dress(lxw_format* format, Look look) {
  const auto colour = [format](lxw_color_t font, lxw_color_t fill = 0) {
    format_set_font_color(format, font);
    if (fill != 0) format_set_bg_color(format, fill);
  };
  if (look == Look::title || look == Look::lead || look == Look::header || look == Look::section ||
      look == Look::total) {
    format_set_bold(format);
  }
  if (look == Look::title || look == Look::lead) format_set_font_size(format, look == Look::title ? 16 : 13);
  if (look == Look::title) colour(navy);
  if (look == Look::note) colour(grey);
  if (look == Look::alert) colour(0xC00000);
  if (look == Look::header) colour(white, navy);
  if (look == Look::section) colour(navy, 0xDDE5F4);
  if (look == Look::input) colour(0x0000FF, 0xFFF9DB);
  if (look == Look::fixed) colour(grey, 0xEDEDED);
  if (look == Look::total) format_set_top(format, LXW_BORDER_THIN);
  if (look == Look::header || look == Look::wrapped) format_set_text_wrap(format);
  if (look == Look::code) format_set_font_name(format, "Courier New");
  format_set_align(format, LXW_ALIGN_VERTICAL_CENTER);
}

void add_series(lxw_chart* chart, const SheetChart& spec, std::size_t index) {
  const SheetChart::Series& given = spec.series[index];
  lxw_chart_series* series =
      chart_add_series(chart, ("=" + given.x.absolute()).c_str(), ("=" + given.y.absolute()).c_str());
  chart_series_set_name(series, cell_text(given.name).c_str());
  const lxw_color_t colour = series_colours[index % series_colours.size()];
  if (spec.kind == SheetChart::Kind::lines) {
    lxw_chart_line line{.color = colour, .width = 2};
    chart_series_set_line(series, &line);
  } else {
    lxw_chart_fill fill{.color = colour};
    chart_series_set_fill(series, &fill);
  }
}

void dress_axes(lxw_chart* chart, const SheetChart& spec) {
  const bool sideways = spec.kind == SheetChart::Kind::tornado;
  lxw_chart_axis *money = sideways ? chart->x_axis : chart->y_axis, *other = sideways ? chart->y_axis : chart->x_axis;
  lxw_chart_line faint{.color = 0xE0E0E0};
  chart_axis_set_num_format(money, spec.number_format.c_str());
  chart_axis_major_gridlines_set_line(money, &faint);
  chart_axis_set_label_position(other, LXW_CHART_AXIS_LABEL_POSITION_LOW);
  if (sideways) chart_axis_set_reverse(other);
  if (sideways) chart_axis_set_label_position(money, LXW_CHART_AXIS_LABEL_POSITION_HIGH);
  lxw_chart_font plain{.size = 10, .bold = LXW_EXPLICIT_FALSE};
  if (!spec.x_title.empty()) chart_axis_set_name(other, cell_text(spec.x_title).c_str());
  chart_axis_set_name_font(other, &plain);
}

}  // namespace

std::string column_letters(int column) {
  std::string letters;
  for (; column >= 0; column = column / 26 - 1) letters.insert(letters.begin(), static_cast<char>('A' + column % 26));
  return letters;
}

std::string sheet_prefix(std::string_view sheet) {
  return sheet.find(' ') == sheet.npos ? fmt::format("{}!", sheet) : fmt::format("'{}'!", sheet);
}

std::string CellRange::absolute() const {
  const std::string first = fmt::format("{}${}${}", sheet_prefix(sheet), column_letters(column), row + 1);
  return rows * columns == 1 ? first
                             : fmt::format("{}:${}${}", first, column_letters(column + columns - 1), row + rows);
}

struct Spreadsheet::State {
  std::string scratch;  // libxlsxwriter writes only to a file
  lxw_workbook* book = nullptr;
  std::map<CellStyle, lxw_format*> formats;

  ~State() {
    if (book != nullptr) lxw_workbook_free(book);
    std::error_code ignored;
    std::filesystem::remove(scratch, ignored);
  }

  static void check(lxw_error error) {
    if (error == LXW_NO_ERROR) return;
    throw std::system_error(std::make_error_code(std::errc::io_error),
                            fmt::format("cannot make the workbook ({})", lxw_strerror(error)));
  }

  lxw_format* format(const CellStyle& style) {
    lxw_format*& known = formats[style];
    if (known != nullptr) return known;
    known = workbook_add_format(book);
    dress(known, style.look);
    if (!style.number_format.empty()) {
      format_set_num_format(known, style.number_format.c_str());
      format_set_align(known, LXW_ALIGN_RIGHT);
    }
    return known;
  }
};

Spreadsheet::Spreadsheet(const std::string& title) : state_(std::make_unique<State>()) {
  std::string scratch = (std::filesystem::temp_directory_path() / "flopcast-XXXXXX").string();
  const int descriptor = mkstemp(scratch.data());
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "cannot write " + scratch);
  close(descriptor);
  state_->scratch = scratch;
  const std::string folder = std::filesystem::path(scratch).parent_path().string();
  lxw_workbook_options options{.tmpdir = unconst(folder)};
  state_->book = workbook_new_opt(scratch.c_str(), &options);
  if (state_->book == nullptr) State::check(LXW_ERROR_MEMORY_MALLOC_FAILED);

  const std::string name = cell_text(title, longest_title);
  const std::string author = "Flopcast";
  lxw_doc_properties properties{.title = unconst(name), .author = unconst(author), .created = fixed_date};
  State::check(workbook_set_properties(state_->book, &properties));
}

Spreadsheet::~Spreadsheet() = default;

Sheet Spreadsheet::add_sheet(const std::string& name) {
  State::check(workbook_validate_sheet_name(state_->book, name.c_str()));
  lxw_worksheet* sheet = workbook_add_worksheet(state_->book, name.c_str());
  if (sheet == nullptr) State::check(LXW_ERROR_CREATING_TMPFILE);
  worksheet_gridlines(sheet, LXW_HIDE_ALL_GRIDLINES);
  worksheet_set_landscape(sheet);
  worksheet_set_margins(sheet, 0.5, 0.5, 0.5, 0.7);
  worksheet_set_footer(sheet, "&L&A&RPage &P of &N");
  worksheet_fit_to_pages(sheet, 1, 0);
  return {*this, sheet};
}

void Spreadsheet::define_name(const std::string& name, const CellRange& cell) {
  State::check(workbook_define_name(state_->book, name.c_str(), ("=" + cell.absolute()).c_str()));
}

void Spreadsheet::save(const std::string& path) {
  State::check(workbook_close(std::exchange(state_->book, nullptr)));
  std::ifstream file(state_->scratch, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  if (bytes.size() != std::filesystem::file_size(state_->scratch)) State::check(LXW_ERROR_READING_TMPFILE);
  write_file(path, bytes);
}

void Sheet::put(int row, int column, const Value& value, const CellStyle& style) {
  lxw_format* format = file_->state_->format(style);
  const lxw_col_t at = narrow(column);
  if (value.is(Value::Type::number)) {
    Spreadsheet::State::check(worksheet_write_number(sheet_, row, at, value.number(), format));
  } else if (value.is(Value::Type::flag)) {
    Spreadsheet::State::check(worksheet_write_boolean(sheet_, row, at, value.flag() ? 1 : 0, format));
  } else {
    Spreadsheet::State::check(worksheet_write_string(sheet_, row, at, cell_text(value.text()).c_str(), format));
  }
}

void Sheet::formula(int row, int column, const std::string& text, const Value& cached, const CellStyle& style) {
  lxw_format* format = file_->state_->format(style);
  Spreadsheet::State::check(
      cached.is(Value::Type::text)
          ? worksheet_write_formula_str(sheet_, row, narrow(column), text.c_str(), format,
                                        cell_text(cached.text()).c_str())
          : worksheet_write_formula_num(sheet_, row, narrow(column), text.c_str(), format, cached.number() + 0.0));
}

void Sheet::heading(const std::string& title, const std::string& note) {
  put(0, 0, title, {Look::title});
  set_height(0, 24);
  put(1, 0, note, {Look::note});
}

void Sheet::header(int row, const std::vector<std::string>& titles, int text_columns, int first_column) {
  int index = 0;
  for (const std::string& title : titles) {
    put(row, first_column + index, title, {Look::header, index < text_columns ? "" : "General"});
    ++index;
  }
}

void Sheet::band(int row, const std::string& title, int columns) {
  for (int column = 0; column < columns; ++column) put(row, column, column == 0 ? title : "", {Look::section});
}

void Sheet::allow_choices(int row, int column, const std::vector<std::string>& choices) {
  std::vector<char*> list;
  list.reserve(choices.size() + 1);
  for (const std::string& choice : choices) list.push_back(unconst(choice));
  list.push_back(nullptr);
  lxw_data_validation rule{.validate = LXW_VALIDATION_TYPE_LIST};
  rule.value_list = const_cast<decltype(rule.value_list)>(list.data());
  Spreadsheet::State::check(worksheet_data_validation_cell(sheet_, row, narrow(column), &rule));
}

void Sheet::allow_range(int row, int column, double least, double most) {
  const std::string message = fmt::format("Give a number from {:g} to {:g}.", least, most);
  lxw_data_validation rule{.validate = LXW_VALIDATION_TYPE_DECIMAL,
                           .criteria = LXW_VALIDATION_CRITERIA_BETWEEN,
                           .minimum_number = least,
                           .maximum_number = most,
                           .error_message = unconst(message)};
  Spreadsheet::State::check(worksheet_data_validation_cell(sheet_, row, narrow(column), &rule));
}

void Sheet::mark_in_red(int row, int column, const std::string& word) {
  lxw_format* red = workbook_add_format(file_->state_->book);
  format_set_font_color(red, 0x9C0006);
  format_set_bg_color(red, 0xFFC7CE);
  const std::string quoted = '"' + word + '"';
  lxw_conditional_format rule{.type = LXW_CONDITIONAL_TYPE_CELL,
                              .criteria = LXW_CONDITIONAL_CRITERIA_EQUAL_TO,
                              .value_string = unconst(quoted),
                              .format = red};
  Spreadsheet::State::check(worksheet_conditional_format_cell(sheet_, row, narrow(column), &rule));
}

void Sheet::paragraph(int row, int columns, const std::string& text, int lines) {
  constexpr double points_in_a_line = 15;
  Spreadsheet::State::check(worksheet_merge_range(sheet_, row, 0, row, narrow(columns - 1), cell_text(text).c_str(),
                                                  file_->state_->format({Look::wrapped})));
  set_height(row, points_in_a_line * lines + 2);
}

void Sheet::set_portrait() { worksheet_set_portrait(sheet_); }

void Sheet::set_widths(const std::vector<double>& widths, int first_column) {
  for (const double width : widths) {
    worksheet_set_column(sheet_, narrow(first_column), narrow(first_column), width, nullptr);
    ++first_column;
  }
}

void Sheet::set_height(int row, double points) { worksheet_set_row(sheet_, row, points, nullptr); }

void Sheet::freeze(int rows, int columns) {
  worksheet_freeze_panes(sheet_, rows, narrow(columns));
  worksheet_repeat_rows(sheet_, rows - 1, rows - 1);
  if (columns > 0) worksheet_repeat_columns(sheet_, 0, narrow(columns - 1));
}

void Sheet::fit_to_pages(int wide, int tall) {
  worksheet_fit_to_pages(sheet_, static_cast<std::uint16_t>(wide), static_cast<std::uint16_t>(tall));
}

void Sheet::print_only(int rows, int columns) { worksheet_print_area(sheet_, 0, 0, rows - 1, narrow(columns - 1)); }

void Sheet::filter(int row, int rows, int columns) {
  worksheet_autofilter(sheet_, row, 0, row + rows, narrow(columns - 1));
}

void Sheet::add_chart(int row, int column, const SheetChart& chart, int width_px, int height_px) {
  constexpr std::array<std::uint8_t, 3> types = {LXW_CHART_SCATTER_STRAIGHT, LXW_CHART_COLUMN, LXW_CHART_BAR};
  constexpr double default_width_px = 480, default_height_px = 288;
  lxw_chart* made = workbook_add_chart(file_->state_->book, types[static_cast<std::size_t>(chart.kind)]);
  for (std::size_t index = 0; index < chart.series.size(); ++index) add_series(made, chart, index);
  lxw_chart_font font{.size = 12, .color = navy};
  chart_title_set_name(made, cell_text(chart.title).c_str());
  chart_title_set_name_font(made, &font);
  chart_legend_set_position(made, chart.series.size() > 1 ? LXW_CHART_LEGEND_BOTTOM : LXW_CHART_LEGEND_NONE);
  if (chart.kind != SheetChart::Kind::lines) chart_set_series_gap(made, 60);
  if (chart.kind == SheetChart::Kind::tornado) chart_set_series_overlap(made, 100);
  // A column cut off above zero would overstate a difference.
  if (chart.kind == SheetChart::Kind::columns) chart_axis_set_min(made->y_axis, 0);
  dress_axes(made, chart);
  lxw_chart_options size{.x_scale = width_px / default_width_px, .y_scale = height_px / default_height_px};
  Spreadsheet::State::check(worksheet_insert_chart_opt(sheet_, row, narrow(column), made, &size));
}

}  // namespace flopcast::core
