#include <fmt/core.h>
#include <numeric>

#include "engine/sim/step/step.hpp"
#include "engine/sim/step/step_executor.hpp"
#include "engine/sim/step/step_program.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

TrainingJob job_of(const Scenario& scenario, const Layout& layout) {
  return {scenario.cluster, *scenario.model, scenario.training, layout};
}

StepResult step_of(const Scenario& scenario, const Layout& layout, bool exact = false) {
  Context context;
  return simulate_step(job_of(scenario, layout), scenario.seed, {.exact = exact}, context);
}

Scenario llama(int gpus, std::initializer_list<std::string> settings = {}) {
  return scenario_of(
      fmt::format(
          R"({{"cluster": {{"gpu": "h100-sxm", "gpus": {}}}, "model": "llama3-8b", "training": {{"global_batch": 256}}}})",
          gpus),
      settings);
}

// Stages whose passes take 1 s forward and 2 s backward, and whose sends and gradients all cross one link of 1 B/s.
struct ToyPipeline {
  ToyPipeline(int stages, int chunks) {
    programs.activations = programs.gradients = &send;
    rank_map.links = 1;
    const Route route = folded_route({{0, LinkKind::nic, SecondsPerByte(1)}}, Pattern::ring, {});
    for (int stage = 0; stage < stages; ++stage) {
      ChunkPrograms chunk;
      chunk.forward.compute(Activity::matmul, units::second / chunks);
      chunk.backward.compute(Activity::matmul, 2 * units::second / chunks);
      written.push_back(std::make_shared<StagePrograms>());
      written.back()->chunks.assign(chunks, {chunk.forward, chunk.forward, chunk.backward, chunk.backward});
      programs.stages.push_back(written.back());
      rank_map.ranks.push_back({stage});
      for (std::size_t i = 0; i < communicator_count; ++i) {
        const auto stream = static_cast<Communicator>(i);
        const int receiver = stream == Communicator::pp_forward    ? (stage + 1) % stages
                             : stream == Communicator::pp_backward ? (stage + stages - 1) % stages
                                                                   : -1;
        rank_map.ranks.back().channels[i] = count_of(rank_map.channels);
        rank_map.channels.push_back({{stage}, receiver, {{Pattern::ring, route}}});
      }
    }
  }
  Execution run(int micro_batches) const { return execute(programs, rank_map, micro_batches, true, Context()); }

  Transfer send;
  std::vector<std::shared_ptr<StagePrograms>> written;
  StepProgram programs;
  RankMap rank_map;
};

TEST_CASE("the bubble is (pp - 1) / (vpp x micro batches + pp - 1) on a free network", "[step]") {
  const auto bubble = [](const Execution& step) { return step.breakdown.of(Activity::bubble) / step.time; };
  ToyPipeline plain(4, 1);
  CHECK(bubble(plain.run(8)) == Approx(3.0 / 11));
  CHECK(bubble(plain.run(2)) == Approx(3.0 / 5));
  CHECK(bubble(ToyPipeline(4, 2).run(8)) == Approx(3.0 / 19));
  plain.programs.schedule = PipelineSchedule::gpipe;
  CHECK(bubble(plain.run(8)) == Approx(3.0 / 11));
  plain.send.latency = 0.1 * units::second;
  CHECK(plain.run(8).time / units::second == Approx(33 + 6 * 0.1));
}

TEST_CASE("interleaving never deadlocks, whatever the number of micro batches", "[step]") {
  for (int stages = 2; stages <= 6; ++stages) {
    for (int micro_batches = 1; micro_batches <= 20; ++micro_batches) {
      const double time = ToyPipeline(stages, 3).run(micro_batches).time / units::second;
      CHECK((time >= 3 * std::max(micro_batches, stages) && time <= 3 * (micro_batches + stages - 1) + 1e-6));
    }
  }
}

TEST_CASE("overlapping pipeline and gradient traffic slow each other", "[step]") {
  ToyPipeline toy(2, 1);
  toy.send.volume = units::byte;
  const Transfer reduction{.volume = 3 * units::byte};
  toy.written[1]->chunks[0].last_backward.start(Communicator::shard, reduction);
  toy.written[1]->epilogue.wait(Communicator::shard);
  // Both start at 1 + 1 + 1 + 2 = 5 s. Sharing, the send takes 2 s rather than 1; the reduction then has the link to
  // itself, and takes 4 s rather than 3.
  std::map<SpanKind, double> last_took;
  for (const TimelineSpan& span : toy.run(1).timeline) last_took[span.kind] = (span.end - span.start) / units::second;
  CHECK(last_took[SpanKind::pipeline_send] == Approx(2));
  CHECK(last_took[SpanKind::data_parallel] == Approx(4));
}

