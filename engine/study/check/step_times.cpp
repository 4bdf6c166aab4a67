#include "engine/study/check/step_times.hpp"

#include <algorithm>

#include "models/base/percentile.hpp"

namespace flopcast::core {
namespace {

// A stall is beyond both. Seven median deviations are nearly five standard ones.
constexpr double least_stall = 0.1, stall_deviations = 7;
constexpr double least_pause = 0.02;
constexpr int lines_of_a_slowdown = 5, most_warm_up_lines = 10;

template <class Wanted>
std::vector<Seconds> times_of_lines(const std::vector<TimedStep>& lines, Wanted wanted) {
  std::vector<Seconds> times;
  for (int line = 0; line < count_of(lines); ++line) {
    if (wanted(line)) times.push_back(lines[line].time);
  }
  return times;
}

void mark_phases(const LoggedRun& run, std::vector<TimedStep>& lines) {
  std::vector<Seconds> plain =
      times_of_lines(lines, [&](int line) { return !run.steps[line].starts_launch && !run.steps[line].follows_pause; });
  if (plain.empty()) plain = times_of_lines(lines, [&](int line) { return !run.steps[line].starts_launch; });
  const Seconds usual = percentile_of(plain, 0.5);
  for (Seconds& time : plain) time = std::max(time - usual, usual - time);
  const Seconds stalled = usual + std::max(least_stall * usual, stall_deviations * percentile_of(plain, 0.5));

  int warm_until = 0;  // compilation and the allocator may take several lines to settle
  for (int line = 0; line < count_of(lines); ++line) {
    const Seconds time = lines[line].time;
    if (run.steps[line].starts_launch) {
      warm_until = line + most_warm_up_lines;
    } else if (time <= stalled) {
      warm_until = 0;
    }
    if (line < warm_until) {
      lines[line].phase = StepPhase::warm_up;
    } else if (run.steps[line].follows_pause && time > (1 + least_pause) * usual) {
      lines[line].phase = StepPhase::pause;
    } else if (time > stalled) {
      lines[line].phase = StepPhase::stall;
    }
  }
}

// The commonest gap between lines is the logging interval. A wider one is a part of the log that is lacking.
void count_steps_of_lines(std::vector<TimedStep>& lines) {
  std::vector<double> gaps;
  for (int line = 1; line < count_of(lines); ++line)
    gaps.push_back(lines[line].steps = lines[line].step - lines[line - 1].step);
  const int interval = gaps.empty() ? 1 : static_cast<int>(percentile_of(gaps, 0.5));
  for (TimedStep& line : lines) line.steps = std::min(line.steps, interval);
}

}  // namespace

int StepTimes::count(StepPhase phase) const {
  return static_cast<int>(std::ranges::count(lines, phase, &TimedStep::phase));
}

Seconds StepTimes::lost_to(StepPhase phase) const {
  Seconds lost;
  for (const TimedStep& line : lines) {
    if (line.phase == phase) lost += line.steps * (line.time - median);
  }
  return lost;
}

double StepTimes::share_lost_to(StepPhase phase) const {
  Seconds all;
  for (const TimedStep& line : lines) {
    if (line.phase != StepPhase::warm_up) all += line.steps * line.time;
  }
  return lost_to(phase) / all;
}

StepTimes step_times(const LoggedRun& run, const Training& training) {
  const int gpus = training.layout.dp ? *training.layout.dp * training.layout.tp.value_or(1) *
                                            training.layout.pp.value_or(1) * training.layout.cp.value_or(1)
                                      : training.gpus;
  StepTimes result;
  for (const LoggedStep& step : run.steps)
    result.lines.push_back(
        {step.step, 1, step.time ? *step.time : training.tokens_per_step() / gpus / step.gpu_token_rate});
  count_steps_of_lines(result.lines);
  mark_phases(run, result.lines);

  const auto steady = [&result](int line) { return result.lines[line].phase == StepPhase::steady; };
  const std::vector<Seconds> times = times_of_lines(result.lines, steady);
  result.median = percentile_of(times, 0.5);
  result.p10 = percentile_of(times, 0.1);
  result.p90 = percentile_of(times, 0.9);
  result.launches = std::max(1, static_cast<int>(std::ranges::count(run.steps, true, &LoggedStep::starts_launch)));

  std::vector<FlopRate> rates;
  int last_steady = 0;
  for (int line = 0; line < count_of(run.steps); ++line) {
    if (!steady(line)) continue;
    last_steady = line;
    if (const auto rate = run.steps[line].gpu_flop_rate) rates.push_back(*rate);
  }
  if (!rates.empty()) result.gpu_flop_rate = percentile_of(rates, 0.5);
  if (std::ranges::count(result.lines.begin() + last_steady, result.lines.end(), StepPhase::stall, &TimedStep::phase) >=
      lines_of_a_slowdown)
    result.slow_since = result.lines[last_steady + 1].step;
  return result;
}

}  // namespace flopcast::core
