#pragma once
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace flopcast::core {

// A line of a ledger.
struct LineId {
  int index = -1;
  bool operator==(const LineId&) const = default;
};

enum class Operation {
  // clang-format off
  number, none, line, is_choice,
  add, subtract, multiply, divide, negate, less, less_or_equal, equal,
  when, known, both, power, round_up, nearest, absolute, least, greatest, sum, choose, payment, balance,
  year_of, month_of, months_later,
  // These read along the rows of their lines.
  previous, running_total, row_total, row_max, sum_product, sum_where, rate_of_return,
  // clang-format on
};

// An expression that can both be evaluated and be printed as a spreadsheet formula, so that the program and the
// workbook cannot drift apart. A figure that does not exist is NaN here, and the text "none" in a spreadsheet.
class Formula {
 public:
  Formula(double number);
  Formula(LineId line);
  Formula(Operation operation, const std::vector<Formula>& arguments);
  Formula(Operation operation, std::initializer_list<Formula> arguments);
  // Out of line: a model has thousands of temporaries, and inlining these for each takes longer than all the rest.
  Formula(const Formula&);
  Formula(Formula&&) noexcept;
  Formula& operator=(const Formula&);
  Formula& operator=(Formula&&) noexcept;
  ~Formula();

  Operation operation() const { return operation_; }
  double number() const { return number_; }
  LineId line() const { return line_; }
  std::span<const Formula> arguments() const { return {arguments_.get(), argument_count_}; }

  void each_line(const std::function<void(LineId)>& visit) const;
  Formula with_lines(const std::function<LineId(LineId)>& replacement) const;

 private:
  Operation operation_;
  LineId line_;
  double number_ = 0;
  std::shared_ptr<const Formula> arguments_;  // the first of them
  std::size_t argument_count_ = 0;
};

Formula operator+(const Formula& a, const Formula& b);
Formula operator-(const Formula& a, const Formula& b);
Formula operator*(const Formula& a, const Formula& b);
Formula operator/(const Formula& a, const Formula& b);
Formula operator-(const Formula& a);
Formula operator<(const Formula& a, const Formula& b);
Formula operator<=(const Formula& a, const Formula& b);
Formula equals(const Formula& a, const Formula& b);

Formula none();
Formula known(LineId line);
Formula when(const Formula& condition, const Formula& then, const Formula& otherwise);
Formula both(const Formula& a, const Formula& b);
template <class Enum>
Formula is_choice(LineId line, Enum choice) {
  return {Operation::is_choice, {line, static_cast<double>(choice)}};
}
// `position` counts from 1.
Formula choose(const Formula& position, std::vector<Formula> values);

Formula power(const Formula& base, const Formula& exponent);
Formula round_up(const Formula& a);
Formula nearest(const Formula& a);
Formula absolute(const Formula& a);
// Lines that are "none" are passed over.
Formula least(std::initializer_list<Formula> values);
Formula greatest(std::initializer_list<Formula> values);
Formula least_of(const std::vector<LineId>& lines);
Formula sum_of(const std::vector<LineId>& lines);

// Dates are day numbers. The last takes the first of a month.
Formula year_of(const Formula& date);
Formula month_of(const Formula& date);
Formula months_later(const Formula& date, const Formula& months);

// Payments are in advance.
Formula payment_for(const Formula& rate, const Formula& periods, const Formula& debt, const Formula& residual);
Formula balance_of(const Formula& rate, const Formula& periods, const Formula& payment, const Formula& debt);

Formula previous(LineId row);
Formula running_total(LineId row);
Formula row_total(LineId row);
Formula row_max(LineId row);
Formula sum_product(LineId row, LineId weights);
Formula sum_where(LineId keys, const Formula& key, LineId row);
// The yearly IRR of monthly flows. A spreadsheet searches from `guess`, a monthly rate, and failing that from
// `fallback`.
Formula yearly_rate_of_return(LineId flows, const Formula& guess, const Formula& fallback);

// A line's values: one, or one a column.
using Row = std::vector<double>;
inline constexpr int most_columns = 85;

// Works out each column of `result` from the rows of the lines that the formula names.
void evaluate(const Formula& formula, std::span<const Row> rows, std::span<double> result);

// How one cell of a spreadsheet refers to the others.
class Addressing {
 public:
  enum class Reach { here, previous, so_far, whole_row };

  virtual ~Addressing() = default;
  virtual std::string address(LineId line, Reach reach) const = 0;
  // The ranges that hold just these lines, with commas between.
  virtual std::string ranges(std::span<const Formula> lines) const = 0;
  virtual std::string choice(LineId line, int index) const = 0;
};

// Uses only functions that Excel, LibreOffice and Google Sheets share.
std::string spreadsheet_text(const Formula& formula, const Addressing& addressing);

}  // namespace flopcast::core
