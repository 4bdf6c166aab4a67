#include "engine/present/report/framework_flags.hpp"

#include <fmt/core.h>

#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

class Flags {
 public:
  void add(bool wanted, std::string flag) {
    if (wanted) words_.push_back(std::move(flag));
  }
  void degree(std::string_view flag, int value) { add(value > 1, fmt::format("{} {}", flag, value)); }
  std::string text() const { return joined(words_, " "); }

 private:
  std::vector<std::string> words_;
};

std::string megatron_flags(const Training& training, const Transformer& model, const Layout& layout) {
  Flags flags;
  flags.add(true,
            fmt::format("--micro-batch-size {} --global-batch-size {}", layout.micro_batch, training.global_batch));
  flags.degree("--tensor-model-parallel-size", layout.tp);
  flags.degree("--context-parallel-size", layout.cp);
  flags.degree("--pipeline-model-parallel-size", layout.pp);
  flags.degree("--num-virtual-stages-per-pipeline-rank", layout.vpp);
  const int chunks = layout.pp * layout.vpp;
  if (model.layers % chunks != 0) {
    flags.add(true, (model.layers + 2) % chunks == 0
                        ? "--account-for-embedding-in-pipeline-split --account-for-loss-in-pipeline-split"
                        : "--pipeline-model-parallel-layout (uneven: give the extra layers to the inner stages)");
  }
  flags.degree("--expert-model-parallel-size", layout.ep);
  flags.add(model.is_moe(), fmt::format("--expert-tensor-parallel-size {}", layout.etp));
  flags.add(layout.sequence_parallel && layout.tp > 1,
            *training.stack.tp_overlap ? "--sequence-parallel --tp-comm-overlap" : "--sequence-parallel");
  flags.add(layout.zero == 1, "--use-distributed-optimizer --overlap-param-gather");
  flags.add(layout.dp * layout.cp > 1, "--overlap-grad-reduce");
  flags.add(layout.recompute == Recompute::selective, "--recompute-granularity selective");
  flags.add(layout.recompute == Recompute::full,
            "--recompute-granularity full --recompute-method uniform --recompute-num-layers 1");
  return flags.text();
}

std::string torchtitan_flags(const Training& training, const Layout& layout) {
  Flags flags;
  flags.add(true,
            fmt::format("--training.local_batch_size {} --training.global_batch_size {}",
                        layout.pp > 1 ? training.global_batch / layout.dp : layout.micro_batch, training.global_batch));
  flags.degree(
      layout.zero == 0 ? "--parallelism.data_parallel_replicate_degree" : "--parallelism.data_parallel_shard_degree",
      layout.dp);
  flags.add(layout.zero == 1 || layout.zero == 2, "--parallelism.fsdp_reshard_after_forward never");
  flags.degree("--parallelism.tensor_parallel_degree", layout.tp);
  flags.degree("--parallelism.context_parallel_degree", layout.cp);
  flags.degree("--parallelism.pipeline_parallel_degree", layout.pp);
  flags.add(
      layout.pp > 1,
      fmt::format("--parallelism.pipeline_parallel_microbatch_size {} --parallelism.pipeline_parallel_schedule {}",
                  layout.micro_batch, layout.vpp > 1 ? "Interleaved1F1B" : "1F1B"));
  flags.degree("--parallelism.expert_parallel_degree", layout.ep);
  flags.degree("--parallelism.expert_tensor_parallel_degree", layout.etp);
  flags.add(true, fmt::format("--activation_checkpoint.mode {}", name_of(layout.recompute)));
  return flags.text();
}

}  // namespace

FrameworkFlags framework_flags(const Training& training, const Transformer& model, const Layout& layout) {
  if (training.stack.casts_master_weights || layout.zero >= 2)
    return {"torchtitan", torchtitan_flags(training, layout)};
  return {"Megatron-LM", megatron_flags(training, model, layout)};
}

}  // namespace flopcast::core
