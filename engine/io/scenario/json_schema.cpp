#include "engine/io/scenario/json_schema.hpp"

#include <utility>

namespace flopcast::core {
namespace {

Value of_type(const char* type) { return Value::object({{"type", type}}); }
Value any_of(std::vector<Value> choices) { return Value::object({{"anyOf", Value::list(std::move(choices))}}); }

// A string may carry the number with its unit.
Value number_schema(const Field& field) {
  const FieldRules& rules = field.rules;
  Value schema =
      Value::object({{"type", Value::list({field.type == FieldType::integer ? "integer" : "number", "string"})}});
  schema.set(rules.positive && rules.min == 0 ? "exclusiveMinimum" : "minimum", rules.min);
  if (rules.max < FieldRules{}.max) schema.set("maximum", rules.max);
  schema.set("pattern", "[0-9]");
  return schema;
}

// What a file must give when it extends no other.
Value requirements(const Record& record) {
  Value keys = Value::list(), below = Value::object();
  for (const Field& field : record.fields) {
    if (!field.rules.required) continue;
    keys.push(field.key);
    if (field.type == FieldType::record) below.set(field.key, requirements(*field.record));
  }
  return Value::object({{"required", keys}, {"properties", below}});
}

class SchemaWriter {
 public:
  explicit SchemaWriter(const Catalog& catalog) : catalog_(catalog) {}

  Value object_schema(const Record& record, bool has_base) {
    Value properties = Value::object();
    if (has_base) properties.set("base", Value::object({{"type", Value::list({"string", "number"})}}));
    for (const Field& field : record.fields) properties.set(field.key, field_schema(field));
    return Value::object({{"type", "object"}, {"properties", properties}, {"additionalProperties", false}});
  }

  const Value& parts() const { return parts_; }

 private:
  Value field_schema(const Field& field) {
    std::vector<Value> choices = {item_schema(field)};
    if (field.list) choices.push_back(Value::object({{"type", "array"}, {"items", choices.front()}}));
    if (field.optional) choices.push_back(Value::object({{"const", "auto"}}));
    if (!field.rules.required) choices.push_back(of_type("null"));
    Value schema = overlaid(Value::object({{"description", field.help}}), any_of(std::move(choices)));
    if (!field.default_value.is(Value::Type::null)) schema.set("default", field.default_value);
    return schema;
  }

  Value item_schema(const Field& field) {
    switch (field.type) {
      case FieldType::number:
      case FieldType::integer:
        return number_schema(field);
      case FieldType::flag:
        return of_type("boolean");
      case FieldType::choice:
        return Value::object({{"enum", Value::list_of(field.choices)}});
      case FieldType::record:
        return record_schema(field);
      case FieldType::part:
        return part_schema(field);
      default:
        return of_type("string");
    }
  }

  Value record_schema(const Field& field) {
    const Field* shorthand = field.record->find(field.rules.shorthand);
    Value object = object_schema(*field.record, shorthand != nullptr);
    return shorthand != nullptr ? any_of({object, item_schema(*shorthand)}) : object;
  }

  // Ids are examples and not an enumeration, since users add parts of their own.
  Value part_schema(const Field& field) {
    const std::string kind(field.catalog_kind);
    if (parts_.find(kind) == nullptr) {
      const Value id = Value::object({{"type", "string"}, {"examples", Value::list_of(catalog_.ids(kind))}});
      Value schema = any_of({id, object_schema(*field.record, true)});
      parts_.set(kind, std::move(schema));
    }
    return Value::object({{"$ref", "#/$defs/" + kind}});
  }

  const Catalog& catalog_;
  Value parts_ = Value::object();
};

}  // namespace

Value json_schema(const Record& scenario, const Catalog& catalog) {
  SchemaWriter writer(catalog);
  Value schema = overlaid(
      Value::object({{"$schema", "https://json-schema.org/draft/2020-12/schema"}, {"title", "Flopcast scenario"}}),
      writer.object_schema(scenario, false));
  schema.find("properties")->set("$schema", of_type("string"));
  schema.set("anyOf", Value::list({Value::object({{"required", Value::list({"extends"})}}), requirements(scenario)}));
  schema.set("$defs", writer.parts());
  return schema;
}

}  // namespace flopcast::core
