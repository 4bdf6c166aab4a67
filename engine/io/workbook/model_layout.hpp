#pragma once
#include <array>
#include <string>
#include <vector>

#include "engine/io/workbook/xlsx.hpp"
#include "models/finance/cost_model.hpp"

namespace flopcast::core {

inline constexpr int header_row = 3, value_column = 1;

enum class Tab {
  summary,
  inputs,
  bill,
  calculations,
  cash_flows,
  budget,
  quarters,
  rents,
  sensitivity,
  checks,
  sources,
  workings,
  scenario
};
constexpr auto names_of(Tab) {
  return names("Summary", "Inputs", "Bill of materials", "Calculations", "Cash flows", "Budget", "Quarters",
               "Rent table", "Sensitivity", "Checks", "Sources", "Workings", "Scenario");
}

struct Place {
  Tab tab = Tab::summary;
  int row = 0, column = 0;  // of a row's first value
};

// Where each line of a cost model lies in a workbook, and what it is called there.
class ModelLayout {
 public:
  // A blank column comes before it, which month 0 reads as the month before.
  static constexpr int first_period_column = 3;
  static constexpr int quantity_column = 3, price_column = 4, cost_column = 5;

  struct Heading {
    Place place;
    std::string title;
  };

  // `design` counts from 1 among designs side by side, and is 0 for one alone.
  ModelLayout(const CostModel& model, int design);

  const CostModel& model() const { return model_; }
  const Ledger& book() const { return model_.ledger; }
  std::string sheet_name(Tab tab) const;
  // The first design's cells keep their plain names.
  std::string cell_name(std::string_view key) const;
  bool is_named(LineId id) const;

  Place place(LineId id) const { return places_[id.index]; }
  CellRange range(LineId id) const;
  const std::vector<Heading>& headings() const { return headings_; }
  int next_row(Tab tab) const { return next_row_[index_of(tab)]; }

  // How another sheet refers to a single value.
  std::string reference(LineId id) const;
  std::string formula(LineId id, int period = 0) const;
  // As its cell shows it: a number, a word or a switch.
  Value value(LineId id, int period = 0) const;
  std::string number_format(LineId id) const;

  // The model is in dollars. These give its figures in the currency of reports.
  std::string reported(const std::string& in_usd) const;
  std::string reported_reference(LineId id) const;
  Value reported_value(LineId id) const;
  std::string reported_format(Measure measure) const;
  Currency currency() const { return model_.inputs.accounting.currency; }

 private:
  const CostModel& model_;
  int design_;
  std::vector<Place> places_;
  std::vector<Heading> headings_;
  std::array<int, names_of(Tab{}).size()> next_row_{};
};

std::string number_format_of(Measure measure, CurrencyCode currency = CurrencyCode::usd);
// As a number format writes it.
std::string format_sign(CurrencyCode currency);

}  // namespace flopcast::core
