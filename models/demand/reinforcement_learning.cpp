#include "models/demand/reinforcement_learning.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& ReinforcementLearning::record() {
  using T = ReinforcementLearning;
  static const Record record =
      Declare<T>()
          .field("mode", &T::mode,
                 "alternating has all the GPUs generate and then train. overlapping has some generate the next batch "
                 "while the others train on the last.")
          .field("rollouts", &T::rollouts, "Responses generated for each update of the weights.",
                 {.min = 1, .max = 1e5})
          .field("scoring_passes", &T::scoring_passes,
                 "Forward passes over them before training, as for the old policy's and a reference model's "
                 "log-probabilities.",
                 {.max = 16})
          .field("rollout_gpu_share", &T::rollout_gpu_share, "When overlapping, the share of the GPUs that generate.",
                 {.min = 0.01, .max = 0.99})
          .field("serving", &T::serving, "The engine that generates, and the lengths of prompts and responses.");
  return record;
}

void ReinforcementLearning::finish(Reading& reading) {
  for (const auto& [key, given] : {std::pair{"serving.requests_per_s", serving.request_rate.has_value()},
                                   {"serving.concurrency", serving.concurrency.has_value()},
                                   {"serving.requests", serving.requests.has_value()},
                                   {"serving.trace", !serving.trace_file.empty()},
                                   {"serving.max_ttft_ms", serving.max_ttft.has_value()},
                                   {"serving.max_tpot_ms", serving.max_tpot.has_value()}}) {
    if (given) reading.refuse(key, "does not apply, since all the rollouts are queued at once. Remove it.");
  }
}

}  // namespace flopcast::core
