#include "engine/io/readers/usage_files.hpp"
#include "fuzz/memory_file.hpp"
#include "fuzz/usage_target.hpp"

using namespace flopcast::core;

// By way of the code that tells the formats apart.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    const MeasuredUsage usage = read_usage({memory_file(bytes)});
    insist_on_curve(usage.curve);
    for (const BilledUse& use : usage.billed)
      insist(std::isfinite(use.effective_cost) && std::isfinite(use.gpu_time.base()));
  });
}
