#include "models/schema/reading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <tuple>
#include <utility>

#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/range_text.hpp"

namespace flopcast::core {
namespace {

using Type = Value::Type;

constexpr std::size_t most_problems = 100;

InputError refusal(const Value& value, std::string_view why) {
  return {"", fmt::format("{} {}", clipped(value.brief()), why), value.origin};
}

bool left_open(const Value& value) {
  return value.is(Type::null) || (value.is(Type::text) && normalized(value.text()) == "auto");
}

void find_key(const Record& record, const std::string& above, std::string_view key, std::vector<std::string>& paths) {
  for (const Field& field : record.fields) {
    if (field.key == key) paths.push_back(above + field.key);
    if (field.record != nullptr && !field.list) find_key(*field.record, above + field.key + ".", key, paths);
  }
}

// An unknown key is either misspelt or in the wrong section.
std::string remedy_for(std::string_view key, const Record& record, const Record& outermost) {
  std::vector<std::string> keys, paths;
  keys.reserve(record.fields.size());
  for (const Field& field : record.fields) keys.push_back(field.key);
  find_key(outermost, "", key, paths);
  if (paths.empty()) return suggestion(key, keys);
  const auto depth = [](const std::string& path) { return std::ranges::count(path, '.'); };
  const auto shallowest = depth(std::ranges::min(paths, {}, depth));
  std::erase_if(paths, [&](const std::string& path) { return depth(path) > shallowest; });
  if (const std::string* near = nearest(key, keys)) paths.insert(paths.begin(), *near);
  return "Did you mean \"" + joined(paths, "\" or \"") + "\"?";
}

// Setting a key below a bare value keeps that value as "base", which for a record means its shorthand.
Value with_shorthand_spelled(Value fields, std::string_view shorthand) {
  const Value* base = fields.find("base");
  if (base == nullptr || shorthand.empty()) return fields;
  if (fields.find(shorthand) == nullptr) fields.set(shorthand, *base);
  fields.erase("base");
  return fields;
}

std::string wanted_range(const Field& field) {
  const bool share = field.rules.max == 1 && field.type == FieldType::number;
  return "Give " + range_of(field) + (share ? ", or a string such as \"80%\"." : ".");
}

}  // namespace

std::string Reading::key_below(std::string_view key) const {
  return std::string(key_).append(key_.empty() || key.empty() ? "" : ".").append(key);
}

void Reading::refuse(std::string_view key, std::string message) {
  if (problems_.size() < most_problems) problems_.push_back({{}, key_below(key), std::move(message)});
}

void Reading::fill_from_catalog(Value& fields, std::string_view kind) const {
  const Value defaults = library_.catalog.find(kind, "default").value();
  for (const auto& [key, figure] : defaults.members()) {
    const Value* given = fields.find(key);
    if (key != "name" && (given == nullptr || left_open(*given))) fields.set(key, figure);
  }
}

void Reading::throw_problems() const {
  if (problems_.empty()) return;
  std::vector<Problem> in_order = problems_;
  std::ranges::stable_sort(in_order, {}, [](const Problem& problem) {
    const Origin& origin = problem.origin;
    return std::tuple(!origin.file, origin.file ? std::string_view(*origin.file) : "", origin.line, origin.column);
  });
  throw InputError(std::move(in_order));
}

void Reading::guarded(const Value& at, const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    for (Problem problem : error.problems()) {
      const bool in_another_file = problem.origin.file && problem.origin.file != at.origin.file && !problem.key.empty();
      if (!in_another_file) problem.key = key_below(problem.key);
      if (!problem.origin.file) problem.origin = at.origin;
      if (problems_.size() < most_problems) problems_.push_back(std::move(problem));
    }
  }
}

void Reading::below(std::string_view key, const Value& at, const std::function<void()>& action) {
  if (problems_.size() >= most_problems) return;
  const std::size_t outer = key_.size();
  key_.append(key_.empty() || key.empty() ? "" : ".").append(key);
  guarded(at, action);
  key_.resize(outer);
}

std::string Reading::unchanged_id(const Value& given, const FieldRules& rules) {
  return left_open(given) ? std::string(rules.fallback) : given.is(Type::text) ? given.text() : "";
}

Value Reading::record_fields(const Value& given, const FieldRules& rules) {
  if (given.is(Type::object)) return with_shorthand_spelled(given, rules.shorthand);
  Value fields = Value::object();
  fields.origin = given.origin;
  if (left_open(given)) return fields;
  if (rules.shorthand.empty() || given.is(Type::list)) throw refusal(given, "is not an object. Write {...}.");
  fields.set(rules.shorthand, given);
  return fields;
}

