#include "engine/io/readers/training_log.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include <utility>

#include "engine/io/readers/launch_header.hpp"
#include "engine/io/readers/log_lines.hpp"
#include "engine/io/readers/logged_figure.hpp"
#include "engine/io/readers/nccl_words.hpp"
#include "models/base/format.hpp"
#include "models/base/numbers.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace training_log {
namespace {

using nccl::has;

constexpr std::string_view megatron_time = "elapsed time per iteration";

template <class Unit>
std::optional<Unit> quantity_in(std::string_view text, Unit unit) {
  const std::optional<double> figure = leading_figure(text);
  return figure ? std::optional(*figure * unit) : std::nullopt;
}

bool marks_pause(std::string_view line) {
  constexpr auto marks = names("saving checkpoint at", "validation loss at", "Saving the checkpoint",
                               "Saving a full checkpoint", "Finished saving the checkpoint", "validate step:");
  return std::ranges::any_of(marks, [line](std::string_view mark) { return has(line, mark); });
}

// " iteration 20/ 500 | consumed samples: 640 | elapsed time per iteration (ms): 1234.5 | ..."
std::optional<LoggedStep> megatron_step(std::string_view line) {
  // Another rank's "(after 2 iterations)" may come before it on the line.
  const std::string_view head = line.substr(0, line.find(megatron_time));
  const std::optional<int> step =
      leading_count(text_after(head.substr(std::min(head.rfind("iteration"), head.size())), "iteration"));
  const std::string_view field = text_after(line, megatron_time);
  const std::string_view figure = text_after(field, "):");
  const std::optional<Seconds> time =
      quantity_in(figure, field.starts_with(" (s)") ? units::second : units::millisecond);
  // With no bar after it, the figure may have lost digits.
  if (!step || !time || !has(figure, "|")) return std::nullopt;
  return LoggedStep{*step, time, {}, quantity_in(text_after(line, "(TFLOP/s/GPU):"), units::tflops)};
}

bool is_torchtitan_step(std::string_view line) {
  return has(line, "step:") && has(line, "loss:") && !has(line, "validate step:") &&
         (has(line, "tps:") || has(line, "wps:"));
}

// "step: 10  loss: 7.1  memory: 50.12GiB(63.30%)  tps: 6,543  tflops: 378.90  mfu: 38.31%"
std::optional<LoggedStep> torchtitan_step(std::string_view line) {
  const std::optional<int> step = leading_count(text_after(line, "step:"));
  const std::string_view figure = text_after(line, has(line, "tps:") ? "tps:" : "wps:");
  const std::optional<Frequency> rate = quantity_in(figure, 1 / units::second);
  if (!step || !rate || !has(figure, ":")) return std::nullopt;
  return LoggedStep{*step, {}, *rate, quantity_in(text_after(line, "tflops:"), units::tflops)};
}

struct SeenStep {
  LoggedStep step;
  int launch = 0;
  std::optional<int> global_batch;
};

struct SeenRun {
  LoggedRun run;
  std::map<int, SeenStep> steps;
};

// What may come before a launch's first step, and belongs to its run.
struct Remarks {
  std::optional<Bytes> allocated, reserved;
  bool sockets = false;
  int garbled = 0;
};

class Reader {
 public:
  explicit Reader(const std::string& path) : path_(path) {}

  void take(std::string_view line, int number) {
    line_ = number;
    take_memory(line);
    paused_ = paused_ || marks_pause(line);
    if (has(line, megatron_time)) {
      take_step(Launcher::megatron, megatron_step(line), leading_count(text_after(line, "global batch size:")));
    } else if (is_torchtitan_step(line)) {
      remarks_.reserved = std::max(remarks_.reserved, quantity_in(text_after(line, "memory:"), units::gib));
      take_step(Launcher::torchtitan, torchtitan_step(line), {});
    } else if (has(line, "NCCL INFO")) {
      remarks_.sockets = remarks_.sockets || has(line, "Using network Socket");
    } else if (!current_) {
      header_.take(line);
    } else if (LaunchHeader next; next.take(line)) {
      end_launch();
      header_ = std::move(next);
    }
  }

