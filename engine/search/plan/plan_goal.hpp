#pragma once
#include <algorithm>
#include <array>

#include "engine/search/design.hpp"

namespace flopcast::core {

// Less of each is better. `time` is the run's at p90, and
// `pace` is the inverse of the work done in a second.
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

// One design that the planner has simulated.
struct Candidate {
  SharedDesign design;
  Metrics metrics;
  bool sound = false;  // it can work, limits aside
  int nodes = 0, nodes_used = 0;
};
Candidate candidate_of(SharedDesign design);

struct Goal {
  Metric least = Metric::cost;
  Metrics most;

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
