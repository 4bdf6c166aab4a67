#pragma once
#include <string>

#include "models/finance/price_list.hpp"
#include "models/finance/purchase.hpp"
#include "models/schema/library.hpp"

// Both readers throw InputError with all of a file's problems.
namespace flopcast::core {

// A vendor's quote, as CSV or xlsx, in its own currency. `headings` has the keys of QuoteColumns.
Quote read_quote(const std::string& path, const Value& headings = Value::object());
// SkyPilot's vms.csv, whose prices are for a whole instance.
PriceList read_price_list(const std::string& path);

void add_price_readers(Library& library);

}  // namespace flopcast::core
