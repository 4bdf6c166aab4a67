#include "models/finance/sourcing.hpp"

namespace flopcast::core {

std::string_view title_of(Sourcing sourcing) {
  return names("Buy", "Lease", "On demand", "Reserved", "Spot", "Hybrid", "Blended")[index_of(sourcing)];
}

std::string_view phrase_of(Sourcing sourcing) {
  return names("buying", "leasing", "renting on demand", "reserving", "renting on spot", "owning a share",
               "blended renting")[index_of(sourcing)];
}

std::string cell_name_of(Sourcing sourcing, std::string_view result) {
  return std::string(name_of(sourcing)).append("_").append(result);
}

}  // namespace flopcast::core
