#include "engine/commands/handlers.hpp"
#include "engine/io/json/json.hpp"
#include "engine/present/catalog_answer.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

// "gpu" will do for "gpus".
std::string kind_named(const std::string& word, const Catalog& catalog) {
  for (const std::string& kind : catalog.kinds()) {
    if (normalized(kind) == normalized(word) || normalized(kind) == normalized(word) + "s") return kind;
  }
  return "";
}

Answer look_up(std::vector<std::string> words, const Catalog& catalog) {
  if (!words.empty() && (words[0] == "list" || words[0] == "show")) words.erase(words.begin());
  if (words.empty()) return catalog_overview(catalog);
  const std::string kind = kind_named(words[0], catalog);
  if (!kind.empty()) words.erase(words.begin());
  return words.empty() ? catalog_kind(catalog, kind) : catalog_part(catalog, kind, joined(words, " "));
}

}  // namespace

Outcome handle(const CatalogRequest& request, Context& /*context*/) {
  Catalog catalog = request.library->catalog;
  for (const std::string& path : request.files) catalog.add(read_json(path));
  return {look_up(request.words, catalog)};
}

}  // namespace flopcast::core
