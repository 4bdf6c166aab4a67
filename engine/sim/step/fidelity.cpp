#include "engine/sim/step/fidelity.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/sim/step/step_program.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

constexpr int most_gpus_kept_apart = 256;
constexpr double most_flows_kept_apart = 1e7;
constexpr double most_exact_flows = 3e8;

// What one layer calls for one micro batch, forward and backward together.
constexpr double tp_calls = 10;  // attention and the MLP each gather and scatter, and gather once more for the weights
constexpr double cp_calls = 3;   // keys and values go round the ring twice, and their gradients once
constexpr double ep_calls = 4;   // dispatch and combine, each way
// A data-parallel ring has a channel for each of a node's 8 GPUs. Gradients go round it, and then weights.
constexpr double dp_calls = 2, dp_channels = 8;
// ZeRO 2 and 3 make those calls in every micro batch, and ZeRO 3 gathers the weights a second time.
constexpr double sharded_dp_calls = 3;
// Extrapolation runs three short steps, of 2, 3 and 4 micro batches a stage.
constexpr int rounds_run = 2 + 3 + 4;

// With ranks kept apart, a ring is one flow for each rank and channel, and an all_to_all one for each peer.
double flows_by_rank(const TrainingJob& job) {
  const Layout& layout = job.layout;
  const int channels = std::clamp(job.machine.gpus_per_node / layout.tp, 1, layout.dp * layout.cp);
  const double in_a_layer = (layout.tp > 1 ? tp_calls : 0) + (layout.cp > 1 ? cp_calls : 0) +
                            ep_calls * (layout.ep - 1) + (layout.zero >= 2 ? sharded_dp_calls * channels : 0);
  const double pipeline_sends = 2 * layout.vpp;
  const double in_a_micro_batch = in_a_layer * job.model.layers / layout.pp + pipeline_sends;
  return layout.gpus() * in_a_micro_batch * std::min(job.micro_batches(), rounds_run * layout.pp);
}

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

Fidelity default_fidelity(const TrainingJob& job, std::uint64_t seed, Context& context) {
  const Layout& l = job.layout;
  const bool one_group = l.gpus() == l.dp && l.ep == 1;
  if (one_group || l.gpus() > most_gpus_kept_apart || flows_by_rank(job) > most_flows_kept_apart)
    return Fidelity::folded;
  CommunicatorRoutes routes = routes_of(job, seed, Fidelity::folded, context);
  step_program(job, routes);  // so that the routes learn which transfers there are
  return routes.is_uneven() ? Fidelity::by_rank : Fidelity::folded;
}

void refuse_if_too_large_for_exact(const TrainingJob& job) {
  const int gpus = job.layout.gpus();
  const double flows = exact_flows(job);
  if (gpus <= most_exact_gpus && flows <= most_exact_flows) return;
  throw InputError("--exact", fmt::format("would simulate {} GPUs and about {} flows; the limits are {} and {}. Leave "
                                          "it out, or use fewer GPUs, layers or micro batches.",
                                          with_commas(gpus), abbreviated(flows), with_commas(most_exact_gpus),
                                          abbreviated(most_exact_flows)));
}

}  // namespace flopcast::core
