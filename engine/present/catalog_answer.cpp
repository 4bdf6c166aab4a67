#include "engine/present/catalog_answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/base/version.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

using Type = Value::Type;

std::string name_of_part(const Value& part, const std::string& id) {
  return part.find("name") != nullptr ? part.find("name")->text() : id;
}

std::string shown(const Value& value) {
  if (value.is(Type::text)) return value.text();
  if (!value.is(Type::number)) return value.brief();
  return fmt::format("{:.9g}", value.number());
}

Answer blank(const Catalog& catalog, std::string title) {
  return {.title = std::move(title),
          .data = Value::object({{"flopcast_version", program_version()},
                                 {"catalog_version", catalog.version()},
                                 {"parts", Value::list()},
                                 {"figures", Value::list()}}),
          .rows_key = "figures"};
}

// Adds the part to the answer's data, and gives its fields.
Value record_part(const Catalog& catalog, const std::string& kind, const std::string& id, Answer& answer) {
  Value part = *catalog.find(kind, id);
  answer.data.find("parts")->push(Value::object({{"part_kind", kind}, {"id", id}, {"name", name_of_part(part, id)}}));
  for (const auto& [key, value] : part.members()) {
    if (key == "name") continue;
    Value figure = Value::object({{"part_kind", kind}, {"id", id}, {"key", key}, {"value", value}});
    if (const auto& known = value.origin.provenance) {
      figure.set("kind", name_of(known->kind));
      figure.set("date", known->date);
      figure.set("source", known->source);
    }
    answer.data.find("figures")->push(std::move(figure));
  }
  return part;
}

// The numeric keys that most of the parts give, as many as fit beside the ids. A price always does.
std::vector<std::string> common_keys(const std::vector<Value>& parts) {
  constexpr std::size_t room = 84;
  std::vector<std::pair<std::string, std::size_t>> counts;
  for (const Value& part : parts) {
    for (const auto& [key, value] : part.members()) {
      if (!value.is(Type::number)) continue;
      auto found = std::ranges::find(counts, key, &std::pair<std::string, std::size_t>::first);
      if (found == counts.end())
        found = counts.emplace(found, key, key == "price_usd" || key.ends_with("usd_per_gpu_hour") ? parts.size() : 0);
      ++found->second;
    }
  }
  std::ranges::stable_sort(counts, std::greater{}, &std::pair<std::string, std::size_t>::second);
  std::vector<std::string> keys;
  std::size_t used = 0;
  for (const auto& [key, count] : counts) {
    used += key.size() + 2;
    if (used <= room) keys.push_back(key);
  }
  return keys;
}

Page part_page(const Catalog& catalog, const std::string& kind, const std::string& id, const Value& part) {
  Table figures{"", {{"Figure", false}, {"Value", false}, {"Kind", false}, {"Date", false}, {"Source"}}};
  Table sources{"Sources", {{""}, {"", false}}};
  for (const auto& [key, value] : part.members()) {
    if (key == "name") continue;
    std::vector<std::string>& row = figures.rows.emplace_back(std::vector{key, shown(value)});
    const auto& known = value.origin.provenance;
    if (!known) {
      row.resize(figures.columns.size());
      continue;
    }
    auto source = std::ranges::find(sources.rows, known->source, [](const auto& listed) { return listed[1]; });
    if (source == sources.rows.end()) {
      source = sources.rows.insert(source, {fmt::format("[{}]", sources.rows.size() + 1), known->source});
    }
    row.insert(row.end(), {std::string(name_of(known->kind)), known->date, source->front()});
  }
  const std::vector<std::string> lineage = catalog.lineage(kind, id);
  const std::string bases = lineage.size() > 1 ? ", based on " + joined(std::span(lineage).subspan(1)) : "";
  Page page{"", {Paragraph{fmt::format("{}, in {}{}.", name_of_part(part, id), kind, bases)}, figures}};
  if (!sources.rows.empty()) page.blocks.emplace_back(sources);
  return page;
}

}  // namespace

Answer catalog_overview(const Catalog& catalog) {
  Answer answer = blank(catalog, "Catalog " + catalog.version());
  answer.rows_key = "parts";
  Table table{"", {{"Kind", false}, {"Ids", false}}};
  for (const std::string& kind : catalog.kinds()) {
    for (const std::string& id : catalog.ids(kind)) record_part(catalog, kind, id, answer);
    table.rows.push_back({kind, joined(catalog.ids(kind))});
  }
  answer.pages = {{"", {table, Paragraph{"Name a kind to compare its parts, or an id to see each figure's source."}}}};
  return answer;
}

Answer catalog_kind(const Catalog& catalog, const std::string& kind) {
  Answer answer = blank(catalog, fmt::format("Catalog {}: {}", catalog.version(), kind));
  const std::vector<std::string> ids = catalog.ids(kind);
  std::vector<Value> parts;
  parts.reserve(ids.size());
  for (const std::string& id : ids) parts.push_back(record_part(catalog, kind, id, answer));
  const std::vector<std::string> keys = common_keys(parts);
  const bool named = std::ranges::any_of(parts, [](const Value& part) { return part.find("name") != nullptr; });
  Table table{"", {{"Id", false}}};
  if (named) table.columns.push_back({"Name", false});
  for (const std::string& key : keys) table.columns.push_back({key});
  for (std::size_t i = 0; i < ids.size(); ++i) {
    std::vector<std::string>& row = table.rows.emplace_back(std::vector{ids[i]});
    if (named) row.push_back(name_of_part(parts[i], ids[i]));
    for (const std::string& key : keys) {
      const Value* value = parts[i].find(key);
      const bool estimate =
          value != nullptr && value->origin.provenance && value->origin.provenance->kind == FigureKind::estimate;
      row.push_back(value == nullptr ? "" : (estimate ? "~" : "") + shown(*value));
    }
  }
  answer.pages = {
      {"", {table, Paragraph{"~ marks an estimate. Name an id to see all of its figures and their sources."}}}};
  return answer;
}

Answer catalog_part(const Catalog& catalog, const std::string& kind, const std::string& id) {
  Answer answer = blank(catalog, id);
  std::vector<std::string> known;
  for (const std::string& each : kind.empty() ? catalog.kinds() : std::vector{kind}) {
    std::ranges::copy(catalog.ids(each), std::back_inserter(known));
    const std::optional<std::string> spelled = catalog.spelled(each, id);
    if (!spelled) continue;
    answer.title = *spelled;
    answer.pages.push_back(part_page(catalog, each, *spelled, record_part(catalog, each, *spelled, answer)));
  }
  if (!answer.pages.empty()) return answer;
  if (kind.empty()) std::ranges::copy(catalog.kinds(), std::back_inserter(known));
  const std::string remedy = suggestion(id, nearest(id, known) || !kind.empty() ? known : catalog.kinds());
  throw InputError("", fmt::format("\"{}\" is not in the catalog. {}", clipped(id), remedy));
}

}  // namespace flopcast::core
