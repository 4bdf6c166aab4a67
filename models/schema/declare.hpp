#pragma once
#include <algorithm>
#include <concepts>
#include <limits>
#include <optional>
#include <stdexcept>
#include <utility>

#include "models/schema/reading.hpp"

// For the source file that defines a type's `record()`:
//
//   static const Record record = Declare<Nic>().field("speed_gbps", &Nic::speed, "The line rate.", {.min = 1});
//
// The type and the default come from the member, and the unit from the key. A member that starts at zero where zero
// is refused is optional: `finish` works it out.
namespace flopcast::core {
namespace codec {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;
template <class T>
inline constexpr bool is_list = false;
template <class T>
inline constexpr bool is_list<std::vector<T>> = true;
template <class T>
concept Measured = requires { T::dimension; };
template <class T>
concept Declared = requires { T::record(); };

template <class T>
void describe(Field& field) {
  if constexpr (is_optional<T> || is_list<T>) {
    (is_list<T> ? field.list : field.optional) = true;
    describe<typename T::value_type>(field);
  } else if constexpr (Measured<T>) {
    field.unit = unit_of_key(field.key);
    if (field.unit.dimension != T::dimension) throw std::logic_error(field.key + " does not end in its unit");
  } else if constexpr (Choice<T>) {
    field.type = FieldType::choice;
    for (const std::string_view name : names_of(T{})) field.choices.emplace_back(name);
  } else if constexpr (Declared<T>) {
    field.record = &T::record();
    field.type = std::derived_from<T, Part> ? FieldType::part : FieldType::record;
    if constexpr (std::derived_from<T, Part>) field.catalog_kind = T::catalog_kind;
  } else if constexpr (std::same_as<T, bool>) {
    field.type = FieldType::flag;
  } else if constexpr (std::integral<T>) {
    field.type = FieldType::integer;
    field.rules.max = std::min(field.rules.max, static_cast<double>(std::numeric_limits<T>::max()));
  } else if constexpr (!std::floating_point<T>) {
    field.type = std::same_as<T, FilePath> ? FieldType::path : FieldType::text;
  }
}

template <class T>
void read(T& target, const Field& field, const Value& value, Reading& reading) {
  if constexpr (is_optional<T>) {
    read(target.emplace(), field, value, reading);
  } else if constexpr (is_list<T>) {
    target.clear();
    reading.each_item(value, [&](const Value& item) { read(target.emplace_back(), field, item, reading); });
  } else if constexpr (Measured<T>) {
    target = T(Reading::number(field, value) * field.unit.size);
  } else if constexpr (Choice<T>) {
    target = static_cast<T>(Reading::choice(field, value));
  } else if constexpr (Declared<T>) {
    reading.read(target, value, field.rules);
  } else if constexpr (std::same_as<T, bool>) {
    target = Reading::flag(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    target = static_cast<T>(Reading::number(field, value));
  } else if constexpr (std::same_as<T, FilePath>) {
    target = Reading::path(value);
  } else {
    target = Reading::text(value);
  }
}

template <class T>
Value write(const T& source, const Field& field) {
  if constexpr (is_optional<T>) {
    return source ? write(*source, field) : Value();
  } else if constexpr (is_list<T>) {
    return Value::list_of(source, [&](const auto& item) { return write(item, field); });
  } else if constexpr (Measured<T>) {
    return source.base() / field.unit.size;
  } else if constexpr (Choice<T>) {
    return name_of(source);
  } else if constexpr (Declared<T>) {
    return to_value(source);
  } else if constexpr (std::same_as<T, FilePath>) {
    return source.empty() ? Value() : Value(source.path);
  } else {
    return source;
  }
}

}  // namespace codec

template <class T>
class Declare {
 public:
  Declare() {
    if constexpr (std::derived_from<T, Part>) field("name", &T::name, "What reports call it.");
  }

  template <class M, class Owner>
  Declare& field(const char* key, M Owner::* member, const char* help, FieldRules rules = {}) {
    Field& added = record_.fields.emplace_back();
    added.key = key;
    added.help = help;
    added.rules = rules;
    codec::describe<M>(added);
    added.read = [member](void* owner, const Field& self, const Value& value, Reading& reading) {
      codec::read(static_cast<T*>(owner)->*member, self, value, reading);
    };
    const bool zero_is_open = (rules.min > 0 || rules.positive) && !rules.required;
    added.write = [member, zero_is_open](const void* owner, const Field& self) {
      Value value = codec::write(static_cast<const T*>(owner)->*member, self);
      return zero_is_open && value == Value(0) ? Value() : value;
    };
    if (!rules.fallback.empty()) added.default_value = rules.fallback;
    if (added.record == nullptr && !rules.required && !rules.from_catalog)
      added.default_value = added.write(&defaults_, added);
    if ((zero_is_open || rules.from_catalog) && added.default_value.is(Value::Type::null)) added.optional = true;
    return *this;
  }

  // Those of a base, which has a record of its own.
  template <class Base>
  Declare& fields_of() {
    for (const Field& field : Base::record().fields) {
      Field& added = record_.fields.emplace_back(field);
      added.read = [&field](void* owner, const Field& self, const Value& value, Reading& reading) {
        field.read(static_cast<Base*>(static_cast<T*>(owner)), self, value, reading);
      };
      added.write = [&field](const void* owner, const Field& self) {
        return field.write(static_cast<const Base*>(static_cast<const T*>(owner)), self);
      };
    }
    return *this;
  }

  operator Record() { return std::move(record_); }

 private:
  Record record_;
  T defaults_{};
};

}  // namespace flopcast::core
