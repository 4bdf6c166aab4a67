#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "engine/study/remedies.hpp"
#include "engine/study/run/run_detail.hpp"
#include "engine/study/run/run_study.hpp"
#include "models/base/format.hpp"
#include "models/base/percentile.hpp"

namespace flopcast::core {
namespace {

// Shares of the run's time below which a loss is not worth a finding.
constexpr double notable_loss = 0.01, notable_storage_loss = 0.03, notable_unpriced_wait = 0.1;
constexpr Seconds brisk_save = 1 * units::minute;

// The share of the run that would be saved with `goodput` in place of the present one.
double saving(const RunDetail& run, Seconds interval, double goodput) {
  return goodput > 0 ? 1 - expected_goodput(run.spec.job, std::min(interval, run.spec.work)) / goodput : 0;
}

double best_goodput(const FailureModel& job, const RunDetail& run) {
  return expected_goodput(job, best_interval(job, units::second, std::min(run.spec.work, units::year)));
}

// "3.2 days (6%)"
std::string share_of_run(const RunDetail& run, double share) {
  if (!run.outcomes) return percent(share, 0) + " of the run";
  return fmt::format("{} ({})", readable(share * run.outcomes->mean), percent(share, 0));
}

// Nodes that the job leaves idle are spares already.
ScenarioEdit spares_that_pay(const Machine& machine, const RunDetail& run) {
  const int count = run.paying_spares - (machine.nodes() - run.spec.job.nodes);
  return remedy_setting(fmt::format("Buy {} spare node{}", with_commas(count), count == 1 ? "" : "s"),
                        "reliability.spare_nodes", count);
}

ScenarioEdit faster_storage(std::string_view verb, Bandwidth speed) {
  const double gb_s = std::ceil(speed / units::gb_s);
  return remedy_setting(fmt::format("Use storage that {}s {} GB/s", verb, with_commas(gb_s)),
                        fmt::format("cluster.storage.{}_gb_s", verb), gb_s);
}

void check_progress(const Machine& machine, const RunDetail& run, Findings& findings) {
  if (run.outcomes) return;
  const FailureModel& job = run.spec.job;
  const bool lacks_spares = job.spares && waiting_share(job, *job.spares) > 0.5;
  findings.push_back(
      {Severity::error, "no_progress",
       fmt::format("The run makes next to no progress: it is interrupted every {}, and needs {} to restart, train and "
                   "save once. {}",
                   readable(1 / job.interruption_rate()),
                   readable(job.recovery() + std::min(run.spec.interval, run.spec.work) + job.checkpoint.save()),
                   lacks_spares ? "Add spare nodes."
                                : "Use fewer or steadier nodes, restart faster, or save faster and more often."),
       remedy_if(lacks_spares && run.paying_spares > *job.spares, spares_that_pay(machine, run))});
}

void check_input(const RunInput& run, const RunDetail& detail, Findings& findings) {
  const StepResult& step = run.training.step;
  const Seconds stall = step.breakdown.of(Activity::input);
  if (stall < notable_loss * step.time) return;
  const Storage& storage = run.storage;
  const InputTimes input = input_times(run.job.machine, storage, run.job.work.training);
  const Seconds unstalled = std::max(step.time - stall, units::microsecond);
  const std::string loss = fmt::format("GPUs wait for data for {} of each step", percent(stall / step.time, 0));
  if (input.host == input.longest()) {
    findings.push_back(
        {Severity::warning, "host_too_slow",
         fmt::format("{}. Each host prepares {} tokens a second and needs {}: tokenize ahead, or add CPUs.", loss,
                     abbreviated(storage.host_tokens_per_second),
                     abbreviated(storage.host_tokens_per_second * (input.host / unstalled)))});
  } else if (input.bandwidth == input.longest()) {
    const Bytes batch = run.job.work.training.tokens_per_step() * storage.bytes_per_token * units::byte;
    ScenarioEdit faster = faster_storage("read", std::max(storage.read, batch / unstalled));
    if (const Bandwidth each = batch / unstalled / detail.spec.job.nodes; each > storage.node_read)
      faster.settings.emplace_back("cluster.storage.node_read_gb_s", fmt::format("{}", std::ceil(each / units::gb_s)));
    findings.push_back({Severity::warning, "storage_too_slow",
                        fmt::format("{}. The job reads {} and needs {}: raise cluster.storage.read_gb_s or "
                                    "node_read_gb_s, or cache on local-nvme.",
                                    loss, readable(batch / input.bandwidth), readable(batch / unstalled)),
                        remedy_if(!storage.kind->has_local_drives(), std::move(faster))});
  } else {
    findings.push_back(
        {Severity::warning,
         "storage_too_slow",
         fmt::format("{}. A read takes {}, and must take under {}: use lustre, or cache on local-nvme.", loss,
                     readable(*storage.latency), readable(*storage.latency * (unstalled / input.latency))),
         {{"Cache on local NVMe", {{"cluster.storage.kind", "local-nvme"}, {"cluster.storage.latency_ms", "null"}}}}});
  }
}

void check_save_time(const Storage& storage, const RunDetail& run, Findings& findings) {
  const CheckpointTimes& times = run.spec.job.checkpoint;
  const double speedup = times.save() / brisk_save;
  if (speedup < 2.5) return;
  FailureModel faster = run.spec.job;
  faster.checkpoint = {times.stall / speedup, times.lag / speedup, times.restore / speedup};
  const double saved = saving(run, run.best_interval, best_goodput(faster, run));
  if (saved < notable_storage_loss) return;
  const Bandwidth brisk = run.checkpoint_size / brisk_save;
  std::vector<ScenarioEdit> remedies = remedy_if(storage.write < brisk, faster_storage("write", brisk));
  if (!faster.reliability.async_checkpoint)
    remedies.push_back(remedy_setting("Save in the background", "reliability.async_checkpoint", true));
  findings.push_back({Severity::warning, "storage_too_slow",
                      fmt::format("A checkpoint of {} takes {} to save and {} to load. Storage that writes {} would "
                                  "save {}{}.",
                                  storage_size_text(run.checkpoint_size), readable(times.save()),
                                  readable(times.restore), readable(brisk), share_of_run(run, saved),
                                  faster.reliability.async_checkpoint ? "" : "; async_checkpoint recovers part of it"),
                      std::move(remedies)});
}

void check_interval(const RunDetail& run, Findings& findings) {
  const RunSpec& spec = run.spec;
  const std::optional<Seconds> asked = spec.job.reliability.checkpoint_interval;
  if (asked && *asked < spec.interval) {
    findings.push_back({Severity::note, "checkpoint_interval_raised",
                        fmt::format("Checkpoints come every {}, not every {}: each waits for a step to end and for the "
                                    "last to be written.",
                                    readable(spec.interval), readable(*asked))});
  }
  const double saved = saving(run, spec.interval, best_goodput(spec.job, run));
  if (!asked || saved < notable_loss) return;
  findings.push_back({Severity::warning,
                      "checkpoint_interval",
                      fmt::format("A checkpoint every {} is too {}. One every {} would save {}: set "
                                  "reliability.checkpoint_interval_s to \"auto\".",
                                  readable(spec.interval), spec.interval < run.best_interval ? "often" : "seldom",
                                  readable(run.best_interval), share_of_run(run, saved)),
                      {remedy_setting("Use the best interval", "reliability.checkpoint_interval_s", "auto")}});
}

void check_spares(const Machine& machine, const RunDetail& run, Findings& findings) {
  const FailureModel& job = run.spec.job;
  if (!job.spares || *job.spares >= run.paying_spares) return;
  const double waiting =
      run.outcomes ? run.outcomes->phases.of(RunPhase::waiting) / run.outcomes->mean : waiting_share(job, *job.spares);
  if (std::min(waiting, waiting_share(job, *job.spares)) < notable_loss) return;
  findings.push_back(
      {Severity::warning,
       "too_few_spares",
       fmt::format("With {} spare nodes, the job waits for nodes for {}. {} pay for themselves: raise "
                   "reliability.spare_nodes by {}.",
                   *job.spares, share_of_run(run, waiting), run.paying_spares, run.paying_spares - *job.spares),
       {spares_that_pay(machine, run)}});
}

void check_deadline(const RunInput& input, const RunDetail& run, Findings& findings) {
  if (!input.deadline || !run.outcomes || *run.deadline_chance >= input.confidence) return;
  findings.push_back({Severity::warning, "deadline",
                      fmt::format("The chance of finishing within {} is {}; {} of runs end within {}. "
                                  "`flopcast plan` finds a cluster that meets it.",
                                  readable(*input.deadline), percent(*run.deadline_chance, 0),
                                  fmt::format("{:g}%", 100 * input.confidence),
                                  readable(percentile_of(run.times, input.confidence)))});
}

}  // namespace

// The days and the capex then describe different clusters, which matters if no node stands idle.
std::optional<Finding> unpriced_spares(const Machine& machine, const RunDetail& run) {
  const FailureModel& job = run.spec.job;
  const int idle = machine.nodes() - job.nodes;
  if (job.spares || !run.outcomes || run.paying_spares <= idle) return std::nullopt;
  const double waiting = waiting_share(job, idle);
  if (waiting < notable_unpriced_wait) return std::nullopt;
  return Finding{
      Severity::note,
      "spares_not_priced",
      fmt::format(
          "The days assume that a failed node is replaced at once, and no spare is priced. Without any, the job "
          "would wait for repairs {} of the time. Set reliability.spare_nodes to {}, the number that pays.",
          percent(waiting, 0), run.paying_spares - idle),
      {spares_that_pay(machine, run)}};
}

Findings run_findings(const RunInput& input, const RunDetail& run) {
  Findings findings;
  check_progress(input.job.machine, run, findings);
  check_input(input, run, findings);
  check_save_time(input.storage, run, findings);
  check_interval(run, findings);
  check_spares(input.job.machine, run, findings);
  if (const auto note = unpriced_spares(input.job.machine, run)) findings.push_back(*note);
  check_deadline(input, run, findings);
  return findings;
}

}  // namespace flopcast::core
