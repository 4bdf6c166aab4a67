#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/io/workbook/model_sheets.hpp"
#include "models/base/numbers.hpp"
#include "models/ledger/day_number.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

constexpr int written_column = 2;  // of the inputs, which keeps each value as it was written
constexpr int mark_column = 3;
constexpr int bill_written_column = 7;  // likewise, a quantity and then a price

bool asks_if_known(const Formula& formula, LineId id) {
  if (formula.operation() == Operation::known && formula.arguments().front().line() == id) return true;
  return std::ranges::any_of(formula.arguments(), [id](const Formula& below) { return asks_if_known(below, id); });
}

// Validation stops only what is typed. This marks what was pasted or scripted too.
std::string mark_if_wrong(const ModelLayout& layout, LineId id, const FieldRules& rules) {
  const bool may_be_open =
      !layout.book().figure(id) || std::ranges::any_of(layout.book().lines(), [id](const Line& other) {
        return other.formula && asks_if_known(*other.formula, id);
      });
  const std::string cell = fmt::format("{}{}", column_letters(value_column), layout.place(id).row + 1);
  return fmt::format(R"(IF(IF(ISNUMBER({0}),AND({0}>={1:G},{0}<={2:G}),{3}),"","!"))", cell, rules.min, rules.max,
                     may_be_open ? fmt::format(R"(OR({0}="",{0}="auto",{0}="none"))", cell) : "FALSE");
}

bool shares_input(const ModelLayout* shared, const Line& line, double value) {
  if (shared == nullptr || line.role != Role::input) return false;
  const std::optional<LineId> same = shared->book().counterpart(line);
  if (!same) return false;
  const double theirs = shared->book().value(*same);
  return theirs == value || (std::isnan(theirs) && std::isnan(value) && line.measure != Measure::price);
}

void restrict_input(Sheet& sheet, const ModelLayout& layout, LineId id) {
  const Line& line = layout.book().line(id);
  const int row = layout.place(id).row;
  if (!line.choices.empty()) return sheet.allow_choices(row, value_column, line.choices);
  if (line.measure == Measure::flag) return sheet.allow_choices(row, value_column, {"TRUE", "FALSE"});
  constexpr FieldRules this_century{.min = first_day_of_2000, .max = 2 * first_day_of_2000};
  const FieldRules rules = line.measure == Measure::date ? this_century
                           : line.field != nullptr       ? line.field->rules
                                                         : FieldRules{.max = 1};
  sheet.allow_range(row, value_column, rules.min, rules.max);
  // A simulated default need not keep to the range of what may be given.
  if (const double now = layout.book().value(id); now < rules.min || now > rules.max) return;
  sheet.formula(row, mark_column, mark_if_wrong(layout, id, rules), "", {Look::alert});
}

void write_input(ModelSheets& sheets, LineId id, const ModelLayout* shared) {
  const ModelLayout& layout = sheets.layout();
  const Line& line = sheets.book().line(id);
  Sheet& sheet = sheets.sheet(Tab::inputs);
  const int row = layout.place(id).row;
  const std::string format = layout.number_format(id);
  sheet.put(row, 0, line.label);
  if (shares_input(shared, line, sheets.book().value(id))) {
    sheet.formula(row, value_column, shared->cell_name(line.key), layout.value(id), {Look::plain, format});
  } else {
    sheet.put(row, value_column, layout.value(id), {line.role == Role::input ? Look::input : Look::fixed, format});
  }
  if (line.role == Role::input) restrict_input(sheet, layout, id);
  sheet.put(row, written_column, layout.value(id), {Look::note, format});
  sheet.put(row, written_column + 2, line.field != nullptr ? line.field->unit.label : "", {Look::note});
  sheet.put(row, written_column + 3, layout.cell_name(line.key), {Look::note});
  const char* note = line.role == Role::fixed ? "Fixed. To change it, change the scenario and simulate again."
                                              : "Allocated over owned GPU-hours.";
  sheet.put(row, written_column + 4, line.field != nullptr ? line.field->help : note, {Look::note});
}

// The cell of the same part at the same price.
std::optional<std::string> shared_price(std::span<const ModelLayout* const> earlier, const PurchaseLine& line,
                                        double price) {
  for (const ModelLayout* other : earlier) {
    for (const BillItem& item : other->model().owning.bill()) {
      if (item.line.item == line.item && item.line.unit_price == line.unit_price &&
          other->book().value(item.unit_price) == price)
        return other->reference(item.unit_price);
    }
  }
  return std::nullopt;
}

std::string changed_in(const ModelLayout& layout, Tab tab, int first_row, int column, int written, int columns) {
  const int rows = layout.next_row(tab) - first_row;
  const auto block = [&](int left) {
    return CellRange{layout.sheet_name(tab), first_row, left, rows, columns}.absolute();
  };
  return fmt::format("SUMPRODUCT(--({}<>{}))", block(column), block(written));
}

}  // namespace

std::string inputs_changed(const ModelLayout& layout) {
  return changed_in(layout, Tab::inputs, header_row + 1, value_column, written_column, 1) + "+" +
         changed_in(layout, Tab::bill, header_row + 1, ModelLayout::quantity_column, bill_written_column, 2);
}

