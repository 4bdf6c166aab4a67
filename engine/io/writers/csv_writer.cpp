#include "engine/io/writers/csv_writer.hpp"

#include <array>
#include <unordered_map>
#include <utility>

#include "engine/io/json/json.hpp"

namespace flopcast::core {
namespace {

using Type = Value::Type;

void add_leaves(const Value& value, const std::string& key, std::vector<Member>& leaves) {
  if (!value.is(Type::list) && !value.is(Type::object)) return leaves.push_back({key.empty() ? "value" : key, value});
  const std::string prefix = key.empty() ? key : key + ".";
  for (const Member& member : value.members()) add_leaves(member.value, prefix + member.key, leaves);
  for (std::size_t i = 0; i < value.items().size(); ++i)
    add_leaves(value.items()[i], prefix + std::to_string(i), leaves);
}

std::string cell_text(const Value& cell) {
  if (cell.is(Type::null)) return "";
  if (cell.is(Type::number)) return number_text(cell.number());
  std::string text = cell.is(Type::text) ? cell.text() : json_line(cell);
  const std::size_t first = text.find_first_not_of(' ');
  if (first != text.npos && std::string_view("=+-@\t\r").find(text[first]) != text.npos) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == text.npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::vector<Member> flattened(const Value& tree) {
  std::vector<Member> leaves;
  add_leaves(tree, "", leaves);
  return leaves;
}

std::string csv_line(std::span<const Value> cells) {
  std::string line;
  for (const Value& cell : cells) line.append(&cell == cells.data() ? "" : ",").append(cell_text(cell));
  return line + '\n';
}

FlatTable flat_table(const Value& rows) {
  FlatTable table;
  std::unordered_map<std::string, std::size_t> columns;
  for (std::size_t row = 0; row < rows.items().size(); ++row) {
    for (Member& leaf : flattened(rows.items()[row])) {
      const auto [column, added] = columns.try_emplace(leaf.key, table.keys.size());
      if (added) {
        table.keys.push_back(leaf.key);
        table.columns.emplace_back(rows.items().size());
      }
      table.columns[column->second][row] = std::move(leaf.value);
    }
  }
  return table;
}

std::string csv_rows(const Value& rows) {
  const FlatTable table = flat_table(rows);
  std::string out = csv_line(Value::list_of(table.keys).items());
  for (std::size_t row = 0; row < rows.items().size(); ++row)
    out += csv_line(
        Value::list_of(table.columns, [row](const std::vector<Value>& column) { return column[row]; }).items());
  return out;
}

std::string csv_pairs(const Value& tree) {
  std::string out = "key,value\n";
  for (const Member& leaf : flattened(tree)) out += csv_line(std::array<Value, 2>{leaf.key, leaf.value});
  return out;
}

}  // namespace flopcast::core
