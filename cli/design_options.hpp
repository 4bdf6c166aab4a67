#pragma once
#include "cli/command.hpp"

// What the commands that simulate designs share.
namespace flopcast::core {

Option vary_option(Times times);
// From each --vary KEY=A,B. No output may replace a file that one names.
std::vector<Variation> variations_of(const Invocation& invocation);

Option report_option();
Option workbook_option();

}  // namespace flopcast::core
