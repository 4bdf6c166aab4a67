#pragma once
#include <optional>
#include <string>
#include <vector>

#include "models/hardware/gpu.hpp"
#include "models/schema/origin.hpp"
#include "models/training/layout.hpp"
#include "models/training/stack.hpp"

namespace flopcast::core {

// What a framework printed about its job as it started. A log that has lost its head has none of it.
struct LoggedSettings {
  std::optional<int> gpus, global_batch, seq_len, shard_gpus;
  LayoutRequest layout;
  std::optional<Precision> precision;
  std::optional<int> layers, hidden, experts;
  std::optional<double> parameters;
  std::optional<bool> gradient_overlap, tp_overlap, compiled, pipeline_inside_dp;
  std::string gpu;  // the driver's name for it

  bool operator==(const LoggedSettings&) const = default;
};

// One line of metrics, with the means since the line before. Megatron-LM gives a time, and torchtitan a rate.
struct LoggedStep {
  int step = 0;
  std::optional<Seconds> time;
  Frequency gpu_token_rate;
  std::optional<FlopRate> gpu_flop_rate;  // by the framework's own count of FLOPs
  bool starts_launch = false;
  bool follows_pause = false;  // for a checkpoint or an evaluation
};

// The launches of a training log that had the same settings.
struct LoggedRun {
  Launcher framework = Launcher::megatron;
  Origin origin;  // of its first step
  LoggedSettings settings;
  std::vector<LoggedStep> steps;  // ascending, and each once
  // Of the fullest GPU that reported. Adam's state is made after the first step's peak, so that one is left out.
  std::optional<Bytes> peak_allocated, peak_reserved;
  bool uses_sockets = false;  // as NCCL says
  int garbled_lines = 0;
};

}  // namespace flopcast::core
