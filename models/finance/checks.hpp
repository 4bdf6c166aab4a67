#pragma once

namespace flopcast::core {

struct BudgetLines;
struct CostModel;

// Lines that are 1 while the inputs make sense and the model's parts agree with each other.
void add_checks(CostModel& model, const BudgetLines& budget);

}  // namespace flopcast::core
