#include "engine/io/readers/nvidia_smi_log.hpp"
#include "fuzz/memory_file.hpp"
#include "fuzz/usage_target.hpp"

using namespace flopcast::core;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    GpuReadings readings(200);
    std::map<std::string, int> skipped;
    read_nvidia_smi_log({memory_file(bytes).path}, readings, skipped);
    insist_on_curve(readings.curve());
  });
}