  std::vector<LoggedRun> finish() && {
    end_launch();
    std::vector<LoggedRun> runs;
    for (auto& [run, steps] : runs_) {
      // While the batch ramps up, steps are shorter.
      const std::optional<int> batch = steps.rbegin()->second.global_batch;
      if (batch) run.settings.global_batch = batch;
      for (const auto& [number, seen] : steps) {
        if (!batch || seen.global_batch == batch) run.steps.push_back(seen.step);
      }
      if (!std::ranges::all_of(run.steps, &LoggedStep::starts_launch)) runs.push_back(std::move(run));
    }
    if (!runs.empty()) return runs;
    line_ = 0;
    refuse(runs_.empty() ? "no whole line of step metrics is here. Megatron-LM prints them on its last rank, so give "
                           "that rank's output too; or else the job ended before its first step."
                         : "the only step here is a launch's first, which includes start-up. Let the job run longer.");
  }

 private:
  [[noreturn]] void refuse(const std::string& message) const {
    throw InputError("", message, line_origin(path_, line_));
  }

  // Megatron-LM's MB are MiB. Its ranks print at once, so a line may have several reports.
  void take_memory(std::string_view line) {
    while (has(line, "iterations) memory (MB)")) {
      line = text_after(line, "(after");
      remarks_.reserved = std::max(remarks_.reserved, quantity_in(text_after(line, "max reserved:"), units::mib));
      if (leading_count(line) > 1)
        remarks_.allocated = std::max(remarks_.allocated, quantity_in(text_after(line, "max allocated:"), units::mib));
    }
  }

  void start_launch(Launcher framework) {
    const LoggedSettings settings = header_.settings();
    const auto same = std::ranges::find_if(
        runs_, [&](const SeenRun& seen) { return seen.run.framework == framework && seen.run.settings == settings; });
    current_ = same - runs_.begin();
    ++launch_;
    if (same != runs_.end()) return;
    if (count_of(runs_) == most_logged_runs)
      refuse(
          fmt::format("there are over {} runs with different settings, the limit. Split the log.", most_logged_runs));
    runs_.push_back({{framework, line_origin(path_, line_), settings}});
  }

  void end_launch() {
    if (!current_) return;
    LoggedRun& run = runs_[*current_].run;
    run.peak_allocated = std::max(run.peak_allocated, remarks_.allocated);
    run.peak_reserved = std::max(run.peak_reserved, remarks_.reserved);
    run.uses_sockets = remarks_.sockets;
    run.garbled_lines += remarks_.garbled;
    remarks_ = {};
    header_ = {};
    current_.reset();
  }

  void take_step(Launcher framework, std::optional<LoggedStep> step, std::optional<int> global_batch) {
    if (!step) {
      ++remarks_.garbled;
      return;
    }
    if (current_ && runs_[*current_].run.framework != framework) end_launch();
    step->starts_launch = !current_;
    if (!current_) start_launch(framework);
    std::map<int, SeenStep>& steps = runs_[*current_].steps;
    const auto [place, is_new] = steps.try_emplace(step->step);
    // Several ranks may print one step. A later launch that does it again replaces it.
    if (place->second.launch == launch_) return;
    step->follows_pause = std::exchange(paused_, false);
    place->second = {*step, launch_, global_batch};
    // Once a restart is under way, the steps that it has rolled back must not pass for its own.
    while (!step->starts_launch && steps.rbegin()->second.launch != launch_) steps.erase(std::prev(steps.end()));
    if (is_new && ++steps_ > most_logged_steps)
      refuse(
          fmt::format("there are over {} steps, the limit. Give a part of the log.", with_commas(most_logged_steps)));
  }

  const std::string& path_;
  int line_ = 0, launch_ = 0, steps_ = 0;
  std::vector<SeenRun> runs_;
  std::optional<std::size_t> current_;  // none until a launch's first step
  LaunchHeader header_;
  Remarks remarks_;
  bool paused_ = false;
};

}  // namespace
}  // namespace training_log

bool mentions_training_log(std::string_view text) {
  constexpr auto marks = names(training_log::megatron_time, "using world size:", "end of arguments", "[titan]");
  const auto has = [text](std::string_view mark) { return nccl::has(text, mark); };
  return std::ranges::any_of(marks, has) || (has("mfu:") && (has("tps:") || has("wps:")));
}

std::vector<LoggedRun> read_training_log(const TableSource& source) {
  training_log::Reader reader(source.path);
  for_each_log_line(source, most_training_log_bytes,
                    [&reader](std::string_view line, int number) { reader.take(line, number); });
  return std::move(reader).finish();
}

}  // namespace flopcast::core
