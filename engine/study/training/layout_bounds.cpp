#include "engine/study/training/layout_bounds.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "engine/sim/step/step_bound.hpp"
#include "models/training/training_cost.hpp"

namespace flopcast::core {
namespace {

// A micro batch so large that launches, latencies and part-filled waves are lost in it. No smaller one takes less for
// each sequence.
constexpr int endless_micro_batch = 2048;

struct ChunkTime {
  Seconds forward, backward;

  Seconds both() const { return forward + backward; }
};

ChunkTime time_of(const Chunk& chunk, const LayerTimes& times, Recompute recompute, double slowness) {
  ChunkTime sum;
  const auto add = [&](const PartTimes& part, int count, int recomputed) {
    const Seconds again = recompute == Recompute::full ? part.forward.at(slowness) : slowness * part.selective;
    sum.forward += count * part.forward.at(slowness);
    sum.backward += count * part.backward.at(slowness) + recomputed * again;
  };
  add(times.dense, chunk.dense_layers, chunk.recomputed_dense);
  add(times.moe, chunk.moe_layers, chunk.recomputed_moe);
  add(times.head, chunk.head ? 1 : 0, 0);
  return sum;
}

Seconds gather_time(const TrainingJob& job, const SplitTraffic& traffic, Parameters parameters) {
  return traffic.of(parameters, std::max(units::byte, job.operand_size()));
}

// What the first stage's gradients and weights add to a step in which a stage's passes take `stage`. They can hide
// only behind the first and the last round.
Seconds exposed_replica_traffic(const TrainingJob& job, const SplitTraffic& traffic, ChunkTime stage) {
  const Layout& layout = job.layout;
  if (layout.zero >= 2) return {};
  const Parameters parameters = job.trained_in_stage(0);
  const double round = job.micro_batches() % layout.pp == 0 ? layout.pp : 2 * layout.pp;
  if (layout.vpp > 1 || splits_backward(job.schedule())) stage = {round * stage.both(), round * stage.both()};
  const Seconds reducing = traffic.of(parameters, job.stack().reduced_size),
                gathering = layout.zero == 1 ? gather_time(job, traffic, parameters) : Seconds{};
  return reducing - (job.stack().gradient_overlap ? std::min(reducing, stage.backward) : Seconds{}) + gathering -
         (job.stack().weight_overlap ? std::min(gathering, stage.forward) : Seconds{});
}

Seconds time_on_nics(const TrainingJob& job, const SplitTraffic& traffic) {
  const Layout& layout = job.layout;
  const Parameters parameters = job.trained_in_stage(0);
  const double micro_batches = job.micro_batches();
  return (layout.zero >= 2 ? micro_batches : 1) * traffic.of(parameters, job.stack().reduced_size) +
         (layout.zero == 3 ? micro_batches : std::min(1, layout.zero)) * gather_time(job, traffic, parameters) +
         micro_batches * (2 * layout.vpp - 1) * traffic.send_on_nic;
}

}  // namespace

Seconds SplitTraffic::sends_of(int stage, int chunks) const {
  const int stages = count_of(sends);
  return (chunks - (stage + 1 == stages ? 1 : 0)) * sends[stage] +
         (chunks - (stage == 0 ? 1 : 0)) * sends[(stage + stages - 1) % stages];
}

LayoutBounds::LayoutBounds(const LayoutSpace& space, Context& context)
    : space_(space), context_(context), table_(LayerTimeTable::of(space, context)) {}

LayoutBounds::ModelTime LayoutBounds::least_of_variants(Layout layout, int rounds) const {
  const Transformer& model = space_.model;
  const Training& training = space_.training;
  const bool may_overlap =
      layout.ep > 1 && (*training.stack.dispatch_overlap || training.schedule == PipelineSchedule::dualpipe);
  const Recompute recompute =
      training.layout.recompute_layers ? Recompute::none : training.layout.recompute.value_or(Recompute::none);
  const int again = recompute == Recompute::none ? 0 : 1, moe = model.moe_layers(), dense = model.layers - moe;
  constexpr Seconds endless = std::numeric_limits<double>::infinity() * units::second;
  ModelTime least{endless, endless};
  for (const bool sequence_parallel : space_.sequence_splits(layout)) {
    layout.sequence_parallel = sequence_parallel;
    for (const int overlapped : {1, may_overlap ? rounds : 1}) {
      const LayerTimes times = table_->times(layout, overlapped, context_);
      const auto of = [&](int dense_layers, int moe_layers, bool head) {
        const Chunk chunk{dense_layers, moe_layers, false, head, again * dense_layers, again * moe_layers};
        return time_of(chunk, times, recompute, 1).both();
      };
      const int predicting = model.mtp_layers;
      least.whole =
          std::min(least.whole, of(dense + (moe > 0 ? 0 : predicting), moe + (moe > 0 ? predicting : 0), true));
      least.lightest_layer =
          std::min({least.lightest_layer, dense > 0 ? of(1, 0, false) : endless, moe > 0 ? of(0, 1, false) : endless});
    }
  }
  return least;
}

const LayoutBounds::ModelTime& LayoutBounds::of_one_sequence(const Layout& layout) const {
  const auto [known, added] = sequence_times_.try_emplace({layout.tp, layout.cp, layout.ep, layout.etp});
  if (!added) return known->second;
  Layout endless = layout;
  endless.micro_batch = space_.training.layout.micro_batch.value_or(endless_micro_batch);
  const ModelTime time = least_of_variants(endless, std::numeric_limits<int>::max());
  return known->second = {time.whole / endless.micro_batch, time.lightest_layer / endless.micro_batch};
}

Seconds LayoutBounds::heaviest_stage(const ModelTime& time, int stages) const {
  return std::max(time.whole / stages, ceil_div(space_.model.layers, stages) * time.lightest_layer);
}

// Interleaving shortens the bubble to a layer a stage, which the mean stage waits half of. Without it, that stage
// waits for nearly a micro batch a stage.
Seconds LayoutBounds::pipelined(const ModelTime& time, const Layout& split) const {
  const Training& training = space_.training;
  const int micro_batches = training.global_batch / split.dp / split.micro_batch;
  const Seconds steady = micro_batches * heaviest_stage(time, split.pp), mean = time.whole / split.pp;
  if (split.pp == 1 || splits_backward(training.schedule)) return steady;
  const bool interleaves = training.layout.vpp.value_or(micro_batches % split.pp == 0 ? 2 : 1) > 1;
  const Seconds bubble = (split.pp - 2) * (interleaves ? std::min(mean, time.lightest_layer) / 2 : mean);
  return std::max({steady, micro_batches * mean + bubble, time.whole});
}

Seconds LayoutBounds::of_layer_split(const Layout& layout) const {
  const Training& training = space_.training;
  return of_one_sequence(layout).whole * (1.0 * training.global_batch * layout.tp * layout.cp / training.gpus);
}

Seconds LayoutBounds::of_pipeline(const Layout& layout) const {
  return heaviest_stage(of_one_sequence(layout), layout.pp) * (1.0 * space_.training.global_batch / layout.dp);
}

Seconds LayoutBounds::of_bubble(const Layout& split) const {
  const ModelTime& one = of_one_sequence(split);
  return pipelined({split.micro_batch * one.whole, split.micro_batch * one.lightest_layer}, split);
}

SplitTraffic LayoutBounds::traffic_of(const TrainingJob& split) const {
  CommunicatorRoutes routes = routes_of(split, 0, Fidelity::even, context_);
  SplitTraffic traffic{std::vector<Seconds>(split.layout.pp)};
  if (const Transfer* send = pipeline_send(split, routes, Communicator::pp_forward)) {
    for (int stage = 0; stage < split.layout.pp; ++stage)
      traffic.sends[stage] = least_send_time(*send, routes, Communicator::pp_forward, stage);
    traffic.send_on_nic = send->sending.node;
  }
  const auto of_a_byte = [&routes](Communicator communicator) {
    constexpr Bytes endless = 1e15 * units::byte;
    const Transfer* transfer = routes.transfer(communicator, Collective::reduce_scatter, endless);
    return transfer == nullptr ? Seconds{} : transfer->sending.node * (units::byte / endless);
  };
  traffic.dense_byte = of_a_byte(Communicator::shard);
  traffic.expert_byte = space_.model.is_moe() ? of_a_byte(Communicator::expert_shard) : Seconds{};
  return traffic;
}

Seconds LayoutBounds::of_split(const TrainingJob& split) const {
  const Transformer& model = space_.model;
  const int stages = split.layout.pp, micro_batches = split.micro_batches();
  const ModelTime time = least_of_variants(split.layout, ceil_div(micro_batches, stages));
  const SplitTraffic traffic = traffic_of(split);
  const Parameters mean = (split.trained_in_layer(false) * (model.layers - model.moe_layers()) +
                           split.trained_in_layer(true) * model.moe_layers()) *
                          (1.0 / stages);
  const Seconds reducing = traffic.of(mean, split.stack().reduced_size);
  const Seconds between = std::max(0, micro_batches - 2 * stages) * time.whole / stages;
  const Seconds one_way = std::accumulate(traffic.sends.begin(), traffic.sends.end() - 1, Seconds{});
  const Seconds slowest_send =
      stages > 1 ? *std::max_element(traffic.sends.begin(), traffic.sends.end() - 1) : Seconds{};
  return std::max(pipelined(time, split.layout) + (splits_backward(split.schedule()) ? Seconds{} : one_way),
                  std::max(reducing + between, micro_batches * slowest_send)) +
         step_overhead_of(split) + straggle_of(split);
}

Seconds LayoutBounds::of_variant(const TrainingJob& job, const SplitTraffic& traffic) const {
  const Layout& layout = job.layout;
  const int stages = layout.pp, micro_batches = job.micro_batches();
  const LayerTimes times =
      table_->times(layout, job.overlaps_dispatch() ? ceil_div(micro_batches, stages) : 1, context_);
  const double slowness = slowest_among(job.machine.gpu, layout.gpus() / stages);
  const auto of = [&](const Chunk& chunk) { return time_of(chunk, times, layout.recompute, slowness); };
  const bool split = splits_backward(job.schedule());
  const Seconds overhead = stages > 1 ? 2 * layout.vpp * job.stack().chunk_overhead : Seconds{};
  Seconds later = of({job.model.layers - job.model.moe_layers(), job.model.moe_layers(), false, true}).both() +
                  2 * std::accumulate(traffic.sends.begin(), traffic.sends.end() - 1, Seconds{});

  // A stage waits for the first micro batch to reach it, and the last must go back down the line. In plain 1F1B it also
  // waits at each end for a round trip through the later stages, less what it can do meanwhile.
  Seconds least, lead;
  ChunkTime heaviest;
  for (int stage = 0; stage < stages; ++stage) {
    const ChunkTime own = of(job.all_of_stage(stage));
    const int after = stages - 1 - stage;
    const Seconds blocked = sends_block(job) ? traffic.sends_of(stage, layout.vpp) : Seconds{};
    const Seconds period = own.both() + overhead + blocked, send = traffic.sends[stage];
    later -= own.both() + (after > 0 ? 2 * send : Seconds{});
    const bool waits = layout.vpp == 1 && job.schedule() == PipelineSchedule::one_f_one_b && micro_batches > after;
    const Seconds round_trips = waits ? std::max(Seconds{}, 2 * later - after * period) : Seconds{};
    least = std::max(least, lead + micro_batches * period + round_trips - blocked);
    const ChunkTime first = of(job.chunk(stage, 0));
    lead += split ? first.forward + send : first.both() + 2 * send;
    heaviest = {std::max(heaviest.forward, own.forward), std::max(heaviest.backward, own.backward)};
  }
  if (!split) least += exposed_replica_traffic(job, traffic, heaviest);
  return std::max(least, time_on_nics(job, traffic)) + optimizer_time(job, job.trained_in_stage(0)) +
         step_overhead_of(job) + straggle_of(job);
}

}  // namespace flopcast::core
