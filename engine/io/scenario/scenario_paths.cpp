#include "engine/io/scenario/scenario_paths.hpp"

#include <filesystem>

#include "models/scenario/scenario.hpp"
#include "models/schema/reading.hpp"

namespace flopcast::core {
namespace {

void rewrite_paths(Value& value, const Record& record, const PathRewrite& rewrite);

void rewrite_paths(Value& value, const Field* field, const PathRewrite& rewrite) {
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

void rewrite_paths(Value& value, const Record& record, const PathRewrite& rewrite) {
  for (Member& member : value.members()) rewrite_paths(member.value, record.find(member.key), rewrite);
}

PathRewrite listed_in(std::vector<std::string>& files) {
  return [&files](const Value& value) {
    const std::string path = Reading::path(value).path;
    std::error_code unknown;
    // Only a model's config may be named by its folder.
    files.push_back(std::filesystem::is_directory(path, unknown) ? path + "/config.json" : path);
    return value.text();
  };
}

}  // namespace

void rewrite_paths(Value& scenario, const PathRewrite& rewrite) {
  rewrite_paths(scenario, Scenario::record(), rewrite);
}

std::vector<std::string> files_named(const Document& document) {
  std::vector<std::string> files = document.extended;
  Value merged = document.merged();
  rewrite_paths(merged, listed_in(files));
  return files;
}

std::vector<std::string> files_named(std::string_view key, const Value& value) {
  std::vector<std::string> files;
  Value copy = value;
  rewrite_paths(copy, Scenario::record().at_path(key), listed_in(files));
  return files;
}

}  // namespace flopcast::core
