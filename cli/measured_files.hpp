#pragma once
#include "cli/command.hpp"

namespace flopcast::core {

// What validate and calibrate share: FILE operands of runs or logs, and the scenario that they were measured on.
Operand measured_files_operand();
Option measured_scenario_option();
MeasuredFiles measured_files(Invocation& invocation);

}  // namespace flopcast::core
