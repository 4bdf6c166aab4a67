#pragma once
#include <string>
#include <vector>

#include "models/base/choice.hpp"

namespace flopcast::core {

// An error means that the design cannot work.
enum class Severity { note, warning, error };
constexpr auto names_of(Severity) { return names("note", "warning", "error"); }

// The message quantifies the problem and names the remedy.
struct Finding {
  Severity severity = Severity::note;
  std::string code;
  std::string message;
};
using Findings = std::vector<Finding>;

inline bool workable(const Findings& findings) {
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::error) return false;
  }
  return true;
}

}  // namespace flopcast::core
