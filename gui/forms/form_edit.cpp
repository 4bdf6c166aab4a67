#include "gui/forms/form_edit.hpp"

#include <QStringList>
#include <algorithm>

#include "engine/io/files/text_file.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "gui/forms/list_rows.hpp"
#include "models/scenario/scenario.hpp"

namespace flopcast::gui {
namespace {

using Type = Value::Type;

// The outermost first.
std::vector<const Setting*> groups_above(const std::vector<Setting>& settings, const std::string& key) {
  const auto group =
      std::ranges::find_if(settings, [&key](const Setting& each) { return key.starts_with(each.key + "."); });
  if (group == settings.end()) return {};
  std::vector<const Setting*> groups = groups_above(group->children, key);
  groups.insert(groups.begin(), &*group);
  return groups;
}

// Writes out a shorthand, a list of one, or a part that was chosen by default, so that a key can be set below it.
void spell_out(const Setting& group, Document& document) {
  const Value merged = document.merged();
  const Value* found = merged.at_path(group.key);
  const Value given = found != nullptr ? *found : Value();
  if (group.is_list_of_groups()) {
    if (given.is(Type::null)) document.set(group.key, group.resolved);
    if (!given.is(Type::null) && !given.is(Type::list)) document.set(group.key, Value::list({given}));
  } else if (group.field->type == FieldType::part) {
    const bool picked_by_the_program = group.field->optional && given.is(Type::null);
    if (picked_by_the_program) document.set(group.key, group.resolved);
  } else if (group.own && !given.is(Type::null) && !document.own.at_path(group.key)->is(Type::object)) {
    const Value bare = *document.own.at_path(group.key);
    const std::string shorthand(group.field->rules.shorthand);
    document.set(group.key, shorthand.empty() ? Value::object() : Value::object({{shorthand, bare}}));
  }
}

// Leaves no empty object behind, and no {"base": id} where the id will do.
void tidy(const Setting& group, Document& document) {
  const Value* own = document.own.at_path(group.key);
  // An empty list stays only to hide one that is inherited.
  if (own != nullptr && *own == Value::list() && document.inherited.at_path(group.key) == nullptr)
    return document.set(group.key, {});
  if (own == nullptr || !own->is(Type::object) || group.item) return;
  if (own->members().empty()) return document.set(group.key, {});
  if (own->members().size() == 1 && own->find("base") != nullptr) document.set(group.key, *own->find("base"));
}

Value value_of(const std::string& key, const std::string& text, const std::string& home) {
  if (text.empty()) return {};
  const Field* field = Scenario::record().at_path(key);
  const bool bare_list = field->list && text.find(',') != text.npos && text.find_first_of("[{\"") == text.npos;
  // Among numbers, a comma with no space after it groups thousands.
  const bool numeric = field->type == FieldType::number || field->type == FieldType::integer;
  if (bare_list) {
    return Value::list_of(qt(text).split(numeric ? ", " : ",", Qt::SkipEmptyParts),
                          [&home](const QString& item) { return parse_setting(item.toStdString(), home); });
  }
  if (field->list || (field->type != FieldType::text && field->type != FieldType::path))
    return parse_setting(text, home);
  Value verbatim(text);
  if (!home.empty()) verbatim.origin = file_origin(home);
  return verbatim;
}

}  // namespace

Document after_typing(Document document, const std::vector<Setting>& settings, const std::string& key,
                      const std::string& text, const std::string& home) {
  std::vector<const Setting*> groups = groups_above(settings, key);
  for (const Setting* group : groups) spell_out(*group, document);
  const ListKind* list = list_holding(key);
  if (list != nullptr && text == "{}" && groups.back()->key == list->key) {
    add_row(document, settings, list->key);
  } else {
    document.set(key, value_of(key, text, home));
    keep_one_form(document, key);
    follow_new_name(document, settings, key);
  }
  std::ranges::reverse(groups);
  for (const Setting* group : groups) tidy(*group, document);
  if (key == "extends") follow_extends(document);
  return document;
}

}  // namespace flopcast::gui
