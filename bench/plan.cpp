// A plan for a 70B model over four GPU types, two transports, three oversubscriptions, four kinds of storage and 64 to
// 16,384 GPUs, on two cores.
#include "engine/study/plan.hpp"

#include <fmt/core.h>
#include <tbb/global_control.h>

#include "bench/stopwatch.hpp"
#include "engine/io/scenario_file.hpp"
#include "engine/present/design_figures.hpp"

int main() {
  using namespace flopcast::core;
  constexpr double limit_s = 20;
  const tbb::global_control two_cores(tbb::global_control::max_allowed_parallelism, 2);
  const Document document = load_document(FLOPCAST_SOURCE_DIR "/scenarios/70b-in-45-days.json");
  bool within = true;
  for (const int days : {45, 10}) {
    Context context;
    const Stopwatch watch;
    const Plan result = plan(resolve(edited(document, {{"plan.deadline_days", days}}), standard_library()), context);
    fmt::print("{} days: {} of {} designs simulated. {:.1f} s CPU, {:.1f} s wall; limit {} s wall\n", days,
               cluster_summary(result.designs.at(0).design->scenario.cluster), result.simulated, watch.cpu(),
               watch.wall(), limit_s);
    within = within && watch.wall() <= limit_s;
  }
  return within ? 0 : 1;
}
