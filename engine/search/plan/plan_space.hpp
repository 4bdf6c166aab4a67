#pragma once
#include <cstdint>

#include "engine/search/plan/plan_goal.hpp"

namespace flopcast::core {

// What the planner may choose for one GPU type. Every list has at least one entry, which may set nothing.
struct PlanSpace {
  std::string gpu_name;
  std::string refusal;  // why this GPU cannot run the scenario at all
  Document document;    // with the GPU set
  int gpus_per_node = 1;
  int fewest_nodes = 1, most_nodes = 1;
  Seconds time_on_one_node;       // at peak FLOPs, so a true bound; zero if more nodes do not speed the run
  std::vector<Settings> fabrics;  // they change the step
  std::vector<Settings> sites;    // storage and cooling, which seldom do

  // With tp and pp fixed no GPU may idle, so the GPUs are a multiple of `gpus_step`, by a divisor of `most_ways`.
  std::int64_t gpus_step = 1, most_ways = 0;  // zero for any multiple
  bool may_divide(int nodes) const;
};

std::vector<PlanSpace> plan_spaces(const Resolved& resolved, Context& context);

// Capex, power and cost of a design, with no step, run or queue simulated. Throws InputError.
Candidate priced(Resolved resolved, Context& context);

}  // namespace flopcast::core
