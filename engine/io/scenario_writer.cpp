#include "engine/io/scenario_writer.hpp"

#include <filesystem>
#include <functional>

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

using Rewrite = std::function<std::string(const Value& path)>;

void rewrite_paths(Value& value, const Record& record, const Rewrite& rewrite);

void rewrite_paths(Value& value, const Field* field, const Rewrite& rewrite) {
  if (field == nullptr) return;
  if (value.is(Value::Type::list)) {
    for (Value& item : value.items()) rewrite_paths(item, field, rewrite);
  } else if (field->record != nullptr && value.is(Value::Type::object)) {
    rewrite_paths(value, *field->record, rewrite);
  } else if (field->record != nullptr) {
    rewrite_paths(value, field->record->find(field->rules.shorthand), rewrite);
  } else if (field->type == FieldType::path && value.is(Value::Type::text)) {
    value = rewrite(value);
  }
}

void rewrite_paths(Value& value, const Record& record, const Rewrite& rewrite) {
  for (Member& member : value.members()) rewrite_paths(member.value, record.find(member.key), rewrite);
}

}  // namespace

std::string scenario_text(const Document& document, std::string_view original, const std::string& path) {
  Value own = document.own;
  rewrite_paths(own, Scenario::record(),
                [folder = folder_of(path)](const Value& each) { return path_from(folder, each); });
  return original.empty() ? json_text(own) : patched_json(original, own);
}

Value portable_scenario(const Document& document) {
  Value own = document.own;
  rewrite_paths(own, Scenario::record(), [](const Value& path) {
    return path.text().empty() ? "" : fs::weakly_canonical(fs::absolute(Reading::path(path).path)).string();
  });
  return own;
}

}  // namespace flopcast::core
