#pragma once

#include <vector>

#include "engine/sim/step/folded_step.hpp"

namespace flopcast::core {

// One step under several draws of hashing and placement.
class Draws {
 public:
  explicit Draws(const Execution& first) { add(first); }

  void add(const Execution& draw);
  int count() const { return count_of(times_); }
  double effort() const { return sum_.effort; }
  Execution mean() const;
  // The standard deviation, over the mean.
  double spread() const;

 private:
  std::vector<Seconds> times_;
  Execution sum_;
};

// The first draw, which was made over `routes`, and as many more as matter.
Draws draws_of(const TrainingJob& job, const Execution& first, CommunicatorRoutes& routes, Context& context);

}  // namespace flopcast::core
