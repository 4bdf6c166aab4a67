#include "models/ledger/ledger.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "models/base/numbers.hpp"

namespace flopcast::core {

Ledger::Ledger() = default;
Ledger::Ledger(int last_month) : keeps_formulas_(false), last_month_(last_month) {
  constexpr std::size_t usual_lines = 640;
  lines_.reserve(usual_lines);
  rows_.reserve(usual_lines);
}
Ledger::Ledger(const Ledger&) = default;
Ledger::Ledger(Ledger&&) noexcept = default;
Ledger& Ledger::operator=(const Ledger&) = default;
Ledger& Ledger::operator=(Ledger&&) noexcept = default;
Ledger::~Ledger() = default;

int Ledger::columns_of(Period period) const {
  if (period == Period::once) return 1;
  if (period == Period::quarterly) return most_quarters;
  return period == Period::monthly ? last_month_ + 1 : most_fiscal_years;
}

void Ledger::begin_section(std::string_view title) { section_ = title; }

LineId Ledger::give(Line line, Row values) {
  const LineId id{count_of(lines_)};
  if (keeps_formulas_) {
    if (!line.key.empty() && !keys_.emplace(line.key, id).second) throw std::logic_error(line.key + " is given twice");
    line.section = section_;
  }
  if (line.period == Period::monthly) values.resize(columns_of(line.period));
  lines_.push_back(std::move(line));
  rows_.push_back(std::move(values));
  return id;
}

LineId Ledger::add(Line line) {
  Row values(columns_of(line.period));
  evaluate(*line.formula, rows_, values);
  return give(std::move(line), std::move(values));
}

LineId Ledger::calculate(std::string_view key, std::string_view label, const Formula& formula, Measure measure,
                         Period period, Role role) {
  if (keeps_formulas_) return add({std::string(key), std::string(label), measure, period, role, formula});
  Row values(columns_of(period));
  evaluate(formula, rows_, values);
  lines_.emplace_back();
  rows_.push_back(std::move(values));
  return {count_of(rows_) - 1};
}

LineId Ledger::given(std::string_view key, std::string_view label, double value, Measure measure, Role role) {
  return give({std::string(key), std::string(label), measure, Period::once, role}, {value});
}

LineId Ledger::count_periods(std::string_view label, Period period, int first) {
  Row counter(columns_of(period));
  std::iota(counter.begin(), counter.end(), first);
  return give({"", std::string(label), Measure::count, period}, std::move(counter));
}

LineId Ledger::once(std::string_view key, std::string_view label, const Formula& formula, Measure measure, Role role) {
  return calculate(key, label, formula, measure, Period::once, role);
}

LineId Ledger::choice(std::string_view key, std::string_view label, const Formula& formula,
                      std::span<const std::string_view> words) {
  const LineId id = once(key, label, formula, Measure::choice);
  lines_.back().choices = std::vector<std::string>(words.begin(), words.end());
  return id;
}

LineId Ledger::monthly(std::string_view label, const Formula& formula, Measure measure, Role role) {
  return calculate("", label, formula, measure, Period::monthly, role);
}

LineId Ledger::periodic(Period period, std::string_view label, const Formula& formula, Measure measure, Role role) {
  return calculate("", label, formula, measure, period, role);
}

void Ledger::check(std::string_view label, const Formula& holds, std::string_view failure) {
  once("", label, holds, Measure::flag, Role::check);
  lines_.back().failure = failure;
}

std::vector<LineId> Ledger::between(const std::vector<LineId>& sources, const std::vector<LineId>& targets) const {
  std::vector<bool> feeds(lines_.size()), depends(lines_.size());
  for (const LineId target : targets) feeds[target.index] = true;
  for (int index = count_of(lines_) - 1; index >= 0; --index) {
    const std::optional<Formula>& formula = lines_[index].formula;
    if (feeds[index] && formula) formula->each_line([&](LineId used) { feeds[used.index] = true; });
  }
  for (const LineId source : sources) depends[source.index] = true;
  std::vector<LineId> found;
  for (int index = 0; index < count_of(lines_); ++index) {
    const std::optional<Formula>& formula = lines_[index].formula;
    if (!feeds[index] || depends[index] || !formula) continue;
    formula->each_line([&](LineId used) { depends[index] = depends[index] || depends[used.index]; });
    if (depends[index]) found.push_back({index});
  }
  return found;
}

std::vector<LineId> Ledger::what_if(LineId changed, const Formula& instead, const std::vector<LineId>& targets) {
  std::map<int, LineId> copies;
  const auto copy_or_original = [&copies](LineId id) {
    const auto copy = copies.find(id.index);
    return copy == copies.end() ? id : copy->second;
  };
  const auto add_copy = [&](LineId id, Formula formula) {
    const Line& original = line(id);
    std::string label = id == changed ? original.label : original.section + ": " + original.label;
    copies[id.index] = add(
        {"", std::move(label), original.measure, original.period, Role::what_if, std::move(formula), original.choices});
  };
  const std::vector<LineId> steps = between({changed}, targets);
  add_copy(changed, instead);
  for (const LineId id : steps) add_copy(id, line(id).formula->with_lines(copy_or_original));
  std::vector<LineId> results(targets.size());
  std::ranges::transform(targets, results.begin(), copy_or_original);
  return results;
}

std::optional<LineId> Ledger::counterpart(const Line& other) const {
  const auto found = keys_.find(other.key);
  return found == keys_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> Ledger::figure(std::optional<LineId> id) const {
  return id && std::isfinite(value(*id)) ? std::optional(value(*id)) : std::nullopt;
}

Trial::Trial(const Ledger& ledger, const std::vector<LineId>& inputs, const std::vector<LineId>& targets,
             int last_month)
    : ledger_(ledger), steps_(ledger.between(inputs, targets)), rows_(ledger.rows()) {
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    if (ledger.lines()[index].period == Period::monthly) rows_[index].resize(last_month + 1);
  }
}

void Trial::run() {
  for (const LineId step : steps_) evaluate(*ledger_.line(step).formula, rows_, rows_[step.index]);
}

}  // namespace flopcast::core
