#pragma once
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "models/schema/value.hpp"

struct lxw_worksheet;

// As much of libxlsxwriter as the workbooks need, in one house style. Rows and columns count from 0.
namespace flopcast::core {

enum class Look { plain, title, lead, alert, note, wrapped, header, section, total, input, fixed, code };

struct CellStyle {
  Look look = Look::plain;
  std::string number_format = {};  // a cell that has one is aligned right
  auto operator<=>(const CellStyle&) const = default;
};

struct CellRange {
  std::string sheet;
  int row = 0, column = 0;
  int rows = 1, columns = 1;

  std::string absolute() const;  // 'Cash flows'!$D$5:$D$9
};
std::string column_letters(int column);
std::string sheet_prefix(std::string_view sheet);  // 'Cash flows'!

struct SheetChart {
  enum class Kind { lines, columns, tornado };
  struct Series {
    std::string name;
    CellRange x, y;
  };
  Kind kind = Kind::lines;
  std::string title, x_title;
  std::vector<Series> series;
  std::string number_format = "$#,##0";
};

class Spreadsheet;

class Sheet {
 public:
  Sheet(Spreadsheet& file, lxw_worksheet* sheet) : file_(&file), sheet_(sheet) {}

  // Text stays text, whatever it starts with.
  void put(int row, int column, const Value& value, const CellStyle& style = {});
  // `cached` is for viewers that do not calculate.
  void formula(int row, int column, const std::string& text, const Value& cached, const CellStyle& style = {});
  void heading(const std::string& title, const std::string& note);
  // The first `text_columns` are aligned left.
  void header(int row, const std::vector<std::string>& titles, int text_columns = 1, int first_column = 0);
  void band(int row, const std::string& title, int columns);

  void allow_choices(int row, int column, const std::vector<std::string>& choices);
  void allow_range(int row, int column, double least, double most);
  void mark_in_red(int row, int column, const std::string& word);

  // Text that wraps across several columns.
  void paragraph(int row, int columns, const std::string& text, int lines);
  void set_portrait();
  void set_widths(const std::vector<double>& widths, int first_column = 0);
  void set_height(int row, double points);
  // These rows and columns stay in view, and are repeated on each printed page.
  void freeze(int rows, int columns);
  void fit_to_pages(int wide, int tall = 0);
  void print_only(int rows, int columns);
  void filter(int row, int rows, int columns);
  void add_chart(int row, int column, const SheetChart& chart, int width_px, int height_px);

 private:
  Spreadsheet* file_;
  lxw_worksheet* sheet_;
};

class Spreadsheet {
 public:
  explicit Spreadsheet(const std::string& title);
  ~Spreadsheet();

  Sheet add_sheet(const std::string& name);
  void define_name(const std::string& name, const CellRange& cell);
  // Replaces the file only with a complete one. Throws std::system_error.
  void save(const std::string& path);

 private:
  friend class Sheet;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace flopcast::core
