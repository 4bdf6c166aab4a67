#include "engine/study/run_study.hpp"

#include "engine/study/report.hpp"
#include "models/scenario.hpp"

namespace flopcast::core {

Seconds input_time_per_step(const Scenario& /*scenario*/) { return {}; }

RunResult study_run(const Scenario& scenario, const Report& report, const Options& /*options*/, Context& /*context*/) {
  const Seconds time = scenario.training.tokens / report.training->step.tokens_per_second;
  return {time, time, time};
}

}  // namespace flopcast::core
