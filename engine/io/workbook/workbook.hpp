#pragma once
#include <span>
#include <string>

#include "engine/present/page.hpp"

// Excel workbooks. Each function replaces the file only with a complete one, writes the same bytes for the same input,
// and throws std::system_error.
namespace flopcast::core {

struct Resolved;
struct Report;

struct WorkbookDesign {
  std::string name;
  const Resolved* resolved = nullptr;
  const Report* report = nullptr;
};
// The buy-versus-rent case, in live formulas. The tornado and the Monte Carlo need a report deeper than Depth::figures.
void write_workbook(const std::string& path, const WorkbookDesign& design);

// Designs side by side, each with its live model behind it. Inputs that they share are entered once.
void write_workbook(const std::string& path, std::span<const WorkbookDesign> designs);

// The rows that CSV would hold, as a table of fixed values.
void write_workbook(const std::string& path, const Answer& answer);

}  // namespace flopcast::core
