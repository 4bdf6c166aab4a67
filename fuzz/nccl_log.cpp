#include "engine/io/readers/nccl_log.hpp"
#include "fuzz/target.hpp"

using namespace flopcast::core;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    for (const MeasuredSweep& sweep : parse_nccl_log(bytes, "input")) {
      insist(!sweep.op.empty() && sweep.fewest_ranks >= 1 && sweep.fewest_ranks <= sweep.most_ranks);
      insist(sweep.nodes.value_or(1) >= 1 && sweep.points.at(0).time > Seconds{});
      insist(sweep.groups >= 1 && sweep.groups_per_node >= 1 && sweep.hints.nics.value_or(1) >= 1);
    }
  });
}
