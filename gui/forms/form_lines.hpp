#pragma once
#include <set>

#include "engine/present/settings.hpp"
#include "gui/qt_text.hpp"

// Which settings a form lists, and in what order.
namespace flopcast::gui {

struct FormLine {
  std::string label;
  const Setting* setting = nullptr;  // null for a heading
  int depth = 0;
  bool foldable = false, unfolded = false;
};
using FormLines = std::vector<FormLine>;

// The few that matter most, then any others that the scenario sets or that are `wrong`.
FormLines essential_lines(const std::vector<Setting>& settings, const std::set<std::string>& wrong);
// Those whose key, label or help holds the words.
FormLines matching_lines(const std::vector<Setting>& settings, std::string_view words);
// All of them, as a tree that is open at the `unfolded` keys.
FormLines tree_lines(const std::vector<Setting>& settings, const std::set<std::string>& unfolded);

}  // namespace flopcast::gui
