#include "engine/present/training_check_answer.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/present/report/report_answer.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

std::string training_check_verdict(const TrainingCheck& result) {
  const CheckedRun& worst = *std::ranges::min_element(
      result.runs, {}, [](const CheckedRun& run) { return std::pair(!run.slow(), run.share()); });
  const char* outcome = worst.slow()   ? "fails"
                        : worst.fast() ? "passes, and is faster than the scenario explains"
                                       : "passes";
  return fmt::format("The job {}. {} step takes {}, which is {} of the predicted speed.", outcome,
                     result.runs.size() > 1 ? "At worst, a" : "A", readable(worst.measured.median),
                     percent(worst.share(), 0));
}

Table checked_run_table(const CheckedRun& run) {
  const StepResult& step = run.predicted.step;
  const Frequency rate = run.token_rate(), least_rate = run.limit.least_share * step.tokens_per_second;
  const int gpus = run.predicted.layout.gpus();
  const auto tokens = [](Frequency each) { return with_commas(each * units::second); };
  Table table{fmt::format("From line {}: {} sequences of {} tokens on {} GPUs, with {}", run.line,
                          with_commas(run.training.global_batch), with_commas(run.training.seq_len), with_commas(gpus),
                          summary(run.predicted.layout)),
              {{"", false}, {"Measured"}, {"Predicted"}, {"Fail beyond"}},
              {{"Median step", readable(run.measured.median), readable(step.time), readable(run.limit.longest())},
               {"Tokens a second", tokens(rate), tokens(step.tokens_per_second), tokens(least_rate)},
               {"For each GPU", tokens(rate / gpus), tokens(step.tokens_per_second / gpus), tokens(least_rate / gpus)},
               {"MFU", percent(run.mfu()), percent(step.mfu), percent(run.limit.least_share * step.mfu)}}};
  if (const auto& memory = run.memory) {
    table.rows.push_back({memory->reserved ? "Peak memory reserved" : "Peak memory allocated",
                          rounded(memory->measured / units::gib) + " GiB",
                          rounded(memory->predicted / units::gib) + " GiB", "-"});
  }
  return table;
}

Figures steadiness_figures(const StepTimes& times) {
  Figures figures = {{"Steady lines", with_commas(times.count(StepPhase::steady)),
                      fmt::format("{} to {} a step, p10 to p90", readable(times.p10), readable(times.p90))},
                     {"Warm-up lines", with_commas(times.count(StepPhase::warm_up)),
                      times.launches > 1 ? fmt::format("in {} launches", times.launches) : ""}};
  for (const auto& [label, phase] :
       {std::pair{"Checkpoints and evaluation", StepPhase::pause}, {"Other stalls", StepPhase::stall}}) {
    if (times.count(phase) == 0) continue;
    figures.push_back(
        {label, with_commas(times.count(phase)),
         fmt::format("{} lost, {} of the time", readable(times.lost_to(phase)), percent(times.share_lost_to(phase)))});
  }
  if (times.gpu_flop_rate)
    figures.push_back({"TFLOP/s a GPU", rounded(*times.gpu_flop_rate / units::tflops), "as the framework counts them"});
  return figures;
}

// A long log is drawn by the slowest line of each stretch, so that no stall is lost. Start-up would dwarf the rest.
Chart logged_steps_chart(const CheckedRun& run) {
  constexpr int most_points = 500;
  std::vector<TimedStep> lines = run.measured.lines;
  std::erase_if(lines, [](const TimedStep& line) { return line.phase == StepPhase::warm_up; });
  Chart chart{.title = "Step time after warm-up", .x = {"Step"}, .y = {"Time", NumberStyle::seconds}};
  chart.series = {{"Measured"}, {"Predicted"}, {"Fail beyond"}};
  const int stretch = ceil_div(count_of(lines), most_points);
  for (int first = 0; first < count_of(lines); first += stretch) {
    const TimedStep& slowest = *std::ranges::max_element(
        lines.begin() + first, lines.begin() + std::min(first + stretch, count_of(lines)), {}, &TimedStep::time);
    chart.series[0].points.push_back({1.0 * slowest.step, slowest.time / units::second});
  }
  for (const int step : {lines.front().step, lines.back().step}) {
    chart.series[1].points.push_back({1.0 * step, run.limit.expected / units::second});
    chart.series[2].points.push_back({1.0 * step, run.limit.longest() / units::second});
  }
  return chart;
}

