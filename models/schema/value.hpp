#pragma once
#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/schema/origin.hpp"

namespace flopcast::core {

struct Member;

// A tree of plain data that remembers where it came from. Objects keep their order.
class Value {
 public:
  enum class Type { null, flag, number, text, list, object };

  Value();
  Value(const Value&);
  Value(Value&&) noexcept;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  Value(bool flag);
  Value(double number);  // NaN and infinity become null
  template <std::integral T>
  Value(T number) : Value(static_cast<double>(number)) {}
  Value(std::string text);
  Value(std::string_view text);
  Value(const char* text);
  template <class T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

  static Value list(std::vector<Value> items = {});
  static Value object(std::initializer_list<Member> members);
  static Value object();
  template <class Range, class Convert>
  static Value list_of(const Range& range, Convert convert) {
    Value result = list();
    for (const auto& item : range) result.push(convert(item));
    return result;
  }
  template <class Range>
  static Value list_of(const Range& range) {
    return list_of(range, [](const auto& item) { return Value(item); });
  }

  Type type() const { return type_; }
  bool is(Type type) const { return type_ == type; }
  bool flag() const { return number_ != 0; }
  double number() const { return number_; }
  const std::string& text() const { return text_; }
  const std::vector<Value>& items() const { return items_; }
  std::vector<Value>& items() { return items_; }
  const std::vector<Member>& members() const { return members_; }
  std::vector<Member>& members() { return members_; }

  const Value* find(std::string_view key) const;
  Value* find(std::string_view key);
  // Follows a dotted path, in which a number indexes a list.
  const Value* at_path(std::string_view path) const;

  Value& set(std::string_view key, Value value);  // returns the stored value
  void erase(std::string_view key);
  void push(Value item);

  // One line of JSON, for messages and cache keys.
  std::string brief() const;
  bool operator==(const Value& other) const;  // origins aside

  Origin origin;

 private:
  Type type_ = Type::null;
  double number_ = 0;
  std::string text_;
  std::vector<Value> items_;
  std::vector<Member> members_;
};

struct Member {
  std::string key;
  Value value;
  bool operator==(const Member&) const = default;
};

// Lays one tree over another: objects merge key by key, and anything else replaces. An object laid over a catalog id
// keeps the id as its base; one that names its own base, or a model's hf_config, replaces what was there.
Value overlaid(Value under, const Value& over);

}  // namespace flopcast::core