TEST_CASE("groups of one cost nothing", "[step]") {
  const StepResult step = step_of(llama(1), {});
  for (const Activity idle : {Activity::tp, Activity::cp, Activity::ep, Activity::dp, Activity::pp, Activity::bubble})
    CHECK(step.breakdown.of(idle) == Seconds{});

  // 6 FLOPs for each weight of a GEMM, and 12 x hidden for each unmasked pair in each layer.
  const double flops = 6 * (32 * 218'103'808.0 + 128'256.0 * 4096) + 12.0 * 4096 * 32 * 8193 / 2;
  CHECK(step.mfu == Approx(flops * 256 * 8192 / (step.time / units::second) / 989e12));
}

TEST_CASE("the parts of a step, each measured on its own, add up to its time", "[step]") {
  const Scenario scenario =
      llama(32, {"model.layers=8", "model.experts=8", "model.experts_per_token=2", "training.global_batch=16",
                 "cluster.fabric.nic_gbps=50", R"(cluster.faults=[{"kind": "gpu", "node": 1, "speed": 0.7}])"});
  for (const Layout& layout :
       {Layout{.tp = 2, .pp = 4, .vpp = 2, .sequence_parallel = true, .dp = 4}, Layout{.cp = 2, .zero = 3, .dp = 16},
        Layout{.pp = 2, .ep = 8, .recompute = Recompute::full, .dp = 16}}) {
    for (const Fidelity fidelity : {Fidelity::folded, Fidelity::exact}) {
      const TrainingJob job = job_of(scenario, layout);
      Context context;
      CommunicatorRoutes routes = routes_of(job, 1, fidelity, context);
      const StepProgram programs = step_program(job, routes);
      const Execution raw = execute(programs, map_ranks(routes, context), job.micro_batches(), false, context);
      CAPTURE(summary(layout));
      CHECK(std::accumulate(raw.breakdown.begin(), raw.breakdown.end(), Seconds{}) / raw.time ==
            Approx(1).epsilon(1e-7));
      CHECK(std::ranges::min(raw.breakdown) >= Seconds{});
    }
  }
}

TEST_CASE("a quarter of the GPUs compute four times as long", "[step]") {
  CHECK(step_of(llama(64), {.dp = 64}).breakdown.of(Activity::matmul) /
            step_of(llama(256), {.dp = 256}).breakdown.of(Activity::matmul) ==
        Approx(4));
}

TEST_CASE("many micro batches are extrapolated to what running them all gives", "[step]") {
  const Layout layout{.tp = 2, .pp = 4, .vpp = 2, .sequence_parallel = true, .dp = 2};
  for (const int micro_batches : {203, 32'768}) {
    const Scenario scenario = llama(16, {fmt::format("training.global_batch={}", 2 * micro_batches)});
    const TrainingJob job = job_of(scenario, layout);
    Context context;
    CommunicatorRoutes routes = routes_of(job, scenario.seed, Fidelity::folded, context);
    const StepProgram programs = step_program(job, routes);
    CHECK(step_of(scenario, layout).time /
              execute(programs, map_ranks(routes, context), micro_batches, false, context).time ==
          Approx(1).epsilon(0.003));
  }
}

TEST_CASE("the slowest stage sets the pace, and one slow GPU holds back the rest", "[step]") {
  const Layout layout{.tp = 8, .pp = 4, .dp = 2};
  const auto time_with = [&](const std::string& setting) {
    return step_of(llama(64, {"model.vocab=64", setting}), layout).time;
  };
  CHECK(time_with("model.layers=33") / time_with("model.layers=32") == Approx(9.0 / 8).epsilon(0.02));
  CHECK(time_with(R"(cluster.faults=[{"kind": "gpu", "node": 3, "speed": 0.5}])") > 1.6 * time_with("model.layers=32"));
}

TEST_CASE("context-parallel traffic is itemised, and slower links lengthen the step", "[step]") {
  const Layout layout{.tp = 8, .cp = 16, .sequence_parallel = true};
  const StepResult fast = step_of(llama(128, {"training.seq_len=131072"}), layout),
                   slow = step_of(llama(128, {"training.seq_len=131072", "cluster.fabric.nic_gbps=10"}), layout);
  CHECK(fast.breakdown.of(Activity::cp) > Seconds{});
  CHECK(slow.breakdown.of(Activity::cp) > 2 * fast.breakdown.of(Activity::cp));
  CHECK(slow.time > fast.time);
}

TEST_CASE("well-tuned RoCE is within 3% of InfiniBand on 64 GPUs", "[step]") {
  const Layout layout{.zero = 3, .dp = 64};
  CHECK(step_of(llama(64, {"cluster.fabric.transport=roce"}), layout).time / step_of(llama(64), layout).time ==
        Approx(1).epsilon(0.03));
}

TEST_CASE("a neighbour slows a job only where they share uplinks", "[step]") {
  const auto slowdown = [](const std::string& placement) {
    const auto beside = [&](const std::string& neighbours) {
      return step_of(
                 llama(256, {"training.gpus=64", "cluster.fabric.switch_ports=10", "cluster.fabric.oversubscription=4",
                             "cluster.fabric.nic_gbps=50", placement, neighbours}),
                 {.zero = 3, .dp = 64})
          .time;
    };
    return beside("training.neighbors=all_reduce") / beside("training.neighbors=none");
  };
  CHECK(slowdown("training.placement=packed") == Approx(1));
  CHECK(slowdown("training.placement=random") > 1.1);
}

TEST_CASE("hybrid sharding keeps the gathers inside the node", "[step]") {
  const auto time_with = [](const std::string& setting) {
    return step_of(llama(64, {"cluster.fabric.nics_per_node=1", "cluster.fabric.nic_gbps=100", setting}),
                   {.zero = 3, .dp = 64})
        .time;
  };
  CHECK(time_with("training.shard_gpus=8") < time_with("training.shard_gpus=64") / 2);
}

TEST_CASE("an exact simulation that would take too long is refused", "[step]") {
  CHECK(contains(refusal_of([] { step_of(llama(2048), {.tp = 8, .dp = 256}, true); }), "--exact"));
}

}  // namespace
}  // namespace flopcast::core
