#include "engine/study/check/logged_job.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "engine/study/check/logged_gpu.hpp"
#include "models/base/format.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

void require_logged_model(const Transformer& model, const LoggedSettings& log) {
  const auto refuse = [&model](const std::string& ours, const std::string& theirs) {
    throw InputError("model", fmt::format("{} has {}, but the log's model has {}. Name the model that was trained.",
                                          model.name, ours, theirs));
  };
  if (log.layers.value_or(model.layers) != model.layers)
    refuse(fmt::format("{} layers", model.layers), std::to_string(*log.layers));
  if (log.hidden.value_or(model.hidden) != model.hidden)
    refuse(fmt::format("a hidden size of {}", model.hidden), std::to_string(*log.hidden));
  if ((log.experts > 1 || log.layout.ep > 1) && !model.is_moe()) refuse("no experts", "them");
  // Frameworks pad the vocabulary, and may untie the embedding.
  const double leeway = 0.05 * model.parameters() + model.embedding_parameters();
  if (log.parameters && std::abs(*log.parameters - model.parameters()) > leeway)
    refuse(abbreviated(model.parameters()) + " parameters", abbreviated(*log.parameters));
}

void require_logged_job(const Resolved& resolved, const LoggedSettings& log) {
  const Scenario& scenario = resolved.scenario;
  if (!scenario.model)
    throw InputError("model", "missing, and a training log needs it. Name the model that was trained.");
  require_logged_model(*scenario.model, log);
  if (!log.gpu.empty() && match_gpu(log.gpu, scenario.cluster.gpu) == GpuMatch::other_part) {
    throw InputError("cluster.gpu", fmt::format("is {}, but the log's job ran on {}. Name that GPU.",
                                                scenario.cluster.gpu.name, log.gpu));
  }
  const Value given = resolved.document.merged();
  for (const auto& [key, logged] :
       {std::pair{"training.seq_len", log.seq_len}, {"training.global_batch", log.global_batch}}) {
    if (!logged && given.at_path(key) == nullptr)
      throw InputError(key, "missing, and the log does not state it. Give it, or the log from its first line.");
  }
}

// What the log states, over what the scenario fixes.
LayoutRequest logged_layout(const Training& training, const LoggedRun& run) {
  const LayoutRequest& given = training.layout;
  LayoutRequest logged = run.settings.layout;
  if (run.framework == Launcher::torchtitan) {
    // It says neither when FSDP frees the weights, nor whether "selective" means every nth layer.
    if (logged.zero >= 2 && given.zero >= 2) logged.zero.reset();
    if (logged.recompute == Recompute::selective && given.recompute_layers) logged.recompute.reset();
  }
  LayoutRequest layout = given;
  const auto differs = [&](std::optional<int> LayoutRequest::* degree) {
    return logged.*degree && given.*degree && logged.*degree != given.*degree;
  };
  // These were chosen for another split.
  if (differs(&LayoutRequest::pp)) layout.vpp = layout.micro_batch = std::nullopt;
  if (differs(&LayoutRequest::tp) || differs(&LayoutRequest::ep)) layout.etp.reset();
  if (run.settings.gpus) layout.dp.reset();
  if (logged.recompute) layout.recompute_layers.reset();
  for (const auto field :
       {&LayoutRequest::micro_batch, &LayoutRequest::tp, &LayoutRequest::pp, &LayoutRequest::vpp, &LayoutRequest::cp,
        &LayoutRequest::ep, &LayoutRequest::etp, &LayoutRequest::zero, &LayoutRequest::recompute_layers}) {
    if (logged.*field) layout.*field = logged.*field;
  }
  if (logged.sequence_parallel) layout.sequence_parallel = logged.sequence_parallel;
  if (logged.recompute) layout.recompute = logged.recompute;
  return layout;
}

void restate_layout(const Scenario& scenario, const LoggedRun& run, LoggedJob& job) {
  LayoutRequest layout = logged_layout(scenario.training, run);
  // Megatron-LM prints etp for a dense model too.
  if (!scenario.model->is_moe()) layout.etp = scenario.training.layout.etp;
  const Value given = to_value(scenario.training.layout), logged = to_value(layout);
  for (const auto& [key, value] : logged.members()) {
    const Value* before = given.find(key);
    if (before == nullptr || before->is(Value::Type::null) || value.is(Value::Type::null) || *before == value) continue;
    job.differences.push_back({"training.layout." + key, *before, value});
  }
  job.document.set("training.layout", logged);
}

}  // namespace

std::string LoggedJob::differences_text() const {
  std::vector<std::string> each;
  each.reserve(differences.size());
  for (const auto& [key, scenario, log] : differences)
    each.push_back(fmt::format("{} {} (not {})", key, log.brief(), scenario.brief()));
  return joined(each);
}

LoggedJob logged_job(const Resolved& resolved, const LoggedRun& run) {
  const LoggedSettings& log = run.settings;
  require_logged_job(resolved, log);
  const Scenario& scenario = resolved.scenario;
  const Training& training = scenario.training;
  const Value merged = resolved.document.merged();
  LoggedJob job{{Value::object(), Value::object(), resolved.document.path}};
  for (const char* key : {"name", "catalog", "seed", "cluster", "model", "training"}) {
    if (const Value* section = merged.find(key)) job.document.own.set(key, *section);
  }
  const auto restate = [&job](const char* key, const Value& given, const Value& logged) {
    if (logged.is(Value::Type::null) || logged == given) return;
    job.document.set(key, logged);
    job.differences.push_back({key, given, logged});
  };
  // The default batch follows from the GPUs and the layout, which the log may change.
  job.document.set("training.global_batch", training.global_batch);
  restate("training.gpus", training.gpus, log.gpus);
  if (log.gpus > scenario.cluster.gpus) {
    restate("cluster.gpus", scenario.cluster.gpus, log.gpus);
    job.document.set("cluster.faults", {});
  }
  restate("training.global_batch", training.global_batch, log.global_batch);
  restate("training.seq_len", training.seq_len, log.seq_len);
  if (log.precision) restate("training.precision", name_of(training.precision), name_of(*log.precision));
  if (log.shard_gpus && log.gpus) {
    const int replicas = *log.gpus / log.layout.tp.value_or(1) / log.layout.pp.value_or(1);
    restate("training.shard_gpus", training.shard_gpus > 0 ? std::min(training.shard_gpus, replicas) : replicas,
            log.shard_gpus);
  }
  const bool inside = std::ranges::find(training.axes, Axis::pp) < std::ranges::find(training.axes, Axis::dp);
  if (log.pipeline_inside_dp == !inside && log.layout.pp != 1)
    restate("training.rank_order", training.rank_order, inside ? "tp-cp-dp-pp" : "tp-cp-pp-dp");
  if (run.framework != training.stack.flags && merged.at_path("training.stack") == nullptr)
    restate("training.stack", training.stack.id, log.compiled.value_or(true) ? "fsdp-compile" : "fsdp");
  restate_layout(scenario, run, job);
  return job;
}

}  // namespace flopcast::core
