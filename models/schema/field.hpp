#pragma once
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "models/schema/unit_text.hpp"
#include "models/schema/value.hpp"

namespace flopcast::core {

class Reading;
struct Record;

enum class FieldType { number, integer, flag, text, path, choice, record, part };

struct FieldRules {
  double min = 0, max = 1e18;  // in the key's unit
  bool positive = false;       // zero is refused too
  bool required = false;
  bool primary = false;             // one of the few that a form shows first
  std::string_view fallback = {};   // a part's id when none is given
  std::string_view shorthand = {};  // for a record: the key that a bare string or number stands for
  bool from_catalog = false;        // which has its default
};

// One key of the scenario format. Parsing, errors, the JSON Schema, the reference page and the forms all read this.
struct Field {
  std::string key;
  std::string help;
  FieldRules rules;
  FieldType type = FieldType::number;
  bool optional = false;  // may be left out, null or "auto"; the help says what happens then
  bool list = false;      // a single item stands for a list of one
  Unit unit;
  std::vector<std::string> choices;
  std::string_view catalog_kind;
  const Record* record = nullptr;  // of a record or a part
  Value default_value;

  std::function<void(void* owner, const Field&, const Value&, Reading&)> read;
  std::function<Value(const void* owner, const Field&)> write;
};

struct Record {
  std::vector<Field> fields;

  const Field* find(std::string_view key) const;
  // Follows a dotted path through records, parts and list indices.
  const Field* at_path(std::string_view path) const;
  // Every field of `owner`, resolved, in the form that reading accepts.
  Value write(const void* owner) const;
};

template <class T>
Value to_value(const T& owner) {
  return T::record().write(&owner);
}

}  // namespace flopcast::core
