#pragma once
#include <array>

#include "models/collectives/device_mesh.hpp"
#include "models/hardware/machine.hpp"
#include "models/llm/transformer.hpp"
#include "models/training/layout.hpp"
#include "models/training/stack.hpp"

namespace flopcast::core {

enum class PipelineSchedule { one_f_one_b, gpipe };
constexpr auto names_of(PipelineSchedule) { return names("1f1b", "gpipe"); }

struct Training {
  Stack stack;
  Precision precision = Precision::bf16;
  Attention attention = Attention::fused;
  int seq_len = 8192;
  int global_batch = 0;
  double tokens = 0;
  int gpus = 0;
  Placement placement = Placement::packed;
  Neighbours neighbours = Neighbours::none;
  std::string rank_order = "tp-cp-dp-pp";
  std::array<Axis, 4> axes = {Axis::tp, Axis::cp, Axis::dp, Axis::pp};  // rank_order, parsed
  PipelineSchedule schedule = PipelineSchedule::one_f_one_b;
  int draws = 0;  // zero for as many as it takes
  int shard_gpus = 0;
  double expert_imbalance = 0;
  LayoutRequest layout;

  double tokens_per_step() const { return 1.0 * global_batch * seq_len; }

  static const Record& record();
  void finish(Reading& reading);
  // Defaults and checks that need the other sections. Keys are from the scenario's root.
  void fit_to(const Machine& machine, const Transformer* model, Reading& reading);
  auto operator<=>(const Training&) const = default;
};

}  // namespace flopcast::core
