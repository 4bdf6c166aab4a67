#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/schema/field.hpp"
#include "models/schema/input_error.hpp"
#include "models/schema/library.hpp"

namespace flopcast::core {

// One pass over a document. It collects problems instead of stopping at the first.
class Reading {
 public:
  explicit Reading(const Library& library) : library_(library) {}

  const Library& library() const { return library_; }
  // For a record's `finish`: `key` is below the record being read.
  void refuse(std::string_view key, std::string message);
  void throw_problems() const;

  // A catalog part by id, for defaults that depend on other fields.
  template <class T>
  T part(std::string_view id) {
    T result;
    read(result, Value(id), {});
    return result;
  }

  // For a record's `expand`: gives the fields that are left open the figures of the catalog's "default" of a kind.
  void fill_from_catalog(Value& fields, std::string_view kind) const;

  // Reads a record or a part. If that went well, `T::finish(Reading&)` fills dependent defaults and checks across
  // fields. Before it, `T::expand(Value&, Reading&)` may rewrite what was given.
  template <class T>
  void read(T& owner, const Value& given, const FieldRules& rules) {
    const std::size_t problems_before = problems_.size();
    const std::string id = std::derived_from<T, Part> ? unchanged_id(given, rules) : "";
    if constexpr (std::derived_from<T, Part>) {
      if (const auto known = library_.catalog.read_before(typeid(T), id)) {
        owner = *static_cast<const T*>(known.get());
        return;
      }
    }
    guarded(given, [&] {
      Value fields;
      if constexpr (std::derived_from<T, Part>) {
        fields = part_fields(owner, T::catalog_kind, given, rules);
      } else {
        fields = record_fields(given, rules);
      }
      if constexpr (requires { T::expand(fields, *this); }) T::expand(fields, *this);
      read_fields(&owner, T::record(), fields);
      if constexpr (requires { owner.finish(*this); }) {
        if (problems_.size() == problems_before) owner.finish(*this);
      }
    });
    if constexpr (std::derived_from<T, Part>) {
      if (!id.empty() && problems_.empty()) library_.catalog.keep_read(typeid(T), id, std::make_shared<const T>(owner));
    }
  }

  // These throw an InputError that the field being read turns into a problem.
  static double number(const Field& field, const Value& value);
  static bool flag(const Value& value);
  static std::string text(const Value& value);
  static FilePath path(const Value& value);
  static int choice(const Field& field, const Value& value);
  void each_item(const Value& value, const std::function<void(const Value&)>& read_item);

 private:
  void guarded(const Value& at, const std::function<void()>& action);
  void below(std::string_view key, const Value& at, const std::function<void()>& action);
  std::string key_below(std::string_view key) const;
  // Of a part that is just as the catalog has it, and otherwise empty.
  static std::string unchanged_id(const Value& given, const FieldRules& rules);
  static Value record_fields(const Value& given, const FieldRules& rules);
  Value part_fields(Part& part, std::string_view kind, const Value& given, const FieldRules& rules) const;
  void read_fields(void* owner, const Record& record, const Value& fields);

  const Library& library_;
  const Record* outermost_ = nullptr;
  std::string key_;
  std::vector<Problem> problems_;
};

// Reads one whole record or part, or throws with all of its problems.
template <class T>
T read_as(const Value& value, const Library& library) {
  T result;
  Reading reading(library);
  reading.read(result, value, {});
  reading.throw_problems();
  return result;
}

}  // namespace flopcast::core
