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

// A collective is then one flow for each edge, and only the first rounds of micro batches are run.
double flows_by_rank(const TrainingJob& job) {
  const Layout& l = job.layout;
  const double gradient_flows = 2.0 * std::clamp(job.machine.gpus_per_node / l.tp, 1, l.dp * l.cp);
  const double layer_flows =
      (l.tp > 1 ? 10 : 0) + (l.cp > 1 ? 3 : 0) + 4 * (l.ep - 1) + (l.zero >= 2 ? 1.5 * gradient_flows : 0);
  return l.gpus() * (layer_flows * job.model.layers / l.pp + 2 * l.vpp) * std::min(job.micro_batches(), 9 * l.pp);
}

// One for each edge in each step of each collective.
double exact_flows(const TrainingJob& job) {
  const Layout& l = job.layout;
  const double per_layer = 10.0 * (l.tp - 1) + 4.0 * (l.ep - 1) + 3.0 * (l.cp - 1);
  const double data_parallel = 16.0 * (l.dp * l.cp - 1) * (l.zero >= 2 ? job.micro_batches() : 1);
  return 1.0 * l.gpus() / l.pp * job.model.layers * (job.micro_batches() * (per_layer + 1) + data_parallel);
}

}  // namespace

Fidelity default_fidelity(const TrainingJob& job, std::uint64_t seed, Context& context) {
  const Layout& l = job.layout;
  const bool one_group = l.gpus() == l.dp && l.ep == 1;
  if (one_group || l.gpus() > most_gpus_kept_apart || flows_by_rank(job) > most_flows_kept_apart)
    return Fidelity::folded;
  CommunicatorRoutes routes = routes_of(job, seed, Fidelity::folded, context);
  step_program(job, routes);  // for the wiring to learn which transfers there are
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
