// 1,000 replicas of Llama 3's 54 days on 2,048 nodes, at its measured failure rate.
#include <fmt/core.h>

#include "bench/stopwatch.hpp"
#include "engine/sim/run/run_simulation.hpp"

int main() {
  using namespace flopcast::core;
  using namespace units;
  constexpr double limit_ms = 200;
  const Seconds save = 405e9 * 13 * byte / (2000 * gb_s);  // on its store's sustained 2 TB/s
  RunSpec spec{{.reliability = {.failures_per_1000_node_days = 3.79, .restart = 600 * second},
                .nodes = 2048,
                .checkpoint = {save, {}, save}}};
  spec.interval = best_interval(spec.job, second, day);
  spec.work = 54 * day * expected_goodput(spec.job, spec.interval);

  const Stopwatch watch;
  const RunOutcomes outcomes = simulate_run(spec, 1, 1000, Context());
  const double cpu_ms = 1e3 * watch.cpu(), wall_ms = 1e3 * watch.wall();
  fmt::print("{:.1f} days, {:.1f} interruptions (Meta saw 419), goodput {:.3f}\n", outcomes.mean / day,
             outcomes.interruptions(), spec.work / outcomes.mean);
  fmt::print("1,000 replicas: {:.1f} ms CPU, {:.1f} ms wall; limit {} ms\n", cpu_ms, wall_ms, limit_ms);
  return cpu_ms <= limit_ms ? 0 : 1;
}
