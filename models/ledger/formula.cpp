#include "models/ledger/formula.hpp"

#include <boost/container/small_vector.hpp>
#include <utility>

namespace flopcast::core {
namespace {

// In one allocation, for nearly all.
std::shared_ptr<const Formula> shared_copy(std::span<const Formula> arguments) {
  auto all = std::make_shared<const boost::container::small_vector<Formula, 3>>(arguments.begin(), arguments.end());
  const Formula* first = all->data();
  return {std::move(all), first};
}

}  // namespace

Formula::Formula(double number) : operation_(Operation::number), number_(number) {}
Formula::Formula(LineId line) : operation_(Operation::line), line_(line) {}
Formula::Formula(Operation operation, const std::vector<Formula>& arguments)
    : operation_(operation), arguments_(shared_copy(arguments)), argument_count_(arguments.size()) {}
Formula::Formula(Operation operation, std::initializer_list<Formula> arguments)
    : operation_(operation), arguments_(shared_copy(arguments)), argument_count_(arguments.size()) {}
Formula::Formula(const Formula&) = default;
Formula::Formula(Formula&&) noexcept = default;
Formula& Formula::operator=(const Formula&) = default;
Formula& Formula::operator=(Formula&&) noexcept = default;
Formula::~Formula() = default;

void Formula::each_line(const std::function<void(LineId)>& visit) const {
  if (operation_ == Operation::line) visit(line_);
  for (const Formula& argument : arguments()) argument.each_line(visit);
}

Formula Formula::with_lines(const std::function<LineId(LineId)>& replacement) const {
  if (operation_ == Operation::line) return replacement(line_);
  if (arguments().empty()) return *this;
  std::vector<Formula> replaced;
  replaced.reserve(argument_count_);
  for (const Formula& argument : arguments()) replaced.push_back(argument.with_lines(replacement));
  return {operation_, replaced};
}

Formula operator+(const Formula& a, const Formula& b) { return {Operation::add, {a, b}}; }
Formula operator-(const Formula& a, const Formula& b) { return {Operation::subtract, {a, b}}; }
Formula operator*(const Formula& a, const Formula& b) { return {Operation::multiply, {a, b}}; }
Formula operator/(const Formula& a, const Formula& b) { return {Operation::divide, {a, b}}; }
Formula operator-(const Formula& a) { return {Operation::negate, {a}}; }
Formula operator<(const Formula& a, const Formula& b) { return {Operation::less, {a, b}}; }
Formula operator<=(const Formula& a, const Formula& b) { return {Operation::less_or_equal, {a, b}}; }
Formula equals(const Formula& a, const Formula& b) { return {Operation::equal, {a, b}}; }

Formula none() { return {Operation::none, {}}; }
Formula known(LineId line) { return {Operation::known, {line}}; }
Formula when(const Formula& condition, const Formula& then, const Formula& otherwise) {
  return {Operation::when, {condition, then, otherwise}};
}
Formula both(const Formula& a, const Formula& b) { return {Operation::both, {a, b}}; }
Formula choose(const Formula& position, std::vector<Formula> values) {
  values.insert(values.begin(), position);
  return {Operation::choose, values};
}

Formula power(const Formula& base, const Formula& exponent) { return {Operation::power, {base, exponent}}; }
Formula round_up(const Formula& a) { return {Operation::round_up, {a, 0}}; }
Formula nearest(const Formula& a) { return {Operation::nearest, {a, 0}}; }
Formula absolute(const Formula& a) { return {Operation::absolute, {a}}; }
Formula least(std::initializer_list<Formula> values) { return {Operation::least, values}; }
Formula greatest(std::initializer_list<Formula> values) { return {Operation::greatest, values}; }
Formula least_of(const std::vector<LineId>& lines) {
  return {Operation::least, std::vector<Formula>(lines.begin(), lines.end())};
}
Formula sum_of(const std::vector<LineId>& lines) {
  return lines.empty() ? Formula(0) : Formula(Operation::sum, std::vector<Formula>(lines.begin(), lines.end()));
}

Formula year_of(const Formula& date) { return {Operation::year_of, {date}}; }
Formula month_of(const Formula& date) { return {Operation::month_of, {date}}; }
Formula months_later(const Formula& date, const Formula& months) { return {Operation::months_later, {date, months}}; }

// The arguments are as PMT and FV take them.
Formula payment_for(const Formula& rate, const Formula& periods, const Formula& debt, const Formula& residual) {
  return {Operation::payment, {rate, periods, -debt, residual, 1}};
}
Formula balance_of(const Formula& rate, const Formula& periods, const Formula& payment, const Formula& debt) {
  return {Operation::balance, {rate, periods, payment, -debt, 1}};
}

Formula previous(LineId row) { return {Operation::previous, {row}}; }
Formula running_total(LineId row) { return {Operation::running_total, {row}}; }
Formula row_total(LineId row) { return {Operation::row_total, {row}}; }
Formula row_max(LineId row) { return {Operation::row_max, {row}}; }
Formula sum_product(LineId row, LineId weights) { return {Operation::sum_product, {row, weights}}; }
Formula sum_where(LineId keys, const Formula& key, LineId row) { return {Operation::sum_where, {keys, key, row}}; }
Formula yearly_rate_of_return(LineId flows, const Formula& guess, const Formula& fallback) {
  return {Operation::rate_of_return, {flows, guess, fallback}};
}

}  // namespace flopcast::core
