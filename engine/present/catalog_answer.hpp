#pragma once
#include <string>

#include "engine/present/page.hpp"
#include "models/schema/catalog.hpp"

namespace flopcast::core {

// Every part's id, by kind.
Answer catalog_overview(const Catalog& catalog);
// The parts of one kind, side by side.
Answer catalog_kind(const Catalog& catalog, const std::string& kind);
// Each figure with its source, date and kind, for every part that has this id. An empty `kind` means any. Throws
// InputError if there is none.
Answer catalog_part(const Catalog& catalog, const std::string& kind, const std::string& id);

}  // namespace flopcast::core
