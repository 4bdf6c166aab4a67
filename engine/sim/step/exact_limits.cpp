#include "engine/sim/step/exact_limits.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/sim/network/communicator_routes.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

constexpr double most_exact_flows = 3e8;

// What one layer calls for one micro batch, forward and backward together.
constexpr double tp_calls = 10;  // attention and the MLP each gather and scatter, and gather once more for the weights
constexpr double cp_calls = 3;   // keys and values go round the ring twice, and their gradients once
constexpr double ep_calls = 4;   // dispatch and combine, each way
// A data-parallel ring has a channel for each of a node's 8 GPUs. Gradients go round it, and then weights.
constexpr double dp_calls = 2, dp_channels = 8;

// In an exact simulation, each rank of a group of n sends n - 1 flows for each call.
double exact_flows(const TrainingJob& job) {
  const Layout& layout = job.layout;
  const double within_layer = tp_calls * (layout.tp - 1) + ep_calls * (layout.ep - 1) + cp_calls * (layout.cp - 1);
  const double data_parallel =
      dp_calls * dp_channels * (layout.dp * layout.cp - 1) * (layout.zero >= 2 ? job.micro_batches() : 1);
  const double layers_on_all_ranks = 1.0 * layout.gpus() / layout.pp * job.model.layers;
  return layers_on_all_ranks * (job.micro_batches() * (within_layer + 1) + data_parallel);  // and a pipeline send
}

}  // namespace

void refuse_if_too_many_for_exact(int gpus) {
  if (gpus <= most_exact_gpus) return;
  throw InputError("--exact", fmt::format("would simulate {} GPUs, and the limit is {}. Leave it out, or use fewer.",
                                          with_commas(gpus), with_commas(most_exact_gpus)));
}

void refuse_if_too_large_for_exact(const TrainingJob& job) {
  refuse_if_too_many_for_exact(job.layout.gpus());
  const double flows = exact_flows(job);
  if (flows <= most_exact_flows) return;
  throw InputError("--exact", fmt::format("would simulate about {} flows, and the limit is {}. Leave it out, or use "
                                          "fewer GPUs, layers or micro batches.",
                                          abbreviated(flows), abbreviated(most_exact_flows)));
}

}  // namespace flopcast::core
