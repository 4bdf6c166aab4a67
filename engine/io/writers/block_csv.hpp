#pragma once
#include <string>

#include "engine/present/page.hpp"

namespace flopcast::core {

// The cells as people see them.
std::string table_csv(const Table& table);
// The numbers behind a chart, unrounded, a line for each point, span or link. Headers carry the units.
std::string chart_csv(const Chart& chart);

}  // namespace flopcast::core
