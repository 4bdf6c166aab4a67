#pragma once
#include <string>
#include <utility>
#include <vector>

#include "models/base/choice.hpp"

namespace flopcast::core {

// An error means that the design cannot work.
enum class Severity { note, warning, error };
constexpr auto names_of(Severity) { return names("note", "warning", "error"); }

// A change to a scenario, as --set would make it: each key with its value's text.
struct ScenarioEdit {
  std::string label;  // as a button says it: "Use liquid cooling"
  std::vector<std::pair<std::string, std::string>> settings;
};

// The message quantifies the problem and names the remedy.
struct Finding {
  Severity severity = Severity::note;
  std::string code;
  std::string message;
  std::vector<ScenarioEdit> remedies;  // where one is definite enough to apply
};
using Findings = std::vector<Finding>;

inline bool workable(const Findings& findings) {
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::error) return false;
  }
  return true;
}

}  // namespace flopcast::core
