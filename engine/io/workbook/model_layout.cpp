#include "engine/io/workbook/model_layout.hpp"

#include <fmt/core.h>

#include <cmath>

#include "models/base/format.hpp"
#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

bool is_money(const Line& line) { return line.measure == Measure::usd || line.measure == Measure::price; }

Tab tab_of(const Line& line) {
  if (line.role == Role::input || line.role == Role::fixed) return Tab::inputs;
  if (line.role == Role::range || line.role == Role::what_if) return Tab::workings;
  if (line.role == Role::check) return Tab::checks;
  if (line.period == Period::once) return Tab::calculations;
  if (line.period == Period::quarterly) return Tab::quarters;
  return line.period == Period::monthly ? Tab::cash_flows : Tab::budget;
}

// References as seen from one cell. They are anchored so that a row's formula can be copied across it.
class CellAddressing : public Addressing {
 public:
  CellAddressing(const ModelLayout& layout, Tab tab, int period) : layout_(layout), tab_(tab), period_(period) {}

  std::string address(LineId line, Reach reach) const override {
    if (layout_.is_named(line)) return layout_.reference(line);
    const Place place = layout_.place(line);
    if (reach == Reach::here) return prefix(place) + cell(line);
    if (reach == Reach::previous) {
      return fmt::format("{}{}{}", prefix(place), column_letters(place.column + period_ - 1), place.row + 1);
    }
    const std::string last_column = column_letters(place.column + count_of(layout_.book().row(line)) - 1);
    return fmt::format("{}${}{}:{}", prefix(place), column_letters(place.column), place.row + 1,
                       reach == Reach::so_far ? cell(line) : fmt::format("${}{}", last_column, place.row + 1));
  }

  std::string ranges(std::span<const Formula> lines) const override {
    const auto follows = [&](std::size_t index) {
      const Place above = layout_.place(lines[index - 1].line()), place = layout_.place(lines[index].line());
      return place.tab == above.tab && place.column == above.column && place.row == above.row + 1;
    };
    std::vector<std::string> runs;
    for (std::size_t first = 0, end = 1; first < lines.size(); first = end++) {
      while (end < lines.size() && follows(end)) ++end;
      const LineId top = lines[first].line(), bottom = lines[end - 1].line();
      runs.push_back(prefix(layout_.place(top)) + cell(top) + (top == bottom ? "" : ":" + cell(bottom)));
    }
    return joined(runs, ",");
  }

  std::string choice(LineId line, int index) const override { return layout_.book().line(line).choices[index]; }

 private:
  std::string prefix(Place place) const { return place.tab == tab_ ? "" : sheet_prefix(layout_.sheet_name(place.tab)); }

  std::string cell(LineId line) const {
    const Place place = layout_.place(line);
    if (layout_.book().line(line).period == Period::once) {
      return fmt::format("${}${}", column_letters(place.column), place.row + 1);
    }
    return fmt::format("{}{}", column_letters(place.column + period_), place.row + 1);
  }

  const ModelLayout& layout_;
  Tab tab_;
  int period_;
};

}  // namespace

std::string format_sign(CurrencyCode currency) {
  return currency == CurrencyCode::usd ? "$" : '"' + sign_of(currency) + '"';
}

std::string number_format_of(Measure measure, CurrencyCode currency) {
  switch (measure) {
    case Measure::number:
      return "#,##0.00_)";
    case Measure::factor:
      return "0.0000_)";
    case Measure::count:
      return "#,##0_)";
    case Measure::year:
      return "0.0_)";
    case Measure::share:
      return "0.0%_)";
    case Measure::usd:
    case Measure::reported:
      return fmt::format(R"({0}#,##0_);({0}#,##0);"-"_);@_))", format_sign(currency));
    case Measure::price:
      return fmt::format("[<1]{0}0.000_);{0}#,##0.00_)", format_sign(currency));
    case Measure::date:
      return "yyyy-mm-dd_)";
    case Measure::flag:
      return R"("TRUE";"TRUE";"FALSE")";
    case Measure::choice:
      break;
  }
  return "General";
}

