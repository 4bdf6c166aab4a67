#include "engine/study/workload.hpp"

namespace flopcast::core {

Performance performance_of(const Workload& workload, const Machine& machine, std::uint64_t seed, Context& context) {
  return std::visit(
      [&](const TrainingWorkload& work) {
        return study_training({machine, work, seed}, {Depth::figures}, context).performance();
      },
      workload);
}

RelativeSpeed relative_speed(const Workload& workload, const Machine& machine, const Performance& baseline,
                             std::uint64_t seed, Context& context) {
  const Performance there = performance_of(workload, machine, seed, context);
  return {there.rate / baseline.rate, baseline.fits() && !there.fits()};
}

}  // namespace flopcast::core
