#pragma once
#include <vector>
#include "engine/io/table/table_layout.hpp"
#include "models/schema/value.hpp"

namespace flopcast::core {

struct QuoteColumn {
  enum {
    item,
    quantity,
    unit_price,
    amount,
    category,
    includes,
    discount,
    term,
    description,
    list_price,
    position,
    currency
  };
};

// In that order. A heading that the user gives, under a key of QuoteColumns, replaces the usual ones.
std::vector<TableColumn> quote_columns(const Value& headings);

}  // namespace flopcast::core
