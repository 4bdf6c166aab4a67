#include "gui/stray_keys.hpp"

#include <algorithm>

#include "engine/io/scenario/scenario_file.hpp"
#include "models/base/spelling.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::gui {
namespace {

std::string key_in(const std::string& group, const std::string& name) {
  return group.empty() ? name : group + "." + name;
}

// The nearest the top, for a key that is in the wrong section.
std::string proper_place(const std::string& name) {
  std::vector<std::pair<std::string, const Record*>> records{{"", &Scenario::record()}};
  for (std::size_t i = 0; i < records.size(); ++i) {
    const auto [group, record] = records[i];
    if (record->find(name) != nullptr) return key_in(group, name);
    for (const Field& field : record->fields) {
      if (field.type == FieldType::record && !field.list) records.emplace_back(key_in(group, field.key), field.record);
    }
  }
  return "";
}

std::string key_meant(const std::string& group, const std::string& name, const Record& record) {
  if (!name.empty() && !name.ends_with('.') && record.at_path(name) != nullptr) return key_in(group, name);
  std::vector<std::string> keys;
  std::ranges::transform(record.fields, std::back_inserter(keys), &Field::key);
  if (std::string elsewhere = proper_place(name); !elsewhere.empty()) return elsewhere;
  const std::string* near = nearest(name, keys);
  return near != nullptr ? key_in(group, *near) : "";
}

void take_strays_below(Value& object, const Record& record, const std::string& group, bool has_base,
                       std::vector<StrayKey>& strays) {
  const auto is_stray = [&](const Member& member) {
    return record.find(member.key) == nullptr && !(has_base && member.key == "base") &&
           !(group.empty() && member.key == "$schema");
  };
  for (Member& member : object.members()) {
    if (is_stray(member)) strays.push_back({group, member.key, member.value, key_meant(group, member.key, record)});
    const Field* field = record.find(member.key);
    if (field == nullptr || field->record == nullptr) continue;
    const std::string key = key_in(group, member.key);
    const bool based = field->type == FieldType::part || !field->rules.shorthand.empty();
    take_strays_below(member.value, *field->record, key, based, strays);
    for (std::size_t i = 0; i < member.value.items().size(); ++i)
      take_strays_below(member.value.items()[i], *field->record, key_in(key, std::to_string(i)), based, strays);
  }
  std::erase_if(object.members(), is_stray);
}

}  // namespace

std::vector<StrayKey> take_stray_keys(Document& document) {
  std::vector<StrayKey> strays;
  take_strays_below(document.inherited, Scenario::record(), "", false, strays);
  for (StrayKey& stray : strays) stray.inherited = true;
  take_strays_below(document.own, Scenario::record(), "", false, strays);
  for (StrayKey& stray : strays) {
    if (!stray.meant.empty() && document.own.at_path(stray.meant) != nullptr) stray.meant.clear();
  }
  return strays;
}

Document with_stray_removed(Document document, const StrayKey& stray) {
  // By way of its group, since a name with dots in it is no path.
  const Value* found = stray.group.empty() ? &document.own : document.own.at_path(stray.group);
  if (found == nullptr) return document;
  Value group = *found;
  group.erase(stray.name);
  if (stray.group.empty()) {
    document.own = std::move(group);
  } else {
    document.set(stray.group, std::move(group));
  }
  return document;
}

Document with_stray_renamed(Document document, const StrayKey& stray) {
  document = with_stray_removed(std::move(document), stray);
  document.set(stray.meant, stray.value);
  if (stray.meant == "extends") follow_extends(document);
  return document;
}

}  // namespace flopcast::gui
