#include "engine/io/scenario/scenario_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/scenario/resolved.hpp"
#include "models/schema/reading.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t longest_chain = 32;

Value scenario_object(Value value) {
  if (value.is(Value::Type::object)) return value;
  throw InputError("", R"(a scenario is an object, such as {"cluster": {"gpu": "h100-sxm", "gpus": 64}}.)",
                   value.origin);
}

// The file that `extends` names, which must exist and not be one of the `chain` that led to it.
std::string parent_path(const Value& extends, const std::vector<std::string>& chain) {
  const auto refusal = [&extends](const std::string& why) {
    return InputError("extends", fmt::format("{} {}", clipped(extends.brief()), why), extends.origin);
  };
  if (!extends.is(Value::Type::text) || extends.text().empty()) throw refusal("is not a path. Name one scenario file.");
  std::string path = Reading::path(extends).path;
  std::error_code unknown;
  if (!std::filesystem::exists(path, unknown)) {
    throw refusal("was not found at " + path + ". Give a path relative to the file that names it.");
  }
  const auto same = [&](const std::string& other) { return std::filesystem::equivalent(path, other, unknown); };
  if (std::ranges::any_of(chain, same)) {
    throw refusal(fmt::format("makes a cycle: {} -> {}. Remove one of these links.", joined(chain, " -> "), path));
  }
  if (chain.size() >= longest_chain)
    throw refusal(fmt::format("makes a chain of over {} files. Merge some.", longest_chain));
  return path;
}

Value inherited_by(const Value& scenario, std::vector<std::string>& chain) {
  const Value* extends = scenario.find("extends");
  if (extends == nullptr || extends->is(Value::Type::null)) return Value::object();
  chain.push_back(parent_path(*extends, chain));
  const Value parent = scenario_object(read_json(chain.back()));
  check_version(parent);
  return overlaid(inherited_by(parent, chain), parent);
}

void set_origins(Value& value, const Origin& origin) {
  value.origin = origin;
  for (Value& item : value.items()) set_origins(item, origin);
  for (Member& member : value.members()) set_origins(member.value, origin);
}

Value json_or_text(std::string_view text, const Origin& origin) {
  // "512 # nodes" and "1,024" are text, whatever a lenient parser makes of them.
  const bool structured = text.starts_with('{') || text.starts_with('[');
  if (!structured && !text.starts_with('"') && text.find_first_of(" #/,") != text.npos) return decoded(text);
  try {
    return parse_json(decoded(text), "");
  } catch (const InputError& error) {
    if (!structured) return decoded(text);
    throw InputError("", fmt::format("{} is not JSON: {}", clipped(text), error.what()), origin);
  }
}

}  // namespace

Document load_document(const std::string& path) { return parse_document(read_text(path, most_json_bytes), path); }

Document parse_document(std::string_view text, const std::string& path) {
  Document document;
  if (path != "-") document.path = path;
  document.own = scenario_object(parse_json(text, shown_path(path.empty() ? "-" : path)));
  follow_extends(document);
  return document;
}

void follow_extends(Document& document) {
  std::vector<std::string> chain;
  if (!document.path.empty()) chain.push_back(document.path);
  document.inherited = inherited_by(document.own, chain);
  document.extended.assign(chain.begin() + (document.path.empty() ? 0 : 1), chain.end());
}

Value parse_setting(std::string_view text, const std::string& source) {
  const Origin origin = source.empty() ? Origin{} : file_origin(source);
  Value value = json_or_text(trimmed(text), origin);
  set_origins(value, origin);
  return value;
}

Value parse_setting_for(std::string_view key, std::string_view text, const std::string& source) {
  Value value = parse_setting(text, source);
  const Field* field = Scenario::record().at_path(key);
  if (!value.is(Value::Type::number) || field == nullptr ||
      (field->type != FieldType::text && field->type != FieldType::path))
    return value;
  Value as_typed = trimmed(text);
  as_typed.origin = value.origin;
  return as_typed;
}

void apply_setting(Document& document, std::string_view key, std::string_view text, const std::string& source) {
  const Value value = parse_setting_for(key, text, source);
  // A null is kept where it must hide an inherited value, or be refused as an unknown key.
  const bool unknown = Scenario::record().at_path(key) == nullptr && document.own.at_path(key) == nullptr;
  try {
    if (value.is(Value::Type::null) && !is_digit(key.empty() ? 0 : key.back()) &&
        (unknown || (key != "extends" && document.inherited.at_path(key) != nullptr))) {
      document.store(key, value);
    } else {
      document.set(key, value);
    }
  } catch (const InputError& error) {
    throw InputError(error.problems().front().key, error.problems().front().message, value.origin);
  }
  if (key == "extends") follow_extends(document);
}

}  // namespace flopcast::core
