#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/ledger/formula.hpp"
#include "models/schema/origin.hpp"

namespace flopcast::core {

struct Field;

inline constexpr int most_months = most_columns - 1;  // after month 0, when the purchase is paid
inline constexpr int most_fiscal_years = most_months / 12 + 1;

enum class Period { once, monthly, yearly };
enum class Measure { number, factor, count, share, usd, price, flag, choice };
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
};

// A spreadsheet without the layout: labelled lines, each given or worked out from those before it.
class Ledger {
 public:
  void begin_section(std::string title) { section_ = std::move(title); }
  LineId give(Line line, Row values);
  LineId add(Line line);
  LineId once(std::string key, std::string label, Formula formula, Measure measure = Measure::usd);
  LineId monthly(std::string label, Formula formula, Measure measure = Measure::usd);

  // Adds a copy of every line on the way from `changed` to the targets, as if `changed` were `instead`. Returns the
  // targets' copies.
  std::vector<LineId> what_if(LineId changed, const Formula& instead, const std::vector<LineId>& targets);
  // The lines that depend on a source and feed a target, in order, without the sources.
  std::vector<LineId> between(const std::vector<LineId>& sources, const std::vector<LineId>& targets) const;

  const std::vector<Line>& lines() const { return lines_; }
  const std::vector<Row>& rows() const { return rows_; }
  const Line& line(LineId id) const { return lines_[id.index]; }
  const Row& row(LineId id) const { return rows_[id.index]; }
  // Throws std::logic_error for a key that no line has.
  LineId operator[](std::string_view key) const;
  bool has(std::string_view key) const { return keys_.contains(key); }

  double value(LineId id) const { return row(id).front(); }
  double value(std::string_view key) const { return value((*this)[key]); }
  const std::string& word(std::string_view key) const {
    return line((*this)[key]).choices.at(static_cast<std::size_t>(value(key)));
  }
  std::optional<double> figure(std::string_view key) const;  // none for "none", and for a key that no line has

 private:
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
