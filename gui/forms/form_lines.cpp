#include "gui/forms/form_lines.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "gui/forms/list_rows.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::gui {
namespace {

constexpr std::size_t most_matches = 30;

using Wanted = std::function<bool(const Setting&)>;

bool has_editor(const Setting& setting) {
  return !setting.is_group() || setting.field->type == FieldType::part || setting.field->list;
}

// A group's own settings come under one heading, before those of the groups inside it.
void add_grouped(const std::vector<Setting>& settings, const std::string& heading, const Wanted& wanted,
                 FormLines& lines) {
  bool headed = false;
  for (const Setting& setting : settings) {
    if (!has_editor(setting) || !wanted(setting) || (setting.item && setting.field->type == FieldType::record))
      continue;
    if (!std::exchange(headed, true)) lines.push_back({heading.empty() ? "Scenario" : heading});
    lines.push_back({setting.label, &setting});
  }
  for (const Setting& group : settings) {
    if (group.item && group.field->type == FieldType::record && wanted(group)) {
      // Its own row, which can remove it, heads its settings.
      const std::size_t first = lines.size();
      add_grouped(group.children, group.label, wanted, lines);
      if (first < lines.size() && lines[first].setting == nullptr)
        lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(first));
      lines.insert(lines.begin() + static_cast<std::ptrdiff_t>(first), {group.label, &group});
      continue;
    }
    const bool short_heading = heading.empty() || heading == "Cluster" || group.item;
    add_grouped(group.children, short_heading ? group.label : heading + " › " + group.label, wanted, lines);
  }
}

void add_primary(const std::vector<Setting>& all, const std::vector<Setting>& settings, const std::string& group,
                 FormLines& lines) {
  static const std::map<std::string, std::string> headings{
      {"cluster", "Hardware"}, {"model", "Work"}, {"serving", "Service"}, {"finance", "Money"}};
  for (const Setting& setting : settings) {
    if (setting.key == "plan" || setting.is_list_of_groups() || !applies(all, setting.key)) continue;
    // It would look like the cluster's own.
    if (setting.key == "demand.measured_fabric") continue;
    if (const auto heading = headings.find(setting.key); heading != headings.end()) lines.push_back({heading->second});
    if (setting.field->rules.primary && has_editor(setting)) {
      lines.push_back({setting.field->key == "kind" ? group : setting.label, &setting});
    }
    add_primary(all, setting.children, setting.label, lines);
  }
}

void add_tree(const std::vector<Setting>& settings, int depth, const std::set<std::string>& unfolded,
              FormLines& lines) {
  for (const Setting& setting : settings) {
    const bool open = unfolded.contains(setting.key);
    lines.push_back({setting.label, &setting, depth, setting.is_group(), open});
    if (open) add_tree(setting.children, depth + 1, unfolded, lines);
  }
}

}  // namespace

FormLines essential_lines(const std::vector<Setting>& settings, const std::set<std::string>& wrong) {
  FormLines lines;
  add_primary(settings, settings, "", lines);
  const FormLines primary = lines;
  const auto wanted = [&](const Setting& setting) {
    if (std::ranges::count(primary, &setting, &FormLine::setting) > 0) return false;
    // The planner's limits have a form of their own, and lists their tables.
    const bool set = !setting.given.is(Value::Type::null) && list_holding(setting.key) == nullptr &&
                     setting.key != "version" && !setting.key.starts_with("plan.");
    return set || wrong.contains(setting.key);
  };
  add_grouped(settings, "", wanted, lines);
  return lines;
}

FormLines matching_lines(const std::vector<Setting>& settings, std::string_view words) {
  const auto wanted = [sought = normalized(words)](const Setting& setting) {
    return normalized(setting.key + "," + setting.label + "," + setting.field->help).find(sought) != std::string::npos;
  };
  FormLines lines;
  add_grouped(settings, "", wanted, lines);
  if (lines.empty()) lines.push_back({"No setting matches"});
  // Each row takes milliseconds to make, at every key press.
  if (lines.size() > most_matches) {
    lines.resize(most_matches);
    lines.push_back({"There are more: keep typing"});
  }
  return lines;
}

FormLines tree_lines(const std::vector<Setting>& settings, const std::set<std::string>& unfolded) {
  FormLines lines;
  add_tree(settings, 0, unfolded, lines);
  return lines;
}

}  // namespace flopcast::gui
