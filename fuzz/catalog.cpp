#include "engine/io/json/json.hpp"
#include "engine/present/catalog_answer.hpp"
#include "fuzz/target.hpp"

using namespace flopcast::core;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    Catalog catalog;
    catalog.add(parse_json(bytes, "input"));
    for (const std::string& kind : catalog.kinds()) {
      catalog_kind(catalog, kind);
      for (const std::string& id : catalog.ids(kind)) catalog_part(catalog, kind, id);
    }
  });
}
