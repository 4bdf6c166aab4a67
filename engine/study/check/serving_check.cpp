#include "engine/study/check/serving_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/study/check/as_tested.hpp"
#include "engine/study/check/serving_causes.hpp"
#include "engine/study/uncertainty.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

constexpr double one_in_a_hundred = 2.3263;   // of a standard normal distribution, on one side
constexpr double least_serving_range = 0.05;  // between two runs of one test
constexpr double notable_failures = 0.01;

// A server that is never short of requests can trade TTFT against TPOT, so then only its throughput is judged.
std::vector<CheckedFigure> checked_figures(const CheckedBenchmark& test, const ServingRanges& ranges) {
  const bool latency_counts =
      (test.serving.request_rate && !test.predicted.overloaded) || test.serving.concurrency == 1;
  std::vector<CheckedFigure> figures;
  const auto add = [&](ServedFigure figure, double measured, double range, bool judged) {
    figures.push_back({figure, measured, predicted_figure(test.predicted, figure),
                       std::exp(-one_in_a_hundred * sigma_of_range(std::max(range, least_serving_range))), judged});
  };
  // Random arrivals decide how long a short test lasts, both as measured and as simulated.
  const double chance =
      test.serving.request_rate ? test.serving.arrival_cv * std::sqrt(2.0 / test.measured.completed) : 0;
  add(ServedFigure::throughput, test.measured.output_token_rate * units::second,
      std::expm1(four_in_five * std::hypot(sigma_of_range(ranges.throughput), chance)), true);
  if (const auto tpot = test.measured.tpot.mean; tpot && test.serving.output_tokens > 1)
    add(ServedFigure::tpot, *tpot / units::second, ranges.tpot, latency_counts);
  if (const auto ttft = test.measured.ttft.mean)
    add(ServedFigure::ttft, *ttft / units::second, ranges.ttft, latency_counts);
  return figures;
}

CheckedBenchmark checked_benchmark(const Resolved& resolved, const ServingBenchmark& measured, Context& context) {
  const Scenario scenario = resolve(as_tested(resolved, measured), *resolved.library).scenario;
  const ServingJob job{scenario.cluster, *scenario.model, *scenario.serving, scenario.seed};
  CheckedBenchmark test{measured, job.serving, deployment_as_tested(job, context)};
  test.predicted = simulate_serving(job, test.deployment, context);
  if (test.predicted.output_token_rate == Frequency{}) {
    throw InputError(
        "serving",
        fmt::format("{} in {} and the test's requests do not fit in {} x {} with {}, so that is not what was "
                    "measured. Check serving.weights and serving.layout.",
                    job.model.name, name_of(job.serving.weights), test.deployment.layout.gpus(), job.machine.gpu.name,
                    summary(test.deployment.layout)));
  }
  test.figures = checked_figures(test, serving_ranges(job, test.deployment));
  test.causes = likely_serving_causes(job, test, context);
  return test;
}

std::string causes_sentence(const std::vector<ServingCause>& causes) {
  if (causes.empty()) {
    return "None of the usual causes fits. Check that the scenario has the server's model, GPUs, layout and engine "
           "release, and that the client was not short of CPU.";
  }
  std::string text;
  for (const ServingCause& cause : causes)
    text += fmt::format("{}{}. {}", text.empty() ? "Most likely " : " Or ", cause.text, cause.confirm);
  return text;
}

void judge_benchmark(const CheckedBenchmark& test, Findings& findings) {
  const ServingBenchmark& measured = test.measured;
  if (measured.failed > 0) {
    const bool many = measured.failed > notable_failures * measured.completed;
    findings.push_back(
        {many ? Severity::error : Severity::warning, "requests_failed",
         fmt::format("With {}, {} of {} requests failed. Look in the server's log for prompts beyond its "
                     "context length, timeouts or a crash.",
                     test.load(), with_commas(measured.failed), with_commas(measured.failed + measured.completed))});
  }
  const auto slow = std::ranges::find_if(test.figures, &CheckedFigure::slow);
  const auto odd = slow != test.figures.end() ? slow : std::ranges::find_if(test.figures, &CheckedFigure::fast);
  if (odd == test.figures.end()) return;
  findings.push_back(
      {odd == slow ? Severity::error : Severity::warning, odd == slow ? "serving_slow" : "serving_faster",
       fmt::format("With {}, {} shows {} of the predicted speed, where {} to {} is within the model's error. {}",
                   test.load(), name_of(odd->figure), percent(odd->share(), 0), percent(odd->least_share, 0),
                   percent(1 / odd->least_share, 0), causes_sentence(test.causes))});
}

void note_assumed_set_up(const Scenario& scenario, const std::vector<CheckedBenchmark>& tests, Findings& findings) {
  const CheckedBenchmark& first = tests.front();
  if (!scenario.serving || !scenario.serving->layout.tp) {
    findings.push_back({Severity::warning, "layout_assumed",
                        fmt::format("A benchmark's report names no layout, so it is taken to be {} x {}. Give "
                                    "serving.layout.tp and serving.replicas as the server ran.",
                                    first.deployment.replicas, summary(first.deployment.layout))});
  }
  if (first.measured.concurrency_inferred) {
    findings.push_back({Severity::note, "load_inferred",
                        fmt::format("The report states no load. By Little's law it is taken to be {}.", first.load())});
  }
}

}  // namespace

std::string CheckedBenchmark::load() const {
  if (serving.concurrency)
    return fmt::format("{} client{}", with_commas(*serving.concurrency), serving.concurrency == 1 ? "" : "s");
  if (serving.request_rate) return rounded(*serving.request_rate * units::second) + " requests a second";
  return "all requests sent at once";
}

ServingCheck study_serving_check(const Resolved& resolved, const std::vector<ServingBenchmark>& log,
                                 Context& context) try {
  ServingCheck result;
  for (const ServingBenchmark& measured : log) {
    result.tests.push_back(checked_benchmark(resolved, measured, context));
    judge_benchmark(result.tests.back(), result.findings);
  }
  note_assumed_set_up(resolved.scenario, result.tests, result.findings);
  std::ranges::stable_sort(result.findings, std::greater{}, &Finding::severity);
  return result;
} catch (const InputError& error) {
  throw resolved.document.located(error);
}

}  // namespace flopcast::core
