#include "engine/study/training/layer_times.hpp"

#include <algorithm>
#include <bit>

#include "engine/sim/step/layer_program.hpp"
#include "engine/sim/step/step_program.hpp"

namespace flopcast::core {
namespace {

constexpr int tables_kept = 32;
// Rounds are rounded up to a power of two. Beyond a few, the pipeline's ends hardly count.
constexpr int few_rounds = 16, endless_rounds = 256;

PassTime time_of(const Program& pass) {
  const Seconds usual = pass.least_time(), kernels = pass.least_time(2) - usual;
  return {usual, std::max(Seconds{}, kernels - pass.sending().node)};
}

PartTimes times_of(const ModelPart& part) { return {time_of(part.forward), time_of(part.backward)}; }

}  // namespace

std::shared_ptr<const LayerTimeTable> LayerTimeTable::of(const LayoutSpace& space, Context& context) {
  Input input{space.machine.without_bottlenecks(), space.model, space.training};
  Machine& machine = input.machine;
  machine.gpus = most_gpus;
  machine.fabric.switch_ports = machine.nodes() * machine.fabric.nics_per_node;
  machine.fabric.rail_optimized = true;
  machine.gpu.architecture.speed_spread = 0;
  Training& training = input.training;
  training.gpus = training.global_batch = 0;
  training.placement = Placement::packed;
  training.stack.dispatch_overlap = true;
  return context.cached(input, tables_kept, [&] {
    LayerTimeTable table;
    table.input_ = input;
    return table;
  });
}

LayerTimes LayerTimeTable::times(const Layout& layout, int rounds, Context& context) const {
  // Alone in its pipeline, with just the replicas that fill a domain and hold the experts.
  const int ranks = std::max(layout.ep * layout.etp, input_.machine.scale_up_domain);
  const std::pair key{Layout{.micro_batch = layout.micro_batch,
                             .tp = layout.tp,
                             .cp = layout.cp,
                             .ep = layout.ep,
                             .etp = layout.etp,
                             .sequence_parallel = layout.sequence_parallel,
                             .recompute = Recompute::selective,
                             .dp = ceil_div(ranks, layout.tp * layout.cp)},
                      rounds > few_rounds ? endless_rounds : static_cast<int>(std::bit_ceil<unsigned>(rounds))};
  std::unique_lock lock(known_->mutex);
  if (const auto found = known_->times.find(key); found != known_->times.end()) return found->second;
  lock.unlock();
  const LayerTimes made = work_out(key.first, key.second, context);
  lock.lock();
  return known_->times[key] = made;
}

LayerTimes LayerTimeTable::work_out(const Layout& layout, int rounds, Context& context) const {
  const Transformer& model = input_.model;
  Training training = input_.training;
  training.global_batch = static_cast<int>(std::min(2e9, 1.0 * layout.dp * layout.micro_batch * rounds));
  const TrainingJob job(input_.machine, model, training, layout);
  CommunicatorRoutes routes = routes_of(job, 0, Fidelity::even, context);
  const auto of_layer = [&](bool moe) {
    PartTimes times = times_of(layer_part(job, moe, false, routes));
    times.selective = recomputed(job, layer_cost(job, moe, Pass::forward)).total();
    return times;
  };
  return {model.moe_layers() < model.layers ? of_layer(false) : PartTimes{},
          model.is_moe() ? of_layer(true) : PartTimes{}, times_of(head_part(job, routes))};
}

}  // namespace flopcast::core
