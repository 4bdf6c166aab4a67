#pragma once
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/ledger/formula.hpp"
#include "models/schema/origin.hpp"

namespace flopcast::core {

struct Field;

inline constexpr int most_months = most_columns - 1;  // after month 0, when the purchase is paid
inline constexpr int most_fiscal_years = most_months / 12 + 1;
inline constexpr int most_quarters = 4 * most_fiscal_years;

enum class Period { once, monthly, quarterly, yearly };
// `usd` and `price` are in dollars, `reported` is in the currency of reports, and `date` is a day number.
enum class Measure { number, factor, count, year, share, usd, price, reported, date, flag, choice };
enum class Role {
  input,  // the user's to change
  fixed,  // the design, and what was simulated
  bill,   // a quantity, a price or a cost in the bill of materials
  calculation,
  total,    // a calculation that sums up those above it
  range,    // the low or high value of an uncertain input
  what_if,  // a calculation over again, with one line changed
  check,    // 1 when it holds
};

struct Line {
  std::string key;  // the name of its cell, if it has one
  std::string label;
  Measure measure = Measure::usd;
  Period period = Period::once;
  Role role = Role::calculation;
  std::optional<Formula> formula;    // none for given values
  std::vector<std::string> choices;  // the words that its values 0, 1, ... stand for
  std::string section;

  const Field* field = nullptr;  // the scenario's, for an input
  std::shared_ptr<const Provenance> source;
  std::string failure;  // of a check: what it means when it does not hold
};

// A spreadsheet without the layout: labelled lines, each given or worked out from those before it.
class Ledger {
 public:
  Ledger();
  // One that keeps values alone, and none after `last_month`. It is quicker to fill, but cannot be printed or worked
  // out again.
  explicit Ledger(int last_month);
  Ledger(const Ledger&);
  Ledger(Ledger&&) noexcept;
  Ledger& operator=(const Ledger&);
  Ledger& operator=(Ledger&&) noexcept;
  ~Ledger();

  void begin_section(std::string_view title);
  // Each of these returns the new line's handle. A `key` names its cell, and throws std::logic_error if it is taken.
  LineId give(Line line, Row values);
  LineId given(std::string_view key, std::string_view label, double value, Measure measure, Role role = Role::fixed);
  LineId count_periods(std::string_view label, Period period, int first);
  LineId once(std::string_view key, std::string_view label, const Formula& formula, Measure measure = Measure::usd,
              Role role = Role::calculation);
  // The formula gives a position among the words, from 0.
  LineId choice(std::string_view key, std::string_view label, const Formula& formula,
                std::span<const std::string_view> words);
  LineId monthly(std::string_view label, const Formula& formula, Measure measure = Measure::usd,
                 Role role = Role::calculation);
  // By quarter or by year.
  LineId periodic(Period period, std::string_view label, const Formula& formula, Measure measure,
                  Role role = Role::calculation);
  void check(std::string_view label, const Formula& holds, std::string_view failure);

  // Adds a copy of every line on the way from `changed` to the targets, as if `changed` were `instead`. Returns the
  // targets' copies.
  std::vector<LineId> what_if(LineId changed, const Formula& instead, const std::vector<LineId>& targets);
  // The lines that depend on a source and feed a target, in order, without the sources.
  std::vector<LineId> between(const std::vector<LineId>& sources, const std::vector<LineId>& targets) const;

  const std::vector<Line>& lines() const { return lines_; }
  const std::vector<Row>& rows() const { return rows_; }
  const Line& line(LineId id) const { return lines_[id.index]; }
  const Row& row(LineId id) const { return rows_[id.index]; }
  // This ledger's line whose cell has the name of another ledger's line.
  std::optional<LineId> counterpart(const Line& other) const;

  double value(LineId id) const { return row(id).front(); }
  const std::string& word(LineId id) const { return line(id).choices.at(static_cast<std::size_t>(value(id))); }
  std::optional<double> figure(std::optional<LineId> id) const;  // none for "none", and for no line

 private:
  LineId add(Line line);
  LineId calculate(std::string_view key, std::string_view label, const Formula& formula, Measure measure, Period period,
                   Role role);

  int columns_of(Period period) const;

  bool keeps_formulas_ = true;
  int last_month_ = most_months;
  std::vector<Line> lines_;
  std::vector<Row> rows_;
  std::map<std::string, LineId, std::less<>> keys_;
  std::string section_;
};

// Works out a few of a ledger's lines again and again, with other values for some of its inputs.
class Trial {
 public:
  // Months after `last_month` are left out, for speed.
  Trial(const Ledger& ledger, const std::vector<LineId>& inputs, const std::vector<LineId>& targets, int last_month);

  void set(LineId input, double value) { rows_[input.index].front() = value; }
  void run();
  double value(LineId target) const { return rows_[target.index].front(); }

 private:
  const Ledger& ledger_;
  std::vector<LineId> steps_;
  std::vector<Row> rows_;
};

}  // namespace flopcast::core
