#include "engine/study/check/training_check.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/study/check/training_causes.hpp"
#include "engine/study/stage_inputs.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

constexpr int few_steady_lines = 5;
constexpr double notable_lost_time = 0.05, notable_step_spread = 0.1, notable_layout_gain = 0.05;
constexpr double notable_memory_error = 0.25;  // three times the held-out mean

std::optional<CheckedMemory> checked_memory(const LoggedRun& run, const MemoryUse& predicted) {
  if (run.peak_allocated) return CheckedMemory{false, *run.peak_allocated, predicted.peak()};
  if (run.peak_reserved) return CheckedMemory{true, *run.peak_reserved, predicted.needed};
  return std::nullopt;
}

void judge_step(const CheckedRun& run, Findings& findings) {
  if (!run.slow() && !run.fast()) return;
  std::string text =
      fmt::format("A step takes {}, where {} to {} is within the model's error.", readable(run.measured.median),
                  readable(run.limit.shortest()), readable(run.limit.longest()));
  for (const TrainingCause& cause : run.causes) {
    const bool likeliest = &cause == run.causes.data() && cause.step;
    const char* opening = cause.stated ? "The log says that" : likeliest ? "Most likely" : "Perhaps";
    text += fmt::format(" {} {}{}. {}", opening, cause.text,
                        cause.step ? ", which would make it " + readable(*cause.step) : "", cause.confirm);
  }
  if (run.fast()) text += " Check the scenario's precision, stack and document_tokens; if they are right, calibrate.";
  findings.push_back(
      {run.slow() ? Severity::error : Severity::warning, run.slow() ? "training_slow" : "training_faster", text});
}

void judge_steadiness(const StepTimes& times, Findings& findings) {
  if (times.slow_since) {
    findings.push_back({Severity::warning, "slowed_down",
                        fmt::format("From step {} on the job stays slower, and ends at {} a step. Look for a GPU that "
                                    "throttles or a link that has degraded, and check that part of the log alone.",
                                    with_commas(*times.slow_since), readable(times.lines.back().time))});
  } else if (const double lost = times.share_lost_to(StepPhase::stall); lost > notable_lost_time) {
    findings.push_back({Severity::warning, "stalls",
                        fmt::format("Stalls that the log does not explain take {} of the time. Look at the data "
                                    "loader, Python's garbage collection, and the links' error counters.",
                                    percent(lost, 0))});
  }
  if (const double lost = times.share_lost_to(StepPhase::pause); lost > notable_lost_time) {
    findings.push_back(
        {Severity::warning, "pauses",
         fmt::format("Checkpoints and evaluation take {} of the time. Save asynchronously, or less often.",
                     percent(lost, 0))});
  }
  if (times.p90 - times.p10 > notable_step_spread * times.median) {
    findings.push_back({Severity::warning, "uneven_steps",
                        fmt::format("Steps vary from {} to {} (p10 to p90). Look for a data loader that falls behind, "
                                    "other jobs on the fabric, or uneven routing to experts.",
                                    readable(times.p10), readable(times.p90))});
  }
  if (const int steady = times.count(StepPhase::steady); steady < few_steady_lines) {
    findings.push_back(
        {Severity::warning, "few_steps",
         fmt::format("The median rests on only {} of the log's lines. Run longer, or log every step.", steady)});
  }
}

void judge_memory(const CheckedRun& run, Findings& findings) {
  if (!run.memory) return;
  const double ratio = run.memory->measured / run.memory->predicted;
  // The ranks that print may not be of a pipeline's fullest stage.
  const bool under = ratio < 1 / (1 + notable_memory_error) && run.predicted.layout.pp == 1;
  if (!under && ratio <= 1 + notable_memory_error) return;
  findings.push_back({Severity::warning, "memory_differs",
                      fmt::format("Peak memory is {} of the prediction. Check that the scenario has the job's "
                                  "recomputation, ZeRO stage and micro batch.",
                                  percent(ratio, 0))});
}

