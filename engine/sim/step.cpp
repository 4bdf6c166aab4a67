#include "engine/sim/step.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/sim/step_executor.hpp"
#include "engine/sim/step_plan.hpp"
#include "models/base/format.hpp"
#include "models/workload/layer_cost.hpp"

namespace flopcast::core {
namespace {

constexpr double same_period = 2e-3;
constexpr int most_gpus_kept_apart = 256;
constexpr double most_flows_kept_apart = 1e7;
constexpr double most_exact_flows = 3e8;
constexpr std::int64_t most_timeline_passes = 4'096;

// Calls `action` with the job on the machine as it would be racked for it.
template <class Action>
auto when_racked(const Job& job, Action action) {
  const int domain = racked_domain(job.machine, job.layout.gpus(), ranks_together(job.machine, job.layout));
  if (domain == job.machine.scale_up_domain) return action(job);
  Machine racked = job.machine;
  racked.scale_up_domain = domain;
  return action(Job(racked, job.model, job.training, job.layout));
}

// A pipeline soon repeats itself every round of one micro batch a stage. Once two more rounds each add the same time,
// the rest are counted rather than run.
Execution extrapolated(const StepPlan& plan, const Cast& cast, int micro_batches, const Context& context) {
  const int round = count_of(plan.stages);
  for (int first = 2 * round + micro_batches % round;; first += first / round * round) {
    if (micro_batches <= 3 * std::int64_t{first + round}) return execute(plan, cast, micro_batches, false, context);
    const Seconds shortest = execute(plan, cast, first, false, context).time;
    const Execution shorter = execute(plan, cast, first + round, false, context);
    Execution result = execute(plan, cast, first + 2 * round, false, context);
    const bool repeats = std::abs((shorter.time - shortest) / (result.time - shorter.time) - 1) < same_period;
    if (!repeats && first < 32 * round) continue;
    const int more = (micro_batches - first) / round - 2;
    for (std::size_t i = 0; i < activity_count; ++i)
      result.breakdown[i] += more * std::max(Seconds{}, result.breakdown[i] - shorter.breakdown[i]);
    result.time += more * (result.time - shorter.time);
    result.effort += 2 * shorter.effort;
    return result;
  }
}

// Where some groups are slower than others, a stage's ranks drift apart, and moving them in step is several percent
// too slow. Small jobs on such fabrics can afford to keep their ranks apart.
Fidelity fidelity_for(const Job& job, std::uint64_t seed, Context& context) {
  const Layout& l = job.layout;
  const double gradient_flows = 2.0 * std::clamp(job.machine.gpus_per_node / l.tp, 1, l.dp * l.cp);
  const double layer_flows =
      (l.tp > 1 ? 10 : 0) + (l.cp > 1 ? 3 : 0) + 4 * (l.ep - 1) + (l.zero >= 2 ? 1.5 * gradient_flows : 0);
  const double flows =
      l.gpus() * (layer_flows * job.model.layers / l.pp + 2 * l.vpp) * std::min(job.micro_batches(), 9 * l.pp);
  const bool one_group = l.gpus() == l.dp && l.ep == 1;
  if (one_group || l.gpus() > most_gpus_kept_apart || flows > most_flows_kept_apart) return Fidelity::folded;
  Wiring wiring(job, seed, Fidelity::folded, context);
  plan_step(job, wiring);
  return wiring.is_uneven() ? Fidelity::by_rank : Fidelity::folded;
}

void refuse_if_too_large(const Job& job) {
  const Layout& l = job.layout;
  const double per_layer = 10.0 * (l.tp - 1) + 4.0 * (l.ep - 1) + 3.0 * (l.cp - 1);
  const double data_parallel = 16.0 * (l.dp * l.cp - 1) * (l.zero >= 2 ? job.micro_batches() : 1);
  const double flows =
      1.0 * l.gpus() / l.pp * job.model.layers * (job.micro_batches() * (per_layer + 1) + data_parallel);
  if (l.gpus() <= most_exact_gpus && flows <= most_exact_flows) return;
  throw InputError("--exact", fmt::format("would simulate {} GPUs and about {} flows; the limits are {} and {}. Leave "
                                          "it out, or use fewer GPUs, layers or micro batches.",
                                          with_commas(l.gpus()), abbreviated(flows), with_commas(most_exact_gpus),
                                          abbreviated(most_exact_flows)));
}

// The mean time by which overlapped traffic stretches a stage's kernels. The breakdown charges it to the traffic, but
// the GPU is computing.
Seconds stretched_time(const StepPlan& plan, int micro_batches) {
  Seconds stretched;
  for (const auto& stage : plan.stages) {
    for_each_program(*stage, micro_batches, [&stretched](const Program& program, double times) {
      for (const Instruction& instruction : program.instructions()) stretched += times * instruction.duration;
      for (std::size_t i = 0; i <= static_cast<std::size_t>(Activity::optimizer); ++i)
        stretched -= times * program.busy()[i];
    });
  }
  return stretched / count_of(plan.stages);
}

// Matrix products hold a GPU at its limit. Other work draws a share of the uncapped dynamic power.
Watts mean_power(const Machine& machine, Breakdown breakdown, Seconds time, Seconds stretched) {
  breakdown.of(Activity::matmul) += stretched;
  breakdown.of(Activity::tp) -= stretched;
  const Gpu& gpu = machine.gpu;
  Joules energy;
  for (std::size_t i = 0; i < activity_count; ++i) {
    const auto activity = static_cast<Activity>(i);
    double share = gpu.architecture.waiting_power;
    if (activity == Activity::matmul || activity == Activity::recompute) share = 1;
    if (activity == Activity::attention) share = gpu.architecture.attention_power;
    if (activity == Activity::memory_bound || activity == Activity::optimizer) share = gpu.architecture.memory_power;
    energy += breakdown[i] * std::min(machine.power_cap, gpu.idle + share * (gpu.tdp - gpu.idle));
  }
  return energy / time;
}

StepResult result_of(const Job& job, const StepPlan& plan, const Execution& execution, Seconds input_time) {
  StepResult step{std::max(execution.time, input_time), execution.breakdown};
  for (Seconds& part : step.breakdown) part = std::max(part, Seconds{});
  const Seconds sum = std::accumulate(step.breakdown.begin(), step.breakdown.end(), Seconds{});
  for (Seconds& part : step.breakdown) part *= execution.time / sum;
  step.breakdown.of(Activity::input) = step.time - execution.time;

  const Transformer& model = job.model;
  const Training& training = job.training;
  step.tokens_per_second = training.tokens_per_step() / step.time;
  const auto share_of_peak = [&](Flops per_token) {
    return per_token * step.tokens_per_second / (training.gpus * job.machine.gpu.peak(training.precision));
  };
  step.mfu = share_of_peak(3 * model.forward_flops_per_token(model.mean_context(training.seq_len)));
  step.hfu = step.mfu + share_of_peak(recomputed_flops_per_token(job));
  step.palm_mfu = share_of_peak(3 * model.forward_flops_per_token(training.seq_len));
  const double used = 1.0 * job.layout.gpus() / training.gpus;
  step.gpu_power =
      used * mean_power(job.machine, step.breakdown, step.time, stretched_time(plan, job.micro_batches())) +
      (1 - used) * job.machine.gpu.idle;
  return step;
}

StepResult simulate_racked(const Job& job, std::uint64_t seed, const StepOptions& options, Context& context) {
  if (options.exact) refuse_if_too_large(job);
  Wiring wiring(job, seed, options.exact ? Fidelity::exact : fidelity_for(job, seed, context), context);
  const StepPlan plan = plan_step(job, wiring);
  const Cast cast = wiring.cast();
  const int micro_batches = job.micro_batches(), round = job.layout.pp;
  Execution execution = options.exact ? execute(plan, cast, micro_batches, options.timeline, context)
                                      : extrapolated(plan, cast, micro_batches, context);
  if (options.timeline && !options.exact) {
    // A very long step is drawn with fewer rounds.
    const auto rounds =
        static_cast<int>(std::max<std::int64_t>(2, most_timeline_passes / (2 * round * round * job.layout.vpp)));
    execution.timeline = execute(plan, cast, std::min(micro_batches, rounds * round), true, context).timeline;
  }
  StepResult step = result_of(job, plan, execution, options.input_time);
  step.timeline = std::move(execution.timeline);
  return step;
}

}  // namespace

StepResult simulate_step(const Job& job, std::uint64_t seed, const StepOptions& options, Context& context) {
  return when_racked(job, [&](const Job& racked) { return simulate_racked(racked, seed, options, context); });
}

std::vector<Seconds> link_busy_times(const Job& job, std::uint64_t seed, Context& context) {
  return when_racked(job, [&](const Job& racked) {
    Wiring wiring(racked, seed, Fidelity::folded, context);
    const StepPlan plan = plan_step(racked, wiring);
    std::vector<Seconds> busy(wiring.topology().link_count());
    for (int stage = 0; stage < racked.layout.pp; ++stage) {
      for (const auto& [use, volume] : volumes_sent(plan, stage, racked.micro_batches())) {
        for (const LinkUse& link : path_of(wiring.footprint(use.first, use.second, stage).loads, wiring.topology()))
          busy[link.link] += volume * link.time;
      }
    }
    return busy;
  });
}

StepEstimate estimate_step(const Job& job, std::uint64_t seed, Context& context) {
  return when_racked(job, [&](const Job& racked) {
    Wiring wiring(racked, seed, Fidelity::folded, context);
    const StepPlan plan = plan_step(racked, wiring);
    const Execution execution = extrapolated(plan, wiring.cast(), racked.micro_batches(), context);
    return StepEstimate{execution.time, execution.effort};
  });
}

Seconds least_step_time(const Job& job, std::uint64_t seed, Context& context) {
  return when_racked(job, [&](const Job& racked) {
    Wiring wiring(racked, seed, Fidelity::folded, context);
    return least_step_time(plan_step(racked, wiring), racked.micro_batches());
  });
}

}  // namespace flopcast::core
