#include <fmt/core.h>

#include <algorithm>
#include "models/base/format.hpp"
#include "models/ledger/formula.hpp"

namespace flopcast::core {
namespace {

using Reach = Addressing::Reach;

// How tightly an operation holds its arguments.
enum class Binding { comparison, sum, product, atom };

struct Text {
  std::string text;
  Binding binding = Binding::atom;

  std::string wrapped(bool needed) const { return needed ? "(" + text + ")" : text; }
};

class Printer {
 public:
  Printer(const Formula& formula, const Addressing& addressing)
      : formula_(formula), arguments_(formula.arguments()), addressing_(addressing) {}

  Text print() const;

 private:
  Text argument(std::size_t index) const { return Printer(arguments_[index], addressing_).print(); }
  std::string row(std::size_t index, Reach reach = Reach::whole_row) const {
    return addressing_.address(arguments_[index].line(), reach);
  }

  Text infix(std::string_view sign, Binding binding) const {
    const Text left = argument(0), right = argument(1);
    return {left.wrapped(left.binding < binding).append(sign) + right.wrapped(right.binding <= binding), binding};
  }

  Text call(std::string_view function) const {
    std::vector<std::string> texts;
    texts.reserve(arguments_.size());
    for (std::size_t index = 0; index < arguments_.size(); ++index) texts.push_back(argument(index).text);
    return {fmt::format("{}({})", function, joined(texts, ","))};
  }

  Text negation() const {
    const Text value = argument(0);
    return {"-" + value.wrapped(value.binding < Binding::product), Binding::sum};
  }

  Text sum() const {
    return arguments_.size() == 1 ? argument(0) : Text{"SUM(" + addressing_.ranges(arguments_) + ")"};
  }

  // Empty unless they are several lines, one under the other.
  std::string one_range(std::span<const Formula> values) const {
    if (values.size() < 3 || std::ranges::count(values, Operation::line, &Formula::operation) < std::ssize(values))
      return {};
    const std::string ranges = addressing_.ranges(values);
    return ranges.find(',') == std::string::npos ? ranges : std::string();
  }

  Text extreme(std::string_view function) const {
    const std::string range = one_range(arguments_);
    return range.empty() ? call(function) : Text{fmt::format("{}({})", function, range)};
  }

  Text choice_by_position() const {
    const std::string range = one_range(arguments_.subspan(1));
    return range.empty() ? call("CHOOSE") : Text{fmt::format("INDEX({},{})", range, argument(0).text)};
  }

  Text choice_test() const {
    const std::string word = addressing_.choice(arguments_[0].line(), static_cast<int>(arguments_[1].number()));
    return {fmt::format("{}=\"{}\"", argument(0).text, word), Binding::comparison};
  }

  const Formula& formula_;
  std::span<const Formula> arguments_;
  const Addressing& addressing_;
};

Text Printer::print() const {
  // clang-format off
  switch (formula_.operation()) {
    case Operation::number:
      return {fmt::format("{:.15G}", formula_.number()), formula_.number() < 0 ? Binding::sum : Binding::atom};
    case Operation::none: return {"\"none\""};
    case Operation::line: return {addressing_.address(formula_.line(), Reach::here)};
    case Operation::is_choice: return choice_test();
    case Operation::add: return infix("+", Binding::sum);
    case Operation::subtract: return infix("-", Binding::sum);
    case Operation::multiply: return infix("*", Binding::product);
    case Operation::divide: return infix("/", Binding::product);
    case Operation::negate: return negation();
    case Operation::less: return infix("<", Binding::comparison);
    case Operation::less_or_equal: return infix("<=", Binding::comparison);
    case Operation::equal: return infix("=", Binding::comparison);
    case Operation::when: return call("IF");
    case Operation::known: return call("ISNUMBER");
    case Operation::both: return call("AND");
    case Operation::power: return call("POWER");
    case Operation::round_up: return call("ROUNDUP");
    case Operation::nearest: return call("ROUND");
    case Operation::absolute: return call("ABS");
    case Operation::least: return extreme("MIN");
    case Operation::greatest: return extreme("MAX");
    case Operation::sum: return sum();
    case Operation::choose: return choice_by_position();
    case Operation::year_of: return call("YEAR");
    case Operation::month_of: return call("MONTH");
    case Operation::months_later: return call("EDATE");
    case Operation::payment: return call("PMT");
    case Operation::balance: return call("FV");
    case Operation::previous: return {row(0, Reach::previous)};
    case Operation::running_total: return {fmt::format("SUM({})", row(0, Reach::so_far))};
    case Operation::row_total: return {fmt::format("SUM({})", row(0))};
    case Operation::row_max: return {fmt::format("MAX({})", row(0))};
    case Operation::sum_product: return {fmt::format("SUMPRODUCT({},{})", row(0), row(1))};
    case Operation::sum_where: return {fmt::format("SUMIF({},{},{})", row(0), argument(1).text, row(2))};
    case Operation::rate_of_return:
      return {fmt::format(R"(IFERROR(POWER(1+IFERROR(IRR({0},{1}),IRR({0},{2})),12)-1,"none"))", row(0),
                          argument(1).text, argument(2).text)};
  }
  // clang-format on
  return {};
}

}  // namespace

std::string spreadsheet_text(const Formula& formula, const Addressing& addressing) {
  return Printer(formula, addressing).print().text;
}

}  // namespace flopcast::core
