#include "models/schema/input_error.hpp"

#include <fmt/core.h>

#include <utility>

namespace flopcast::core {
namespace {

std::string lines(const std::vector<Problem>& problems) {
  std::string text;
  for (const Problem& problem : problems) text.append(text.empty() ? "" : "\n").append(problem.text());
  return text;
}

}  // namespace

std::string Problem::text() const {
  std::string place = origin.file ? *origin.file + ":" : "";
  if (origin.line > 0) place += fmt::format("{}:", origin.line);
  if (origin.line > 0 && origin.column > 0) place += fmt::format("{}:", origin.column);
  return fmt::format("{}{}{}{}{}", place, place.empty() ? "" : " ", key, key.empty() ? "" : ": ", message);
}

InputError::InputError(std::vector<Problem> problems)
    : std::runtime_error(lines(problems)), problems_(std::move(problems)) {}

InputError::InputError(std::string key, std::string message, Origin origin)
    : InputError({Problem{std::move(origin), std::move(key), std::move(message)}}) {}

InputError InputError::at(const std::string& key) const {
  std::vector<Problem> problems = problems_;
  for (Problem& problem : problems) {
    if (problem.key.empty()) problem.key = key;
  }
  return InputError(std::move(problems));
}

InputError InputError::nested(std::string_view section, const std::string& parent) const {
  return moved(section, fmt::format("{}.{}", parent, section));
}

InputError InputError::moved(std::string_view section, const std::string& other) const {
  std::vector<Problem> problems = problems_;
  for (Problem& problem : problems) {
    if (problem.key.starts_with(section)) problem.key.replace(0, section.size(), other);
  }
  return InputError(std::move(problems));
}

}  // namespace flopcast::core
