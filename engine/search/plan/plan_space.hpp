#pragma once
#include <cstdint>

#include "engine/search/plan/plan_goal.hpp"

namespace flopcast::core {

// A fabric with a precision: all that changes the step.
struct FabricChoice {
  Settings settings;
  int fastest = 0;  // the choice with its transport and precision that has the most uplinks, and rails
};

// What the planner may choose for one GPU type. Every list has at least one entry, which may set nothing. A size is a
// number of nodes, or of racks where a scale-up domain spans one.
struct PlanSpace {
  std::string gpu_name;
  std::string refusal;  // why this GPU cannot run the scenario at all
  Document document;    // with the GPU set
  int gpus_per_node = 1, gpus_per_unit = 1;
  int least_size = 1, most_size = 1;
  Seconds time_at_size_one;  // at peak FLOPs, so a true bound; zero if a larger size does not speed the run
  std::vector<FabricChoice> fabrics;
  std::vector<Settings> sites;  // storage and cooling, which seldom change the step

  bool job_grows = false;             // with the cluster
  bool batch_grows = false;           // with the job
  bool picks_storage = false;         // among the usual kinds, and so only one that suits the size
  bool scatters = false;              // the job's nodes may be handed out at random
  std::optional<Reliability> spares;  // from which follow those that pay, unless the scenario gives a number

  // With tp and pp fixed no GPU may idle, so the GPUs are a multiple of `gpus_step`, by a divisor of `most_ways`.
  std::int64_t gpus_step = 1, most_ways = 0;  // zero for any multiple

  bool in_racks() const { return gpus_per_unit > gpus_per_node; }
  int spare_nodes(int size) const;
  // Both give 0 where the layout divides none.
  int job_gpus(int size) const;
  int job_gpus_within(int room) const;
  // The GPUs and the spares.
  Settings order_of(int size) const;
};

std::vector<PlanSpace> plan_spaces(const Resolved& resolved, Context& context);

// Capex, power and cost of a design, with no step, run or queue simulated. Throws InputError.
Candidate priced(Resolved resolved, Context& context);

}  // namespace flopcast::core
