#include "engine/io/scenario/scenario_reference.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/io/json/json.hpp"
#include "models/base/format.hpp"
#include "models/schema/range_text.hpp"

namespace flopcast::core {
namespace {

constexpr std::string_view introduction = R"(# Scenario reference

<!-- Written by scripts/update-reference.sh from the fields' declarations. Edit those. -->

A scenario is JSON, with comments and trailing commas allowed. Only `cluster.gpu` and `cluster.gpus` are required.

- A key's suffix is its unit: `gbps` is 10^9 bits a second, and `gb_s` 10^9 bytes. A string may carry its own, as in
  `"50 GB/s"`, `"15T"`, `"80%"` or `"4:1"`.
- A key whose default is `auto` may be left out, `null` or `"auto"`. Its meaning says what happens then.
- Wherever a part stands, give a catalog id, the id with changes (`{"base": "h100-sxm", "price_usd": 27000}`), or every
  required field with no base.
- One item stands for a list of one. A path is relative to the file that holds it.
)";

struct Section {
  std::string title, summary;
  const Record* record = nullptr;
};

std::string part_title(const Field& field) { return fmt::format("Part: {}", field.catalog_kind); }

void add_sections(const Record& record, const std::string& prefix, std::vector<Section>& sections) {
  for (const Field& field : record.fields) {
    const bool part = field.type == FieldType::part;
    if (field.record == nullptr || (part && std::ranges::count(sections, field.record, &Section::record) > 0)) continue;
    const std::string path = (part ? std::string(field.catalog_kind) : prefix + field.key + (field.list ? ".N" : ""));
    const std::string summary =
        part ? fmt::format("`flopcast catalog {}` lists them.", field.catalog_kind) : field.help;
    sections.push_back({part ? part_title(field) : path, summary, field.record});
    add_sections(*field.record, path + ".", sections);
  }
}

std::vector<Section> sections_of(const Record& scenario) {
  std::vector<Section> sections = {{"Top level", "", &scenario}};
  add_sections(scenario, "", sections);
  std::ranges::stable_partition(sections, [](const Section& section) { return !section.title.starts_with("Part"); });
  return sections;
}

std::string item_kind(const Field& field) {
  switch (field.type) {
    case FieldType::number:
      return "number, " + range_of(field);
    case FieldType::integer:
      return "whole number, " + range_of(field);
    case FieldType::flag:
      return "true or false";
    case FieldType::text:
      return "text";
    case FieldType::path:
      return "path";
    case FieldType::choice:
      return joined(field.choices);
    case FieldType::part:
      return fmt::format("part: {}", field.catalog_kind);
    case FieldType::record:
      break;
  }
  return field.rules.shorthand.empty() ? "object" : fmt::format("object, or just its {}", field.rules.shorthand);
}

std::string takes(const Field& field) { return (field.list ? "list: " : "") + item_kind(field); }

std::string default_of(const Field& field) {
  const Value& value = field.default_value;
  if (field.rules.required) return "required";
  if (value.is(Value::Type::null)) return field.optional && field.record == nullptr ? "auto" : "";
  return value.is(Value::Type::text) ? value.text() : json_line(value);
}

std::string table_cell(std::string_view text) {
  std::string cell;
  for (const char letter : text) cell.append(letter == '|' || letter == '<' ? "\\" : "").push_back(letter);
  return cell;
}

}  // namespace

std::string scenario_reference(const Record& scenario) {
  std::string text(introduction);
  const auto sections = sections_of(scenario);
  for (auto next = sections.begin(); next != sections.end();) {
    auto [title, summary, record] = *next;
    // Neighbours with the same keys share a table.
    while (++next != sections.end() && next->record == record) {
      title += ", " + next->title.substr(next->title.rfind('.') + 1);
      summary = "";
    }
    text += fmt::format("\n## {}\n\n{}{}| Key | Takes | Default | Meaning |\n|---|---|---|---|\n", title, summary,
                        summary.empty() ? "" : "\n\n");
    for (const Field& field : record->fields) {
      text +=
          fmt::format("| `{}` | {} | {} | {} |\n", field.key, takes(field), default_of(field), table_cell(field.help));
    }
  }
  return text;
}

Value scenario_keys(const Record& scenario) {
  Value keys = Value::list();
  for (const Section& section : sections_of(scenario)) {
    for (const Field& field : section.record->fields) {
      keys.push(Value::object({{"section", section.title},
                               {"key", field.key},
                               {"takes", takes(field)},
                               {"default", default_of(field)},
                               {"meaning", field.help}}));
    }
  }
  return keys;
}

}  // namespace flopcast::core