Value logged_stalls_data(const StepTimes& times) {
  Value stalls = Value::list();
  for (const TimedStep& line : times.lines) {
    if (line.phase != StepPhase::pause && line.phase != StepPhase::stall) continue;
    stalls.push(Value::object({{"step", line.step},
                               {"kind", name_of(line.phase)},
                               {"lost_s", line.steps * (line.time - times.median) / units::second}}));
  }
  return stalls;
}

Value checked_run_data(const CheckedRun& run) {
  const StepTimes& times = run.measured;
  const auto both = [](double measured, double predicted) {
    return Value::object({{"measured", measured}, {"predicted", predicted}});
  };
  Value step = both(times.median / units::second, run.limit.expected / units::second);
  step.set("p10", times.p10 / units::second);
  step.set("p90", times.p90 / units::second);
  step.set("longest", run.limit.longest() / units::second);
  Value memory;
  if (run.memory) {
    memory = both(run.memory->measured / units::gib, run.memory->predicted / units::gib);
    memory.set("kind", run.memory->reserved ? "reserved" : "allocated");
  }
  const auto difference_data = [](const LoggedDifference& each) {
    return Value::object({{"key", each.key}, {"scenario", each.scenario}, {"log", each.log}});
  };
  const auto training_cause = [](const TrainingCause& cause) {
    return Value::object({{"code", cause.code},
                          {"cause", cause.text},
                          {"confirm", cause.confirm},
                          {"stated", cause.stated},
                          {"step_time_s", cause.step ? Value(*cause.step / units::second) : Value()}});
  };
  return Value::object(
      {{"line", run.line},
       {"framework", name_of(run.framework)},
       {"gpus", run.predicted.layout.gpus()},
       {"global_batch", run.training.global_batch},
       {"seq_len", run.training.seq_len},
       {"layout", summary(run.predicted.layout)},
       {"step_time_s", step},
       {"tokens_per_s", both(run.token_rate() * units::second, run.predicted.step.tokens_per_second * units::second)},
       {"mfu", both(run.mfu(), run.predicted.step.mfu)},
       {"logged_tflops", times.gpu_flop_rate ? Value(*times.gpu_flop_rate / units::tflops) : Value()},
       {"peak_memory_gib", memory},
       {"share_of_predicted", run.share()},
       {"least_share", run.limit.least_share},
       {"launches", times.launches},
       {"steady_lines", times.count(StepPhase::steady)},
       {"warm_up_lines", times.count(StepPhase::warm_up)},
       {"stalls", logged_stalls_data(times)},
       {"differences", Value::list_of(run.differences, difference_data)},
       {"causes", Value::list_of(run.causes, training_cause)}});
}

}  // namespace

Answer training_check_answer(const Resolved& resolved, const TrainingCheck& result) {
  Answer answer = blank_answer(resolved);
  record_findings(result.findings, answer);
  Page page{"Overview", {Paragraph{training_check_verdict(result), true}}};
  if (!result.findings.empty()) page.blocks.emplace_back(result.findings);
  for (const CheckedRun& run : result.runs) {
    page.blocks.insert(page.blocks.end(),
                       {checked_run_table(run), steadiness_figures(run.measured), logged_steps_chart(run)});
  }
  answer.pages.push_back(std::move(page));
  answer.data.set("passed", answer.workable);
  answer.data.set(answer.rows_key = "runs", Value::list_of(result.runs, checked_run_data));
  return answer;
}

}  // namespace flopcast::core
