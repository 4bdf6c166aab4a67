#include "engine/study/check/check_findings.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/study/check/curve_shape.hpp"
#include "engine/study/check/logged_gpu.hpp"
#include "engine/study/check/stated_causes.hpp"
#include "engine/study/check/test_command.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr double suspiciously_fast = 1.3, suspiciously_late = 3, notable_gain = 1.05;

// The tests of one log often share their settings.
void add_once(Findings& findings, Finding finding) {
  if (std::ranges::count(findings, finding.message, &Finding::message) == 0) findings.push_back(std::move(finding));
}

std::string statement_of(const Cause& cause) {
  return fmt::format("The log shows that {}. Confirm with `{}`.", cause.text, cause.command);
}

std::string explanation_of(const Diagnosis& diagnosis) {
  std::vector<std::string> sentences;
  for (const Cause& cause : diagnosis.causes) {
    if (cause.stated) sentences.push_back(statement_of(cause));
  }
  sentences.insert(sentences.end(), diagnosis.observations.begin(), diagnosis.observations.end());
  const auto guesses = std::ranges::count(diagnosis.causes, false, &Cause::stated);
  if (guesses > 0) sentences.emplace_back(guesses > 1 ? "Likely causes, in order:" : "Likely cause:");
  int number = 0;
  for (const Cause& cause : diagnosis.causes) {
    if (cause.stated) continue;
    sentences.push_back(fmt::format("{}{}. Confirm with `{}`.", guesses > 1 ? fmt::format("({}) ", ++number) : "",
                                    cause.text, cause.command));
  }
  return joined(sentences, "\n");
}

// The prediction follows what was chosen on purpose. This says what that choice costs.
void assess_settings(const TestEvidence& evidence, Findings& findings) {
  const auto& [sweep, model, test] = evidence;
  const Tuning forced = forced_tuning(sweep->settings, test.collective);
  const auto rate_with = [&evidence](const Tuning& tuning) {
    return evidence.model.checked(tuning).points.back().predicted_bus;
  };
  const Bandwidth as_run = test.points.back().predicted_bus;
  if (forced != Tuning{} && test.algorithm != Algorithm::direct) {
    const Bandwidth unforced = rate_with({});
    add_once(findings, {Severity::note, "forced_algorithm",
                        fmt::format("The log has {}, so {} is judged with that forced.{}",
                                    assignments(sweep->settings, {"NCCL_ALGO", "NCCL_PROTO"}), test_name(test),
                                    unforced > notable_gain * as_run
                                        ? fmt::format(" Left to choose, NCCL should reach {} in place of {}.",
                                                      readable(unforced), readable(as_run))
                                        : "")});
  }
  if (model.tuning() == forced || model.cluster().gpu.architecture.nvls_efficiency == 0) return;
  const bool costs = rate_with(forced) > notable_gain * as_run;
  add_once(
      findings,
      {costs ? Severity::warning : Severity::note, "nvls_off",
       costs
           ? fmt::format(
                 "NVLS is off (NCCL_NVLS_ENABLE=0), so {} is judged without it. Unset that to reach {} in place of {}.",
                 test_name(test), readable(rate_with(forced)), readable(as_run))
           : fmt::format("NVLS is off (NCCL_NVLS_ENABLE=0), which costs {} little.", test_name(test))});
}

// A node without NVLS keeps about four fifths of its rate, and so may pass.
void assess_nvls(const TestEvidence& evidence, Findings& findings) {
  const auto& [sweep, model, test] = evidence;
  if (sweep->hints.nvls || (test.algorithm != Algorithm::nvls && test.algorithm != Algorithm::nvls_tree)) return;
  const double without = model.checked(model.tuning().without_nvls()).share;
  if (without > notable_gain || without * notable_gain < 1 || test.share * notable_gain * notable_gain > without)
    return;
  findings.push_back({Severity::warning, "nvls_off",
                      fmt::format("{} runs at just the rate that it would have without NVLS. Confirm with `{}`.",
                                  test_name(test), test_command(test, "NCCL_DEBUG=INFO", "-b 8G -e 8G | grep NVLS"))});
}

