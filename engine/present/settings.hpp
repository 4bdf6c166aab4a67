#pragma once
#include <optional>
#include <string>
#include <vector>

#include "models/schema/catalog.hpp"
#include "models/schema/document.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {

struct Scenario;

// A field of the scenario format as it stands in one document, for forms and for lists of assumptions.
struct Setting {
  std::string key;  // the dotted path
  std::string label;
  const Field* field = nullptr;
  bool item = false;  // one of a list's records, rather than the list
  bool own = false;   // written in the document itself, rather than in one that it extends
  Value given;        // null when left to the default; for a part, the id alone
  Value resolved;     // what the simulation uses, where that is known; for a part, the id of its base
  std::optional<Provenance> provenance;  // of a figure that the catalog supplies
  std::vector<Setting> children;         // of a record, a part or a list of them

  bool is_group() const { return field->record != nullptr; }
  bool is_list_of_groups() const { return is_group() && field->list && !item; }
};

// Longer lists, such as thousands of jobs, are for a text editor.
inline constexpr std::size_t most_listed_items = 24;

// Every field. `scenario` supplies the defaults that depend on other fields: it is the document resolved, or the last
// version of it that had no errors, or null.
std::vector<Setting> settings_of(const Document& document, const Scenario* scenario, const Catalog& catalog);
// The fields of a catalog part that `field` could name.
std::vector<Setting> part_settings(const Field& field, const std::string& id, const Catalog& catalog);

struct SourcedFigures {
  std::string figures, source;
};
// Those of a part's settings that come from the catalog, in words, an entry for each source.
std::vector<SourcedFigures> figures_by_source(const std::vector<Setting>& settings);

}  // namespace flopcast::core
