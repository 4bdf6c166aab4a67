#include "models/schema/catalog.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

std::string text_at(const Value& object, std::string_view key, const std::string& otherwise = "") {
  const Value* value = object.find(key);
  return value != nullptr && value->is(Value::Type::text) ? value->text() : otherwise;
}

void expect_object(const Value& value, const std::string& key) {
  if (!value.is(Value::Type::object)) {
    throw InputError(key, std::string(clipped(value.brief())) + " is not an object. Write {...}.", value.origin);
  }
}

FigureKind figure_kind(const Value& group, const std::string& key) {
  const std::string word = text_at(group, "kind", "user");
  if (const auto kind = named<FigureKind>(normalized(word))) return *kind;
  const auto kinds = names_of(FigureKind{});
  const std::vector<std::string> allowed(kinds.begin(), kinds.end());
  throw InputError(key, '"' + word + "\" is no kind of figure. " + suggestion(word, allowed), group.origin);
}

}  // namespace

struct Catalog::PartsRead {
  std::mutex mutex;
  std::map<std::pair<std::type_index, std::string>, std::shared_ptr<const void>> parts;
};

std::shared_ptr<const void> Catalog::read_before(std::type_index type, const std::string& id) const {
  if (!read_) return nullptr;
  const std::lock_guard lock(read_->mutex);
  const auto found = read_->parts.find({type, id});
  return found == read_->parts.end() ? nullptr : found->second;
}

void Catalog::keep_read(std::type_index type, const std::string& id, std::shared_ptr<const void> part) const {
  if (!read_) return;
  const std::lock_guard lock(read_->mutex);
  read_->parts[{type, id}] = std::move(part);
}

void Catalog::add(const Value& file) {
  expect_object(file, "catalog");
  if (const Value* sources = file.find("sources")) sources_ = std::make_shared<Value>(overlaid(*sources_, *sources));
  if (const std::string version = text_at(file, "version"); !version.empty()) {
    version_ += version_.empty() ? version : "+" + version;
  }
  for (const auto& [kind, parts] : file.members()) {
    if (kind == "sources" || kind == "version") continue;
    expect_object(parts, kind);
    for (const auto& [id, part] : parts.members())
      put(kind, id, flattened(part, std::string(kind).append(".").append(id)));
  }
}

Value Catalog::flattened(const Value& part, const std::string& key) const {
  expect_object(part, key);
  Value fields = part;
  fields.erase("figures");
  const Value* groups = part.find("figures");
  if (groups == nullptr) return fields;
  if (!groups->is(Value::Type::list)) throw InputError(key + ".figures", "is not a list. Write [...].", groups->origin);
  for (const Value& group : groups->items()) {
    expect_object(group, key + ".figures");
    const std::string source = text_at(group, "source");
    const Value& listed = sources_->find(source) != nullptr ? *sources_->find(source) : group;
    const auto provenance = std::make_shared<const Provenance>(Provenance{
        figure_kind(group, key), text_at(listed, "title", source), text_at(group, "date", text_at(listed, "date"))});
    for (const auto& [field, value] : group.members()) {
      if (field != "source" && field != "kind" && field != "date")
        fields.set(field, value).origin.provenance = provenance;
    }
  }
  return fields;
}

void Catalog::put(const std::string& kind, const std::string& id, const Value& fields) {
  read_ = std::make_shared<PartsRead>();
  std::vector<Entry>& entries = parts_[kind];
  const auto present = std::ranges::find(entries, spelled(kind, id).value_or(id), &Entry::id);
  if (present == entries.end()) {
    entries.push_back({id, std::make_shared<const Value>(fields)});
    return;
  }
  Value changes = fields;
  if (normalized(text_at(changes, "base")) == normalized(id)) changes.erase("base");
  present->fields = std::make_shared<const Value>(overlaid(*present->fields, changes));
}

void Catalog::set(const std::string& kind, const std::string& id, std::string_view key, Value value) {
  put(kind, id, Value::object({{std::string(key), std::move(value)}}));
}

std::vector<std::string> Catalog::kinds() const {
  std::vector<std::string> result;
  result.reserve(parts_.size());
  for (const auto& [kind, entries] : parts_) result.push_back(kind);
  return result;
}

std::vector<std::string> Catalog::ids(std::string_view kind) const {
  std::vector<std::string> result;
  if (const auto found = parts_.find(kind); found != parts_.end()) {
    for (const Entry& each : found->second) result.push_back(each.id);
  }
  return result;
}

const Catalog::Entry* Catalog::entry(std::string_view kind, std::string_view id) const {
  const auto found = parts_.find(kind);
  if (found == parts_.end()) return nullptr;
  const std::vector<Entry>& entries = found->second;
  auto match = std::ranges::find(entries, id, &Entry::id);
  if (match == entries.end())
    match = std::ranges::find(entries, normalized(id), [](const Entry& e) { return normalized(e.id); });
  return match == entries.end() ? nullptr : &*match;
}

std::optional<std::string> Catalog::spelled(std::string_view kind, std::string_view id) const {
  const Entry* found = entry(kind, id);
  return found != nullptr ? std::optional(found->id) : std::nullopt;
}

std::vector<std::string> Catalog::lineage(std::string_view kind, std::string_view id) const {
  std::vector<std::string> line;
  for (const Entry* part = entry(kind, id); part != nullptr;) {
    line.push_back(part->id);
    const Value* base = part->fields->find("base");
    if (base == nullptr) break;
    const std::string key = std::string(kind) + "." + part->id + ".base";
    part = entry(kind, base->text());
    if (part == nullptr) {
      throw InputError(key, base->brief() + " is not in the catalog. " + suggestion(base->text(), ids(kind)),
                       base->origin);
    }
    if (std::ranges::count(line, part->id) > 0) {
      throw InputError(key, base->brief() + " makes a cycle of bases. Base one of them on another part.", base->origin);
    }
  }
  return line;
}

std::optional<Value> Catalog::find(std::string_view kind, std::string_view id) const {
  const std::vector<std::string> line = lineage(kind, id);
  if (line.empty()) return std::nullopt;
  Value fields = *entry(kind, line.back())->fields;
  for (auto part = line.rbegin() + 1; part != line.rend(); ++part) {
    Value own = *entry(kind, *part)->fields;
    own.erase("base");
    fields = overlaid(std::move(fields), own);
  }
  return fields;
}

}  // namespace flopcast::core