// Of a test that passes.
void assess_doubts(const TestEvidence& evidence, Findings& findings) {
  const auto& [sweep, model, test] = evidence;
  const std::string reaches =
      fmt::format("{} reaches {} of the predicted rate", test_name(test), percent(test.share, 0));
  // A test at its full rate shows that what the log seemed to say did no harm.
  if (!test.large || test.share * notable_gain < 1) {
    for (const Cause& cause : stated_causes(*sweep, model, test)) {
      if (cause.kind != CauseKind::other_gpu)
        add_once(findings, {Severity::warning, std::string(name_of(cause.kind)), statement_of(cause)});
    }
  }
  if (!test.large) {
    findings.push_back(
        {Severity::warning, "sizes_too_small",
         test_name(test) + " stops at small sizes, which show latency and not bandwidth. Run it up to 8G."});
    return;
  }
  assess_nvls(evidence, findings);
  if (test.share < least_healthy_share) {
    findings.push_back(
        {Severity::warning, "within_model_error",
         fmt::format("{}, which is within the model's own error here: it would fail below {}. {} Run the "
                     "smaller acceptance tests, which are surer.",
                     reaches, percent(test.allowance.least_share, 0), trimmed(test.allowance.reason))});
  } else if (test.share > suspiciously_fast) {
    findings.push_back({Severity::warning, "faster_than_predicted",
                        reaches + ". Check that the scenario has this cluster's NICs and in-network reduction."});
  }
  const std::optional<Collapse> collapse = collapse_in(test.points);
  if (const std::optional<CheckedPoint> dip = collapse ? collapse->after.front() : dip_in(test.points)) {
    findings.push_back({Severity::warning, "uneven_curve",
                        fmt::format("{} falls to {} at {} alone. Run it again with -n 100: a dip that moves is other "
                                    "traffic or a flapping link, and one that stays is NCCL's tuning.",
                                    test_name(test), readable(dip->measured_bus), readable(dip->size))});
  }
}

}  // namespace

std::string test_name(const CheckedTest& test) {
  return fmt::format("{} on {}{} GPUs", name_of(test.collective),
                     test.groups > 1 ? fmt::format("{} groups of ", test.groups) : "", with_commas(test.ranks));
}

void assess_run(const MeasuredSweep& sweep, Findings& findings) {
  const std::string what = sweep.ranks ? fmt::format("{} on {} GPUs", sweep.op, *sweep.ranks) : sweep.op;
  if (sweep.wrong_values > 0) {
    findings.push_back({Severity::error, "wrong_values",
                        fmt::format("{} returned {} wrong values. Find the faulty GPU or link before anything else, "
                                    "with `dcgmi diag -r 3` and `dmesg | grep Xid`.",
                                    what, with_commas(sweep.wrong_values))});
  }
  if (!sweep.failure.empty()) {
    findings.push_back({Severity::error, "test_failed",
                        fmt::format("{} stopped early: {}. Run it again with NCCL_DEBUG=WARN.", what, sweep.failure)});
  }
  if (sweep.jobs > 1) {
    findings.push_back({Severity::error, "split_launch",
                        fmt::format("The launch fell apart into {} separate jobs, so the network was not tested. Build "
                                    "nccl-tests with MPI=1.",
                                    sweep.jobs)});
  }
}

void assess_speed(const TestEvidence& evidence, const Diagnosis& diagnosis, Findings& findings) {
  const CheckedTest& test = evidence.test;
  if (is_slow(test)) {
    findings.push_back({Severity::error, "slow_collective",
                        fmt::format("{} reaches {} of the predicted rate. {}", test_name(test), percent(test.share, 0),
                                    explanation_of(diagnosis))});
  } else {
    assess_doubts(evidence, findings);
  }
  assess_settings(evidence, findings);
  const CheckedPoint& smallest = test.points.front();
  if (smallest.size <= 64 * units::kib && smallest.measured > suspiciously_late * smallest.predicted) {
    findings.push_back(
        {Severity::note, "high_latency",
         fmt::format("{} takes {} at {}, against {} predicted. Launch one process for each GPU, bound to "
                     "its CPU cores.",
                     test_name(test), readable(smallest.measured), readable(smallest.size),
                     readable(smallest.predicted))});
  }
}

void assess_match(const Cluster& cluster, std::span<const TestEvidence> log, Findings& findings) {
  int most_ranks = 0;
  for (const TestEvidence& evidence : log) {
    most_ranks = std::max(most_ranks, evidence.test.ranks);
    for (const std::string& name : evidence.sweep->gpus) {
      if (match_gpu(name, cluster.gpu) == GpuMatch::same) continue;
      add_once(findings, {Severity::warning, "other_gpu",
                          fmt::format("The log is from {}, but the scenario has {}{}. Set cluster.gpu.", name,
                                      cluster.gpu.name, cluster.gpu.id.empty() ? "" : " (" + cluster.gpu.id + ")")});
    }
  }
  if (most_ranks > cluster.gpus) {
    findings.push_back(
        {Severity::warning, "more_ranks",
         fmt::format("The log has {} ranks, but the scenario has {} GPUs. The prediction is for a cluster "
                     "of the log's size.",
                     most_ranks, cluster.gpus)});
  }
}

}  // namespace flopcast::core
