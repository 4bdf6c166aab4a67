#include <cmath>

#include "engine/io/readers/training_log.hpp"
#include "engine/study/check/step_times.hpp"
#include "fuzz/target.hpp"

using namespace flopcast::core;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    for (const LoggedRun& run : read_training_log({"input", std::make_shared<const std::string>(bytes)})) {
      insist(run.settings.gpus.value_or(1) >= 1 && run.settings.global_batch.value_or(1) >= 1);
      const StepTimes times = step_times(run, {.global_batch = 8, .gpus = 8});
      insist(times.p10 > Seconds{} && times.p10 <= times.p90 && std::isfinite(times.median.base()));
    }
  });
}
