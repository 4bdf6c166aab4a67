#include "models/schema/part.hpp"

namespace flopcast::core {

Provenance Part::provenance(std::string_view key) const {
  for (const auto& [field, known] : provenances) {
    if (field == key) return known ? *known : Provenance{FigureKind::user, "Given by the user", ""};
  }
  return {FigureKind::estimate, "Flopcast's default", ""};
}

}  // namespace flopcast::core