ModelLayout::ModelLayout(const CostModel& model, int design)
    : model_(model), design_(design), places_(model.ledger.lines().size()) {
  next_row_.fill(header_row + 1);
  std::array<std::string, names_of(Tab{}).size()> sections;
  for (std::size_t index = 0; index < places_.size(); ++index) {
    const Line& line = book().lines()[index];
    if (line.role == Role::bill) continue;
    const Tab tab = tab_of(line);
    const int column = line.period == Period::once ? value_column : first_period_column;
    if (line.period != Period::once && !line.formula) {
      places_[index] = {tab, header_row, column};
      continue;
    }
    int& row = next_row_[index_of(tab)];
    if (std::string& section = sections[index_of(tab)]; section != line.section) {
      if (!section.empty()) ++row;
      section = line.section;
      headings_.push_back({{tab, row++}, section});
    }
    places_[index] = {tab, row++, column};
  }
  for (const BillItem& item : model.owning.bill()) {
    const int row = next_row_[static_cast<std::size_t>(Tab::bill)]++;
    places_[item.quantity.index] = {Tab::bill, row, quantity_column};
    places_[item.unit_price.index] = {Tab::bill, row, price_column};
    places_[item.cost.index] = {Tab::bill, row, cost_column};
  }
}

std::string ModelLayout::sheet_name(Tab tab) const {
  return design_ == 0 ? std::string(name_of(tab)) : fmt::format("{} {}", name_of(tab), design_);
}

std::string ModelLayout::cell_name(std::string_view key) const {
  return design_ <= 1 ? std::string(key) : fmt::format("{}_design_{}", key, design_);
}

bool ModelLayout::is_named(LineId id) const {
  return !book().line(id).key.empty() && book().line(id).period == Period::once;
}

CellRange ModelLayout::range(LineId id) const {
  return {sheet_name(place(id).tab), place(id).row, place(id).column, 1, count_of(book().row(id))};
}

std::string ModelLayout::reference(LineId id) const {
  return is_named(id) ? cell_name(book().line(id).key) : range(id).absolute();
}

std::string ModelLayout::formula(LineId id, int period) const {
  const Line& line = book().line(id);
  const std::string text = spreadsheet_text(*line.formula, CellAddressing(*this, place(id).tab, period));
  const bool passed_on = line.formula->operation() == Operation::line;  // as a word already
  return line.choices.empty() || passed_on ? text
                                           : fmt::format("CHOOSE(1+{},\"{}\")", text, joined(line.choices, "\",\""));
}

Value ModelLayout::value(LineId id, int period) const {
  const Line& line = book().line(id);
  const double number = book().row(id)[period];
  if (!std::isfinite(number)) return line.role == Role::input && line.measure != Measure::price ? "auto" : "none";
  if (!line.choices.empty()) return line.choices[static_cast<std::size_t>(number)];
  return line.measure == Measure::flag ? Value(number != 0) : Value(number);
}

std::string ModelLayout::number_format(LineId id) const {
  const Measure measure = book().line(id).measure;
  return measure == Measure::reported ? reported_format(measure) : number_format_of(measure);
}

std::string ModelLayout::reported(const std::string& in_usd) const {
  const std::optional<LineId> rate = model_.inputs.accounting.exchange_rate;
  return rate ? fmt::format("{}/{}", in_usd, reference(*rate)) : in_usd;
}

std::string ModelLayout::reported_reference(LineId id) const {
  std::string in_usd = reference(id);
  if (!is_money(book().line(id)) || !model_.inputs.accounting.exchange_rate) return in_usd;
  return fmt::format(R"(IF(ISNUMBER({}),{},"none"))", in_usd, reported(in_usd));
}

Value ModelLayout::reported_value(LineId id) const {
  return is_money(book().line(id)) && book().figure(id) ? Value(book().value(id) / currency().rate) : value(id);
}

std::string ModelLayout::reported_format(Measure measure) const { return number_format_of(measure, currency().code); }

}  // namespace flopcast::core
