#pragma once
#include <fmt/core.h>

#include "models/base/finding.hpp"

// For findings to say what would mend them. A remedy is only text: nothing is simulated to make one.
namespace flopcast::core {

// "null" brings back the default.
template <class Setting>
ScenarioEdit remedy_setting(std::string label, std::string key, const Setting& value) {
  return {std::move(label), {{std::move(key), fmt::format("{}", value)}}};
}

inline ScenarioEdit repair_of_faults() { return remedy_setting("Remove the faults", "cluster.faults", "null"); }

inline std::vector<ScenarioEdit> remedy_if(bool applies, ScenarioEdit remedy) {
  if (!applies) return {};
  return {std::move(remedy)};
}

// What a finding's message ends with, and the same as edits.
struct WayOut {
  std::string text;
  std::vector<ScenarioEdit> remedies;
};

}  // namespace flopcast::core
