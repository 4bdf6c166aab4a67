#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "models/ledger/day_number.hpp"
#include "models/ledger/formula.hpp"
#include "models/ledger/time_value.hpp"

// Evaluates a whole row at a time, so that the cost of walking the expression is shared by all the months.
namespace flopcast::core {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

class Evaluation {
 public:
  Evaluation(const Formula& formula, std::span<const Row> rows, std::span<double> result)
      : formula_(formula), arguments_(formula.arguments()), rows_(rows), result_(result) {}

  void run();

 private:
  using Columns = std::array<double, most_columns>;

  const Row& row(std::size_t argument) const { return rows_[arguments_[argument].line().index]; }
  Columns columns(std::size_t argument) const {
    Columns values;
    evaluate(arguments_[argument], rows_, std::span(values).first(result_.size()));
    return values;
  }
  void fill(double value) { std::ranges::fill(result_, value); }

  template <class Value>
  void each_column(Value value) {
    for (std::size_t column = 0; column < result_.size(); ++column) result_[column] = value(column);
  }

  template <class Function>
  void map(Function function) {
    evaluate(arguments_[0], rows_, result_);
    for (double& value : result_) value = function(value);
  }

  template <class Function>
  void fold(Function function) {
    evaluate(arguments_[0], rows_, result_);
    for (std::size_t argument = 1; argument < arguments_.size(); ++argument) {
      const Columns next = columns(argument);
      each_column([&](std::size_t c) { return function(result_[c], next[c]); });
    }
  }

  template <class Function>
  void of_four(Function function) {
    const Columns a = columns(0), b = columns(1), c = columns(2), d = columns(3);
    each_column([&](std::size_t i) { return function(a[i], b[i], c[i], d[i]); });
  }

  void copy(const Row& source) {
    if (source.size() == 1) return fill(source[0]);
    std::copy_n(source.begin(), result_.size(), result_.begin());
  }

  void when() {
    const Columns condition = columns(0), then = columns(1), otherwise = columns(2);
    each_column([&](std::size_t c) { return condition[c] != 0 ? then[c] : otherwise[c]; });
  }

  void choose() {
    const Columns position = columns(0);
    fill(missing);
    const std::span wanted = std::span(position).first(result_.size());
    for (std::size_t argument = 1; argument < arguments_.size(); ++argument) {
      if (std::ranges::find(wanted, static_cast<double>(argument)) == wanted.end()) continue;
      const Columns value = columns(argument);
      each_column([&](std::size_t c) { return position[c] == static_cast<double>(argument) ? value[c] : result_[c]; });
    }
  }

  void sum_where() {
    const Columns key = columns(1);
    const Row &keys = row(0), &values = row(2);
    each_column([&](std::size_t c) {
      double sum = 0;
      for (std::size_t i = 0; i < keys.size(); ++i) sum += keys[i] == key[c] ? values[i] : 0;
      return sum;
    });
  }

  void rate_of_return() {
    const std::vector<double> rates = internal_rates(row(0));
    fill(rates.size() == 1 ? std::pow(1 + rates[0], 12) - 1 : missing);
  }

  const Formula& formula_;
  std::span<const Formula> arguments_;
  std::span<const Row> rows_;
  std::span<double> result_;
};

void Evaluation::run() {
  // clang-format off
  switch (formula_.operation()) {
    case Operation::number: return fill(formula_.number());
    case Operation::none: return fill(missing);
    case Operation::line: return copy(rows_[formula_.line().index]);
    case Operation::add:
    case Operation::sum: return fold(std::plus());
    case Operation::subtract: return fold(std::minus());
    case Operation::multiply: return fold(std::multiplies());
    case Operation::divide: return fold(std::divides());
    case Operation::negate: return map(std::negate());
    case Operation::less: return fold(std::less());
    case Operation::less_or_equal: return fold(std::less_equal());
    case Operation::is_choice:
    case Operation::equal: return fold(std::equal_to());
    case Operation::when: return when();
    case Operation::known: return map([](double a) { return !std::isnan(a); });
    case Operation::both: return fold([](double a, double b) { return a != 0 && b != 0; });
    case Operation::power: return fold([](double a, double b) { return std::pow(a, b); });
    case Operation::round_up: return map([](double a) { return std::copysign(std::ceil(std::abs(a)), a); });
    case Operation::nearest: return map([](double a) { return std::round(a); });
    case Operation::absolute: return map([](double a) { return std::abs(a); });
    case Operation::least: return fold([](double a, double b) { return b < a || std::isnan(a) ? b : a; });
    case Operation::greatest: return fold([](double a, double b) { return b > a || std::isnan(a) ? b : a; });
    case Operation::choose: return choose();
    case Operation::year_of: return map(year_of_day);
    case Operation::month_of: return map(month_of_day);
    case Operation::months_later: return fold(day_months_later);
    case Operation::payment:
      return of_four([](double rate, double n, double pv, double fv) { return level_payment(rate, n, -pv, fv, true); });
    case Operation::balance:
      return of_four([](double rate, double n, double pmt, double pv) { return balance_after(rate, n, pmt, -pv); });
    case Operation::previous: return each_column([&](std::size_t c) { return c == 0 ? 0 : row(0)[c - 1]; });
    case Operation::running_total:
      return each_column([&](std::size_t c) { return row(0)[c] + (c == 0 ? 0 : result_[c - 1]); });
    case Operation::row_total: return fill(std::accumulate(row(0).begin(), row(0).end(), 0.0));
    case Operation::row_max: return fill(std::ranges::max(row(0)));
    case Operation::sum_product: return fill(std::inner_product(row(0).begin(), row(0).end(), row(1).begin(), 0.0));
    case Operation::sum_where: return sum_where();
    case Operation::rate_of_return: return rate_of_return();
  }
  // clang-format on
}

}  // namespace

void evaluate(const Formula& formula, std::span<const Row> rows, std::span<double> result) {
  Evaluation(formula, rows, result).run();
}

}  // namespace flopcast::core