Value Reading::part_fields(Part& part, std::string_view kind, const Value& given, const FieldRules& rules) const {
  if (!given.is(Type::text) && !given.is(Type::object) && !given.is(Type::null)) {
    throw refusal(given, "is neither a catalog id nor an object. " + suggestion("", library_.catalog.ids(kind)));
  }
  const bool open = left_open(given) && !rules.fallback.empty();
  Value fields = given.is(Type::object) ? given : Value::object();
  if (given.is(Type::text) && !open) fields.set("base", given);
  const Value id = fields.find("base") != nullptr ? *fields.find("base") : Value(rules.fallback);
  fields.erase("base");
  if (!id.text().empty() || !id.is(Type::text) || (given.is(Type::text) && !open)) {
    std::optional<Value> base = library_.catalog.find(kind, text(id));
    if (!base) throw refusal(id, "is not in the catalog. " + suggestion(text(id), library_.catalog.ids(kind)));
    part.id = *library_.catalog.spelled(kind, text(id));
    fields = overlaid(std::move(*base), fields);
  }
  fields.origin = given.origin;
  part.name = part.id.empty() ? "custom" : part.id;
  for (const auto& [key, value] : fields.members()) part.provenances.emplace_back(key, value.origin.provenance);
  return fields;
}

void Reading::read_fields(void* owner, const Record& record, const Value& fields) {
  if (outermost_ == nullptr) outermost_ = &record;
  for (const Member& member : fields.members()) {
    if (record.find(member.key) != nullptr) continue;
    below(clipped(member.key), member.value, [&] {
      throw InputError("", fmt::format("unknown key, set to {}. {}", clipped(member.value.brief()),
                                       remedy_for(member.key, record, *outermost_)));
    });
  }
  Value absent;
  absent.origin = fields.origin;
  for (const Field& field : record.fields) {
    const Value* given = fields.find(field.key);
    const bool left_out = given == nullptr || given->is(Type::null) || (field.optional && left_open(*given));
    // An absent record still has defaults to load and fields to require.
    const bool read_anyway = field.record != nullptr && !field.optional && !field.list;
    if (left_out && !field.rules.required && !read_anyway) continue;
    below(field.key, left_out ? absent : *given, [&] {
      if (left_out && field.rules.required) throw InputError("", "missing, and it is required. " + field.help);
      field.read(owner, field, left_out ? absent : *given, *this);
    });
  }
}

void Reading::each_item(const Value& value, const std::function<void(const Value&)>& read_item) {
  if (!value.is(Type::list)) return read_item(value);
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    below(std::to_string(i), value.items()[i], [&] { read_item(value.items()[i]); });
  }
}

double Reading::number(const Field& field, const Value& value) {
  if (!value.is(Type::number) && !value.is(Type::text)) throw refusal(value, "is not a number. " + wanted_range(field));
  const double number = value.is(Type::text) ? read_quantity(value.text(), field.unit) : value.number();
  const bool in_range = number >= field.rules.min && number <= field.rules.max;
  if (!in_range || (field.rules.positive && number == 0)) {
    throw refusal(value, "is out of range. " + wanted_range(field));
  }
  if (field.type != FieldType::integer) return number;
  // "1.1k" comes to a hair over 1100.
  if (std::abs(number - std::round(number)) > 1e-15 * std::abs(number))
    throw refusal(value, "is not a whole number. Round it.");
  return std::round(number);
}

bool Reading::flag(const Value& value) {
  if (value.is(Type::flag)) return value.flag();
  const std::string word = normalized(value.text());
  if (word != "true" && word != "false") throw refusal(value, "is not a switch. Write true or false.");
  return word == "true";
}

std::string Reading::text(const Value& value) {
  if (value.is(Type::number)) return value.brief();
  if (!value.is(Type::text)) throw refusal(value, "is not text. Put it in double quotes.");
  return value.text();
}

FilePath Reading::path(const Value& value) {
  const std::string given = text(value);
  if (given.empty() || !value.origin.file) return {given};
  return {(std::filesystem::path(*value.origin.file).parent_path() / given).string()};
}

int Reading::choice(const Field& field, const Value& value) {
  const std::string word = value.is(Type::text) ? value.text() : value.brief();
  for (std::size_t i = 0; i < field.choices.size(); ++i) {
    if (normalized(field.choices[i]) == normalized(word)) return static_cast<int>(i);
  }
  throw refusal(value, "is not one of the choices. " + suggestion(word, field.choices));
}

}  // namespace flopcast::core
