#pragma once
#include <optional>
#include <vector>

#include "engine/io/workbook/model_layout.hpp"
#include "engine/study/cost/cost_detail.hpp"
#include "models/base/finding.hpp"

namespace flopcast::core {

struct Resolved;

// The sheets of one design, being written.
class ModelSheets {
 public:
  ModelSheets(Spreadsheet& file, const ModelLayout& layout);

  const ModelLayout& layout() const { return layout_; }
  const CostModel& model() const { return layout_.model(); }
  const Ledger& book() const { return layout_.book(); }
  Sheet& sheet(Tab tab) { return sheets_[index_of(tab)]; }
  void name(std::string_view key, Tab tab, int row, int column);

 private:
  Spreadsheet& file_;
  const ModelLayout& layout_;
  std::vector<Sheet> sheets_;
};

// A live copy of a single value, in the currency of reports.
void show(Sheet& sheet, int row, int column, const ModelLayout& layout, LineId id, Look look = Look::plain);

// Formulas that count the cells that differ from what was written.
std::string inputs_changed(const ModelLayout& layout);
std::string fixed_values_changed(const ModelLayout& layout);
// Likewise for inputs that are out of range, or no number.
std::string inputs_wrong(const ModelLayout& layout);

// Where an input is the same as in `shared`, it refers to that.
void write_inputs(ModelSheets& sheets, const ModelLayout* shared);
// Likewise for the price of a part that an earlier design has too.
void write_bill(ModelSheets& sheets, std::span<const ModelLayout* const> earlier);

std::string_view kind_word(FigureKind kind);  // as the sheets say it
void write_sources(ModelSheets& sheets, const Resolved& resolved);
void write_scenario(ModelSheets& sheets, const Resolved& resolved);

// Calculations, cash flows, the budget and the workings.
void write_calculations(ModelSheets& sheets);
// Why a check fails; empty if none does.
std::string first_failure(const Ledger& book);
inline bool checks_hold(const Ledger& book) { return first_failure(book).empty(); }
std::string checks_text(const Ledger& book);
void write_checks(ModelSheets& sheets, const Findings& findings);

void write_summary(ModelSheets& sheets, const std::string& title, const Resolved& resolved,
                   const std::optional<CostRisk>& risk, const Findings& findings);
void write_rent_table(ModelSheets& sheets);
void write_sensitivity(ModelSheets& sheets, const std::optional<CostRisk>& risk);

}  // namespace flopcast::core
