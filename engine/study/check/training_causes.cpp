#include "engine/study/check/training_causes.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <functional>

#include "engine/sim/step/step.hpp"
#include "engine/study/stage_inputs.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t most_guessed_causes = 3;
constexpr double least_stated_cost = 0.02;

struct SupposedJob {
  Machine machine;
  Training training;
  Layout layout;
};

class StepDiagnosis {
 public:
  StepDiagnosis(const Resolved& as_run, const LoggedRun& logged, const CheckedRun& run, Context& context)
      : as_run_(as_run),
        log_(logged),
        run_(run),
        context_(context),
        job_{training_input(as_run.scenario).machine, run.training, run.predicted.layout},
        explained_(run.limit.expected) {}

  // Each stays in the job, so that guesses are only for what they leave unexplained.
  void take_stated() {
    const LoggedSettings& settings = log_.settings;
    if (log_.uses_sockets) state(sockets(), [this](SupposedJob& job) { use_sockets(job); });
    if (!settings.gradient_overlap.value_or(true)) state(no_overlap(), drop_overlap);
    if (!settings.tp_overlap.value_or(true)) {
      state({"no_tp_overlap", "tensor-parallel traffic is not overlapped", "Add --tp-comm-overlap."},
            [](SupposedJob& job) { job.training.stack.tp_overlap = false; });
    }
  }

  void guess() {
    if (run_.measured.median <= explained_ / run_.limit.least_share) return;
    const LoggedSettings& settings = log_.settings;
    suppose(!log_.uses_sockets, sockets(), [this](SupposedJob& job) { use_sockets(job); });
    suppose(!settings.gradient_overlap.has_value(), no_overlap(), drop_overlap);
    suppose(true,
            {"slow_link", "a NIC's link runs at half its speed",
             "Give check the output of ibnetdiscover, or of all_gather_perf."},
            [](SupposedJob& job) { job.machine.faults.push_back({.kind = FaultKind::nic, .speed = 0.5}); });
    suppose(job_.training.placement != Placement::random,
            {"scattered_nodes", "the job's nodes are scattered over the fabric",
             "Check that Slurm has topology.conf, and that ranks follow the nodes' order."},
            [](SupposedJob& job) { job.training.placement = Placement::random; });
    suppose(!settings.layout.recompute && job_.layout.recompute != Recompute::full,
            {"full_recompute", "every layer is recomputed", "Check the job's flags for activation checkpointing."},
            [](SupposedJob& job) { job.layout.recompute = Recompute::full; });
    suppose(!settings.precision && is_quantized(job_.training.precision),
            {"bf16", "the GEMMs run in bf16", "Check the job's flags against training.precision."},
            [](SupposedJob& job) { job.training.precision = Precision::bf16; });
    suppose(
        job_.training.attention != Attention::unfused,
        {"unfused_attention", "attention is not fused", "Run with NVTE_DEBUG=1, or look in a profile for its kernel."},
        [](SupposedJob& job) {
          job.training.attention = Attention::unfused;
          job.training.attention_precision = AttentionPrecision::bf16;
        });
    std::ranges::stable_sort(guesses_, {}, [this](const TrainingCause& cause) { return misfit(*cause.step); });
    guesses_.resize(std::min(guesses_.size(), most_guessed_causes));
    // These two can be of any size, so the time says nothing for or against them.
    guesses_.push_back({"straggler",
                        fmt::format("one GPU, for which all wait, runs at about {} of its speed",
                                    percent(explained_ / run_.measured.median, 0)),
                        "Run nvidia-smi -q -d PERFORMANCE,POWER on every node during the job."});
    guesses_.push_back({"input_bound", "the data loader does not keep up", "Run again with mock data."});
  }

  std::vector<TrainingCause> causes() && {
    stated_.insert(stated_.end(), guesses_.begin(), guesses_.end());
    return std::move(stated_);
  }

 private:
  using Change = std::function<void(SupposedJob&)>;

  static TrainingCause sockets() {
    return {"sockets", "NCCL runs over TCP sockets", "With NCCL_DEBUG=INFO it should say \"Using network IB\"."};
  }
  static TrainingCause no_overlap() {
    return {"no_overlap", "gradients are reduced after the backward pass",
            "In Megatron-LM, add --overlap-grad-reduce and --overlap-param-gather."};
  }
  static void drop_overlap(SupposedJob& job) {
    job.training.stack.gradient_overlap = job.training.stack.weight_overlap = false;
  }

  void use_sockets(SupposedJob& job) const {
    Document document = as_run_.document;
    document.set("cluster.fabric.transport", "tcp");
    for (const char* key : {"switch", "routing", "in_network_reduction"})
      document.set(std::string("cluster.fabric.") + key, {});
    job.machine.fabric = resolve(document, *as_run_.library).scenario.cluster.fabric;
  }

  // None if this cluster cannot be so changed.
  std::optional<Seconds> step_with(const Change& change, SupposedJob& job) const try {
    change(job);
    const Scenario& scenario = as_run_.scenario;
    return simulate_step({job.machine, *scenario.model, job.training, job.layout}, scenario.seed, {}, context_).time;
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const Partitioned&) {
    return std::nullopt;
  }

  double misfit(Seconds step) const { return std::abs(std::log(step / run_.measured.median)); }

  void state(TrainingCause cause, const Change& change) {
    SupposedJob job = job_;
    cause.step = step_with(change, job);
    if (!cause.step || *cause.step < (1 + least_stated_cost) * explained_) return;
    cause.stated = true;
    explained_ = *cause.step;
    job_ = std::move(job);
    stated_.push_back(std::move(cause));
  }

  // It must take away half of the gap.
  void suppose(bool possible, TrainingCause cause, const Change& change) {
    if (!possible) return;
    SupposedJob job = job_;
    cause.step = step_with(change, job);
    if (cause.step && misfit(*cause.step) < misfit(explained_) / 2) guesses_.push_back(std::move(cause));
  }

  const Resolved& as_run_;
  const LoggedRun& log_;
  const CheckedRun& run_;
  Context& context_;
  SupposedJob job_;
  Seconds explained_;  // the step with the stated causes
  std::vector<TrainingCause> stated_, guesses_;
};

}  // namespace

std::vector<TrainingCause> likely_training_causes(const Resolved& as_run, const LoggedRun& logged,
                                                  const CheckedRun& run, Context& context) {
  StepDiagnosis diagnosis(as_run, logged, run, context);
  diagnosis.take_stated();
  diagnosis.guess();
  return std::move(diagnosis).causes();
}

}  // namespace flopcast::core
