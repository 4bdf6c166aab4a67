#include "models/schema/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "models/base/format.hpp"

namespace flopcast::core {

Value::Value() = default;
Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

Value::Value(bool flag) : type_(Type::flag), number_(flag ? 1 : 0) {}
Value::Value(double number) {
  if (!std::isfinite(number)) return;
  type_ = Type::number;
  number_ = number;
}
Value::Value(std::string text) : type_(Type::text), text_(std::move(text)) {}
Value::Value(std::string_view text) : Value(std::string(text)) {}
Value::Value(const char* text) : Value(std::string(text)) {}

Value Value::list(std::vector<Value> items) {
  Value result;
  result.type_ = Type::list;
  result.items_ = std::move(items);
  return result;
}

Value Value::object(std::initializer_list<Member> members) {
  Value result;
  result.type_ = Type::object;
  result.members_ = members;
  return result;
}

Value Value::object() { return object({}); }

const Value* Value::find(std::string_view key) const {
  const auto found = std::ranges::find(members_, key, &Member::key);
  return found == members_.end() ? nullptr : &found->value;
}

Value* Value::find(std::string_view key) { return const_cast<Value*>(std::as_const(*this).find(key)); }

const Value* Value::at_path(std::string_view path) const {
  if (path.empty()) return this;
  const std::string_view head = path.substr(0, path.find('.'));
  const Value* child = find(head);
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(head.data(), head.data() + head.size(), index);
  if (error == std::errc() && end == head.data() + head.size() && index < items_.size()) child = &items_[index];
  return child == nullptr ? nullptr : child->at_path(path.substr(std::min(path.size(), head.size() + 1)));
}

Value& Value::set(std::string_view key, Value value) {
  type_ = Type::object;
  if (Value* present = find(key)) return *present = std::move(value);
  members_.push_back({std::string(key), std::move(value)});
  return members_.back().value;
}

void Value::erase(std::string_view key) {
  std::erase_if(members_, [key](const Member& member) { return member.key == key; });
}

void Value::push(Value item) {
  type_ = Type::list;
  items_.push_back(std::move(item));
}

std::string Value::brief() const {
  std::vector<std::string> parts;
  switch (type_) {
    case Type::null:
      return "null";
    case Type::flag:
      return flag() ? "true" : "false";
    case Type::number:
      return fmt::format("{}", number_);
    case Type::text:
      return '"' + text_ + '"';
    case Type::list:
      for (const Value& item : items_) parts.push_back(item.brief());
      return '[' + joined(parts) + ']';
    case Type::object:
      for (const Member& member : members_) parts.push_back('"' + member.key + "\": " + member.value.brief());
      break;
  }
  return '{' + joined(parts) + '}';
}

bool Value::operator==(const Value& other) const {
  return type_ == other.type_ && number_ == other.number_ && text_ == other.text_ && items_ == other.items_ &&
         members_ == other.members_;
}

Value overlaid(Value under, const Value& over) {
  if (!over.is(Value::Type::object) || over.find("base") != nullptr || over.find("hf_config") != nullptr) return over;
  const bool bare = under.is(Value::Type::number) || (under.is(Value::Type::text) && under.text() != "auto");
  if (bare) under = Value::object({{"base", under}});
  if (!under.is(Value::Type::object)) return over;
  under.origin = over.origin;
  for (const Member& member : over.members()) {
    Value* present = under.find(member.key);
    under.set(member.key, present != nullptr ? overlaid(std::move(*present), member.value) : member.value);
  }
  return under;
}

}  // namespace flopcast::core
