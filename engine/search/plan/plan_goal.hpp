#pragma once
#include <algorithm>
#include <array>

#include "engine/search/design.hpp"

namespace flopcast::core {

// Less of each is better. `time` is the run's at the plan's confidence, and `pace` is the inverse of the work done in a
// second.
enum class Metric { time, wait, pace, capex, power, cost };
inline constexpr std::array falling_metrics{Metric::time, Metric::wait, Metric::pace};
inline constexpr std::array rising_metrics{Metric::capex, Metric::power, Metric::cost};
inline constexpr std::array limited_metrics{Metric::time, Metric::wait, Metric::capex, Metric::power};

constexpr bool falls_with_size(Metric metric) { return std::ranges::count(falling_metrics, metric) > 0; }

// Times within this share of each other are a tie, which the cheaper design wins.
inline constexpr double as_quick = 0.003;

// In base units. Infinity stands for no limit, and for a run that never ends.
class Metrics {
 public:
  Metrics();
  double& operator[](Metric metric) { return values_[index_of(metric)]; }
  double operator[](Metric metric) const { return values_[index_of(metric)]; }
  bool has(Metric metric) const;

 private:
  std::array<double, falling_metrics.size() + rising_metrics.size()> values_{};
};

// What a candidate's times rest on.
enum class Evidence {
  screened,   // a step on evenly loaded links, which is never the slower
  scattered,  // a simulation with its nodes at random, which was enough to rule it out
  packed,     // a simulation as the scenario places it, and the screening
  full        // simulations of both
};

// One design that the planner has tried. Its metrics are the worse of its placements'.
struct Candidate {
  SharedDesign design;
  Metrics metrics;
  bool sound = false;           // it can work, limits aside
  int size = 0, size_used = 0;  // in nodes, or in racks where a scale-up domain spans one
  Evidence evidence = Evidence::full;
  std::optional<Seconds> scattered_time;

  void take_slower(const Metrics& other);
};
Candidate candidate_of(SharedDesign design);

struct Goal {
  Metric least = Metric::cost;
  Metrics most;
  double confidence = 0.9;
  bool minds_cost = true;  // if not, a thinner fabric has nothing to offer

  bool wants_small() const { return !falls_with_size(least); }
  // The largest share of its limit that any of the three takes; 0 with no limit on them.
  double constraint_ratio(const Metrics& metrics, const std::array<Metric, 3>& which) const;
  bool met_by(const Candidate& candidate) const;
  bool prefers(const Candidate& a, const Candidate& b) const;
};

// Throws an InputError if the scenario's plan asks nothing that can be answered.
Goal goal_of(const Scenario& scenario);
// The scenario key that limits a metric.
std::string limit_key(const Scenario& scenario, Metric metric);

}  // namespace flopcast::core
