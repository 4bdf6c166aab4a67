#pragma once
#include "models/schema/catalog.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {

// A JSON Schema of scenarios, for editors. Checks across fields are beyond it.
Value json_schema(const Record& scenario, const Catalog& catalog);

}  // namespace flopcast::core
