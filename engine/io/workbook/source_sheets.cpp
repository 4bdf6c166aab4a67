#include <fmt/core.h>

#include <algorithm>

#include "engine/io/json/json.hpp"
#include "engine/io/workbook/model_sheets.hpp"
#include "models/base/numbers.hpp"
#include "models/base/spelling.hpp"
#include "models/base/version.hpp"
#include "models/finance/finance.hpp"
#include "models/scenario/resolved.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t most_scenario_lines = 100'000;

Provenance source_of(const CostModel& model, LineId id, const Value& scenario) {
  const Line& line = model.ledger.line(id);
  if (line.source) return *line.source;
  const bool is_range = RiskRanges::record().find(line.field->key) == line.field;
  const Value* given = scenario.at_path((is_range ? "finance.risk." : "finance.") + line.field->key);
  if (given != nullptr && !given->is(Value::Type::null)) return {FigureKind::user, "The scenario", ""};
  return {FigureKind::user, id == model.inputs.renting.rented_gpu_speed ? "Simulated" : "Flopcast's default", ""};
}

}  // namespace

std::string_view kind_word(FigureKind kind) {
  return kind == FigureKind::user ? "assumption" : kind == FigureKind::datasheet ? "published" : name_of(kind);
}

void write_sources(ModelSheets& sheets, const Resolved& resolved) {
  const Value given = resolved.document.merged();
  const ModelLayout& layout = sheets.layout();
  Sheet& sheet = sheets.sheet(Tab::sources);
  sheet.heading("Sources",
                "Where each figure came from, as written. An estimate has not been checked against a "
                "seller's price: replace it with your own.");
  sheet.set_widths({46, 18, 2, 12, 12, 110});
  sheet.header(header_row, {"Figure", "As written"});
  sheet.header(header_row, {"", "Kind", "Date", "Source"}, 4, 2);
  sheet.freeze(header_row + 1, 1);
  int row = header_row + 1;
  const auto list = [&](LineId id, const Provenance& source) {
    sheet.put(row, 0, sheets.book().line(id).label);
    sheet.put(row, 1, layout.value(id), {Look::plain, layout.number_format(id)});
    sheet.put(row, 3, kind_word(source.kind));
    sheet.put(row, 4, source.date);
    constexpr int letters_in_a_line = 115, points_in_a_line = 15;
    sheet.put(row, 5, source.source, {Look::wrapped});
    const int lines = 1 + count_of(source.source) / letters_in_a_line;
    sheet.set_height(row++, points_in_a_line * lines);
  };
  sheet.band(row++, "Hardware prices", 6);
  for (const BillItem& item : sheets.model().owning.bill()) list(item.unit_price, item.line.source);
  std::string section;
  for (LineId id{0}; id.index < count_of(sheets.book().lines()); ++id.index) {
    const Line& line = sheets.book().line(id);
    if (line.role != Role::input) continue;
    if (line.section != section) sheet.band(row++, section = line.section, 6);
    list(id, source_of(sheets.model(), id, given));
  }
}

void write_scenario(ModelSheets& sheets, const Resolved& resolved) {
  Sheet& sheet = sheets.sheet(Tab::scenario);
  sheet.heading("Scenario",
                fmt::format("Simulated by Flopcast {} with catalog {}. To run it again, save the lines below "
                            "as a .json file.",
                            program_version(), resolved.library->catalog.version()));
  sheet.set_widths({130});
  const std::string text = json_text(resolved.document.merged());
  const std::vector<std::string_view> lines = split(text, '\n');
  int row = header_row;
  for (const std::string_view line : std::span(lines).first(std::min(lines.size(), most_scenario_lines))) {
    sheet.put(row++, 0, line, {Look::code});
  }
  if (lines.size() > most_scenario_lines) sheet.put(row, 0, "The rest is too long to embed.", {Look::note});
}

}  // namespace flopcast::core
