#pragma once

namespace flopcast::core {

struct Scenario;
struct Report;

// The work that an hour on spot instances keeps, over that of an hour that is never preempted. It is all but zero for
// a large job. Simulated jobs count by their GPU time; otherwise the training run stands for all the work, or without
// a model a job of one node. Needs the report's training and fleet.
double spot_goodput(const Scenario& scenario, const Report& report);

}  // namespace flopcast::core
