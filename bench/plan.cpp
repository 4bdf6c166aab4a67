// A plan for a 70B model over four GPU types, two transports, three oversubscriptions, four kinds of storage and 64 to
// 16,384 GPUs, on two cores.
#include "engine/search/plan/plan.hpp"

#include <fmt/core.h>
#include <tbb/global_control.h>

#include "bench/stopwatch.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/standard_library.hpp"
#include "engine/present/designs/design_figures.hpp"

int main() {
  using namespace flopcast::core;
  constexpr double limit_s = 20;
  const tbb::global_control two_cores(tbb::global_control::max_allowed_parallelism, 2);
  const Document document = load_document(FLOPCAST_SOURCE_DIR "/scenarios/70b-in-45-days.json");
  Context context;
  const Stopwatch watch;
  const Plan result = plan(resolve(document, standard_library()), context);
  const double cpu = watch.cpu(), wall = watch.wall();
  fmt::print("{} wins, of {} designs simulated\n", cluster_summary(result.designs.at(0).design->scenario.cluster),
             result.simulated);
  fmt::print("{:.1f} s CPU, {:.1f} s wall; limit {} s wall\n", cpu, wall, limit_s);
  return wall <= limit_s ? 0 : 1;
}
