#include "engine/present/field_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr auto abbreviations = names("GPU", "GPUs", "NIC", "NICs", "CPU", "CPUs", "PUE", "TDP", "TP", "PP", "VPP", "CP",
                                     "EP", "ETP", "DP", "ZeRO", "KV", "FFN", "MoE", "HF", "BF16", "FP8", "MFU", "PXN",
                                     "GPUDirect", "kWh", "kW", "CO2", "MACRS", "VAT", "IT", "API", "TTFT", "TPOT");

std::string spelled(std::string_view word) {
  if (word == "len") return "length";
  if (word == "seq") return "sequence";
  const auto* found = std::ranges::find(abbreviations, normalized(word), normalized);
  return std::string(found == abbreviations.end() ? word : *found);
}

std::string_view without_unit(const Field& field) {
  const std::string_view key = field.key;
  if (field.unit.label.empty()) return key;
  for (std::size_t cut = key.rfind('_'); cut != key.npos && cut > 0; cut = key.rfind('_', cut - 1)) {
    if (unit_of_key(key.substr(cut + 1)).label == field.unit.label) return key.substr(0, cut);
  }
  return key;
}

}  // namespace

std::string field_label(const Field& field) {
  std::vector<std::string> words;
  for (std::string_view rest = without_unit(field); !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find('_'));
    words.push_back(spelled(word));
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
  }
  std::string label = joined(words, " ");
  if (!label.empty() && label[0] >= 'a' && label[0] <= 'z') label[0] = static_cast<char>(label[0] - 'a' + 'A');
  return label;
}

std::string setting_text(const Value& value) {
  if (value.is(Value::Type::null)) return "";
  if (value.is(Value::Type::text)) return value.text();
  const auto is_word = [](const Value& item) { return item.brief().find_first_of("[{,") == std::string::npos; };
  if (value.is(Value::Type::list) && std::ranges::all_of(value.items(), is_word)) {
    std::vector<std::string> words;
    for (const Value& item : value.items()) words.push_back(setting_text(item));
    return joined(words);
  }
  if (!value.is(Value::Type::number)) return value.brief();
  const double number = value.number();
  for (const auto& [size, suffix] : {std::pair{1e12, "T"}, {1e9, "B"}, {1e6, "M"}}) {
    if (number >= size && std::fmod(number, size / 1000) == 0) return fmt::format("{:.12g}{}", number / size, suffix);
  }
  // Twelve digits hide what converting to base units and back adds.
  return number == std::floor(number) ? fmt::format("{:.0f}", number) : fmt::format("{:.12g}", number);
}

std::string value_text(const Value& value, const Field& field) {
  if (value.is(Value::Type::list)) {
    std::vector<std::string> items;
    for (const Value& item : value.items()) items.push_back(value_text(item, field));
    return joined(items);
  }
  if (value.is(Value::Type::flag)) return value.flag() ? "yes" : "no";
  // A report that is sent on should not show the sender's folders.
  if (field.type == FieldType::path) return std::filesystem::path(value.text()).filename().string();
  if (!value.is(Value::Type::number)) return value.text();
  const double size = std::abs(value.number());
  const std::string number = size >= 1e9   ? abbreviated(value.number())
                             : size >= 1e4 ? with_commas(value.number())
                                           : fmt::format("{:.5g}", value.number());
  std::string unit = field.unit.label;
  if (value.number() == 1 && (unit == "years" || unit == "months" || unit == "days")) unit.pop_back();
  return unit.empty() ? number : number + " " + unit;
}

std::string provenance_text(const Provenance& provenance) {
  if (provenance.kind == FigureKind::user && provenance.source.empty()) return "Given by the user";
  return fmt::format("{}: {}{}", name_of(provenance.kind), provenance.source,
                     provenance.date.empty() ? "" : " (" + provenance.date + ")");
}

}  // namespace flopcast::core
