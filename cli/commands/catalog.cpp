#include <algorithm>

#include "cli/command.hpp"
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

ExitStatus run_catalog(Invocation& invocation) {
  Catalog catalog = invocation.library().catalog;
  for (const std::string& path : invocation.arguments.texts("catalog")) catalog.add(read_json(path));
  return invocation.print(look_up(invocation.arguments.texts("NAME"), catalog));
}

}  // namespace

Command catalog_command() {
  return {.name = "catalog",
          .summary = "The GPUs, models, switches and prices that scenarios can name, with their sources.",
          .operands = {{"NAME", "A kind of part, a part's id, or both. With none, every id is listed.", Times::any}},
          .options = {{"catalog", "FILE", "Add a file of your own parts.", Times::any}},
          .examples = {"flopcast catalog", "flopcast catalog gpus", "flopcast catalog h100-sxm --format csv"},
          .run = run_catalog};
}

}  // namespace flopcast::core