std::string fixed_values_changed(const ModelLayout& layout) {
  return changed_in(layout, Tab::inputs, layout.place(layout.model().inputs.fixed.gpus).row, value_column,
                    written_column, 1);
}

std::string inputs_wrong(const ModelLayout& layout) {
  const CellRange marks{layout.sheet_name(Tab::inputs), header_row + 1, mark_column,
                        layout.next_row(Tab::inputs) - header_row - 1};
  return fmt::format(R"(COUNTIF({},"!"))", marks.absolute());
}

void write_inputs(ModelSheets& sheets, const ModelLayout* shared) {
  Sheet& sheet = sheets.sheet(Tab::inputs);
  sheet.heading("Inputs",
                "Change the blue cells on yellow. Grey cells are fixed. A cell that says auto or none takes a "
                "number too, and may be cleared again.");
  sheet.set_widths({46, 20, 20, 2, 16, 36, 92});
  sheet.header(header_row, {"Input", "Value", "As written"});
  sheet.header(header_row, {"", "Unit", "Name of the cell", "Notes"}, 4, written_column + 1);
  sheet.freeze(header_row + 1, 1);
  for (LineId id{0}; id.index < count_of(sheets.book().lines()); ++id.index) {
    if (sheets.layout().place(id).tab == Tab::inputs) write_input(sheets, id, shared);
  }
}

void write_bill(ModelSheets& sheets, std::span<const ModelLayout* const> earlier) {
  const ModelLayout& layout = sheets.layout();
  const OwningLines& owning = sheets.model().owning;
  Sheet& sheet = sheets.sheet(Tab::bill);
  sheet.heading("Bill of materials",
                fmt::format("Prices are inputs. Quantities follow from the design. The catalog's facility lines count "
                            "only for an own facility.{}",
                            std::ranges::any_of(owning.assets, &Asset::owned)
                                ? " A pool that you own is listed for its value, and is not bought."
                                : ""));
  sheet.set_widths({56, 17, 20, 12, 16, 18, 3, 12, 16});
  sheet.header(header_row,
               {"Item", "Category", "Priced by", "Quantity", "Unit price", "Cost", "", "Quantity as written",
                "Price as written"},
               3);
  sheet.set_height(header_row, 30);
  sheet.freeze(header_row + 1, 1);
  for (const auto& [line, quantity, price, cost] : owning.bill()) {
    const int row = layout.place(cost).row;
    const std::string counted =
        number_format_of(line.quantity == std::floor(line.quantity) ? Measure::count : Measure::number);
    const std::string priced =
        fmt::format("{0}#,##0.00_);({0}#,##0.00)",
                    format_sign(line.quoted ? sheets.model().inputs.owning.quote_currency : CurrencyCode::usd));
    sheet.put(row, 0, sheets.book().line(cost).label);
    sheet.put(row, 1, is_cooling_plant(line) ? "own facility only" : name_of(line.category));
    const bool own = line.source.kind == FigureKind::user;
    sheet.put(row, 2,
              line.quoted ? "quote"
              : own       ? "scenario"
                          : fmt::format("catalog, {}", kind_word(line.source.kind)));
    sheet.put(row, ModelLayout::quantity_column, layout.value(quantity), {Look::fixed, counted});
    if (const std::optional<std::string> shared = shared_price(earlier, line, sheets.book().value(price))) {
      sheet.formula(row, ModelLayout::price_column, *shared, layout.value(price), {Look::plain, priced});
    } else {
      sheet.put(row, ModelLayout::price_column, layout.value(price), {Look::input, priced});
    }
    sheet.formula(row, ModelLayout::cost_column, layout.formula(cost), layout.value(cost),
                  {Look::plain, layout.number_format(cost)});
    sheet.put(row, bill_written_column, layout.value(quantity), {Look::note, counted});
    sheet.put(row, bill_written_column + 1, layout.value(price), {Look::note, priced});
  }

  int row = layout.next_row(Tab::bill) + 1;
  const auto block = [&](const char* title, const std::vector<LineId>& parts) {
    sheet.band(row++, title, ModelLayout::cost_column + 1);
    const auto list = [&](LineId id, Look look) {
      sheet.put(row, 0, sheets.book().line(id).label, {look});
      show(sheet, row++, ModelLayout::cost_column, layout, id, look);
    };
    for (const LineId part : parts) list(part, Look::plain);
    list(owning.capex, Look::total);
    ++row;
  };
  std::vector<LineId> parts;
  for (const Asset& asset : owning.assets) {
    if (asset.owned()) continue;
    parts.push_back(asset.price.hardware);
    if (asset.price.quoted_services) parts.push_back(*asset.price.quoted_services);
    parts.insert(parts.end(), {asset.price.installation, asset.price.freight, asset.price.sales_tax});
  }
  parts.push_back(owning.premises.facility);
  block("From the bill to the capex", parts);
  if (owning.quote) block("From the quote to the capex", {owning.quote->total, owning.quote->priced_apart});
}

}  // namespace flopcast::core
