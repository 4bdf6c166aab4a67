#pragma once
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/base/choice.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {

// What was typed, by the name of its option ("op") or operand ("LOG"). A value that will not do is an InputError that
// names both.
class Arguments {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;
  explicit Arguments(Values values = {}) : values_(std::move(values)) {}

  bool has(std::string_view name) const { return values_.contains(name); }
  std::optional<std::string> text(std::string_view name) const;
  // One for each time that it was given.
  std::vector<std::string> texts(std::string_view name) const;
  // The same, split at commas.
  std::vector<std::string> items(std::string_view name) const;

  std::optional<int> integer(std::string_view name, int min, int max) const;

  // Gives the index of the word, whatever its letter case.
  std::optional<int> choice(std::string_view name, const std::vector<std::string>& words) const;
  template <Choice Enum>
  std::optional<Enum> choice(std::string_view name) const {
    const auto words = names_of(Enum{});
    const std::optional<int> index = choice(name, {words.begin(), words.end()});
    return index ? std::optional(static_cast<Enum>(*index)) : std::nullopt;
  }

 private:
  Values values_;
};

// A number in part of an option's value, such as one of its `items`. It is read as scenarios' numbers are, so "16k",
// "80%" and, with a `unit`, "2 GiB" all work.
double number_in(std::string_view name, const std::string& text, const FieldRules& rules = {}, const Unit& unit = {});
int integer_in(std::string_view name, const std::string& text, int min, int max);

}  // namespace flopcast::core