void note_assumptions(const LoggedRun& logged, const LoggedJob& job, const CheckedRun& run, Findings& findings) {
  if (!job.differences.empty()) {
    findings.push_back({Severity::warning, "log_differs",
                        fmt::format("The log's job has {}, and is predicted as it ran.", job.differences_text())});
  }
  const LayoutRequest& layout = run.training.layout;
  if (!layout.tp || !layout.pp || !layout.recompute) {
    findings.push_back({Severity::warning, "layout_assumed",
                        fmt::format("Neither the log nor the scenario gives the whole layout, so it is taken to be the "
                                    "fastest: {}. Give training.layout as the job ran, or the log from its first line.",
                                    summary(run.predicted.layout))});
  }
  if (!logged.settings.gpus) {
    findings.push_back({Severity::note, "gpus_assumed",
                        fmt::format("The log states no world size, so it is taken to be the scenario's {} GPUs.",
                                    with_commas(run.predicted.layout.gpus()))});
  }
  if (const Stack& stack = run.training.stack; stack.flags != Launcher::none && stack.flags != logged.framework) {
    findings.push_back(
        {Severity::warning, "other_framework",
         fmt::format("The log is not of {}, for which the prediction is. Correct training.stack.", stack.name)});
  }
  if (logged.garbled_lines > 0) {
    findings.push_back({Severity::note, "lines_skipped",
                        fmt::format("{} of the lines of step metrics could not be read, being cut short or garbled.",
                                    with_commas(logged.garbled_lines))});
  }
}

// A job can be as fast as its own layout allows, and still slower than the plan.
void compare_with_planned_layout(const Scenario& planned, const CheckedRun& run, Context& context, Findings& findings) {
  const Training& training = planned.training;
  if (training.gpus != run.training.gpus || training.global_batch != run.training.global_batch ||
      training.seq_len != run.training.seq_len || training.layout == run.training.layout)
    return;
  TrainingInput input = training_input(planned);
  input.work.training.stack = run.training.stack;
  input.work.training.precision = run.training.precision;
  try {
    const TrainingResult best = study_training(input, {Depth::figures}, context);
    if (!best.fits() || best.step.time > (1 - notable_layout_gain) * run.limit.expected) return;
    findings.push_back({Severity::note, "faster_layout",
                        fmt::format("The scenario's layout ({}) is predicted to take {}, and the log's {}.",
                                    summary(best.layout), readable(best.step.time), readable(run.limit.expected))});
  } catch (const InputError&) {
    return;  // the scenario's own layout cannot run, and the log's is the one being checked
  }
}

CheckedRun checked_run(const Resolved& resolved, const LoggedRun& logged, Context& context, Findings& findings) {
  const LoggedJob job = logged_job(resolved, logged);
  const Resolved as_run = resolve(job.document, *resolved.library);
  const Training& training = as_run.scenario.training;
  CheckedRun run{logged.framework,
                 logged.origin.line,
                 training,
                 job.differences,
                 step_times(logged, training),
                 study_training(training_input(as_run.scenario), {Depth::figures}, context)};
  run.limit = step_limit(run.predicted);
  run.memory = checked_memory(logged, run.predicted.memory);
  if (run.slow()) run.causes = likely_training_causes(as_run, logged, run, context);
  judge_step(run, findings);
  note_assumptions(logged, job, run, findings);
  judge_steadiness(run.measured, findings);
  judge_memory(run, findings);
  compare_with_planned_layout(resolved.scenario, run, context, findings);
  return run;
}

}  // namespace

TrainingCheck study_training_check(const Resolved& resolved, const std::vector<LoggedRun>& log, Context& context) try {
  TrainingCheck result;
  for (const LoggedRun& logged : log) {
    Findings findings;
    result.runs.push_back(checked_run(resolved, logged, context, findings));
    for (Finding& finding : findings) {
      if (log.size() > 1) finding.message.insert(0, fmt::format("From line {}: ", logged.origin.line));
      result.findings.push_back(std::move(finding));
    }
  }
  std::ranges::stable_sort(result.findings, std::greater{}, &Finding::severity);
  return result;
} catch (const InputError& error) {
  throw resolved.document.located(error);
}

}  // namespace flopcast::core
