#include "engine/io/scenario_writer.hpp"

#include <filesystem>

#include "engine/io/json.hpp"
#include "engine/io/json_patch.hpp"
#include "models/scenario.hpp"
#include "models/schema/reading.hpp"

namespace flopcast::core {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const std::string& file) { return fs::weakly_canonical(fs::absolute(file).parent_path()); }

std::string path_from(const fs::path& folder, const Value& path) {
  const fs::path given = path.text();
  if (given.empty() || (path.origin.file && given.is_relative() && folder_of(*path.origin.file) == folder)) {
    return path.text();
  }
  const fs::path relative = fs::proximate(fs::absolute(Reading::path(path).path), folder);
  // A file picked in a dialog travels with the scenario if it lies beside it. One written in full stays so.
  const bool picked_beside = path.origin.line == 0 && *relative.begin() != "..";
  return given.is_relative() || picked_beside ? relative.generic_string() : path.text();
}

void move_paths(Value& value, const Record& record, const fs::path& folder);

void move_paths(Value& value, const Field* field, const fs::path& folder) {
  if (field == nullptr) return;
  if (value.is(Value::Type::list)) {
    for (Value& item : value.items()) move_paths(item, field, folder);
  } else if (field->record != nullptr && value.is(Value::Type::object)) {
    move_paths(value, *field->record, folder);
  } else if (field->record != nullptr) {
    move_paths(value, field->record->find(field->rules.shorthand), folder);
  } else if (field->type == FieldType::path && value.is(Value::Type::text)) {
    value = path_from(folder, value);
  }
}

void move_paths(Value& value, const Record& record, const fs::path& folder) {
  for (Member& member : value.members()) move_paths(member.value, record.find(member.key), folder);
}

}  // namespace

std::string scenario_text(const Document& document, std::string_view original, const std::string& path) {
  Value own = document.own;
  move_paths(own, Scenario::record(), folder_of(path));
  return original.empty() ? json_text(own) : patched_json(original, own);
}

}  // namespace flopcast::core
