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

// As in "Et*3|t*4|t*3L": the embedding, each chunk's layers and the loss.
std::string chunk_list(const TrainingJob& job) {
  std::vector<std::string> chunks;
  for (int number = 0; number < job.layout.pp * job.layout.vpp; ++number) {
    const Chunk& chunk = job.chunk(number % job.layout.pp, number / job.layout.pp);
    const std::string layers =
        chunk.layers() > 1 ? fmt::format("t*{}", chunk.layers()) : std::string(chunk.layers(), 't');
    chunks.push_back((chunk.embedding ? "E" : "") + layers + (chunk.head ? "L" : ""));
  }
  return joined(chunks, "|");
}

void add_megatron_pipeline(const TrainingJob& job, Flags& flags) {
  const Layout& layout = job.layout;
  const int chunks = layout.pp * layout.vpp, layers = job.model.layers;
  flags.degree("--pipeline-model-parallel-size", layout.pp);
  if (layers % chunks != 0 && (layers + 2) % chunks != 0) {
    flags.add(true, fmt::format("--pipeline-model-parallel-layout '{}'", chunk_list(job)));
  } else {
    flags.degree("--num-virtual-stages-per-pipeline-rank", layout.vpp);
    flags.add(layers % chunks != 0, "--account-for-embedding-in-pipeline-split --account-for-loss-in-pipeline-split");
  }
  flags.add(layout.pp > 1 && job.training.axes.back() == Axis::dp, "--use-tp-pp-dp-mapping");
}

std::string megatron_flags(const TrainingJob& job, bool lean) {
  const Layout& layout = job.layout;
  Flags flags;
  flags.add(true,
            fmt::format("--micro-batch-size {} --global-batch-size {}", layout.micro_batch, job.training.global_batch));
  flags.add(true, job.training.precision == Precision::fp16 ? "--fp16" : "--bf16");
  flags.add(job.fp8(), "--fp8-format hybrid");
  flags.degree("--tensor-model-parallel-size", layout.tp);
  flags.degree("--context-parallel-size", layout.cp);
  add_megatron_pipeline(job, flags);
  flags.degree("--expert-model-parallel-size", layout.ep);
  flags.add(job.model.is_moe(), fmt::format("--expert-tensor-parallel-size {}", layout.etp));
  flags.add(layout.sequence_parallel && layout.tp > 1,
            *job.stack().tp_overlap ? "--sequence-parallel --tp-comm-overlap" : "--sequence-parallel");
  flags.add(layout.zero >= 1, "--use-distributed-optimizer --overlap-param-gather");
  flags.add(layout.zero >= 2, fmt::format("--use-megatron-fsdp --data-parallel-sharding-strategy optim_grads{}",
                                          layout.zero == 3 ? "_params" : ""));
  flags.degree("--num-distributed-optimizer-instances", job.replica_ranks());
  flags.add(layout.dp * layout.cp > 1, "--overlap-grad-reduce");
  flags.add(lean, "--cross-entropy-loss-fusion");
  flags.add(lean && job.stack().lean_gradient_size > Bytes{}, "--grad-reduce-in-bf16");
  flags.add(layout.recompute == Recompute::selective, "--recompute-granularity selective");
  flags.add(layout.recompute == Recompute::full,
            "--recompute-granularity full --recompute-method uniform --recompute-num-layers 1");
  return flags.text();
}

void add_torchtitan_pipeline(const TrainingJob& job, Flags& flags) {
  const Layout& layout = job.layout;
  if (layout.pp == 1) return;
  const bool gpipe = job.training.schedule == PipelineSchedule::gpipe;
  const char* schedule = layout.vpp > 1 ? (gpipe ? "LoopedBFS" : "Interleaved1F1B") : (gpipe ? "GPipe" : "1F1B");
  flags.degree("--parallelism.pipeline_parallel_degree", layout.pp);
  flags.add(true, fmt::format(
                      "--parallelism.pipeline_parallel_microbatch_size {} --parallelism.pipeline_parallel_schedule {}",
                      layout.micro_batch, schedule));
  // The embedding and the output layer count as a layer each.
  flags.add(layout.vpp > 1, fmt::format("--parallelism.pipeline_parallel_layers_per_stage {}",
                                        ceil_div(job.model.layers + 2, layout.pp * layout.vpp)));
}

std::string torchtitan_flags(const TrainingJob& job) {
  const Layout& layout = job.layout;
  const int batch = job.training.global_batch,
            replicas = layout.zero == 0 ? layout.dp : std::min(layout.dp, job.replica_ranks());
  Flags flags;
  flags.add(true, fmt::format("--training.local_batch_size {} --training.global_batch_size {}",
                              layout.pp > 1 ? batch / layout.dp : layout.micro_batch, batch));
  flags.degree("--parallelism.data_parallel_replicate_degree", replicas);
  flags.degree("--parallelism.data_parallel_shard_degree", layout.dp / replicas);
  flags.add(layout.zero == 1 || layout.zero == 2, "--parallelism.fsdp_reshard_after_forward never");
  flags.degree("--parallelism.tensor_parallel_degree", layout.tp);
  flags.degree("--parallelism.context_parallel_degree", layout.cp);
  add_torchtitan_pipeline(job, flags);
  flags.degree("--parallelism.expert_parallel_degree", layout.ep);
  flags.degree("--parallelism.expert_tensor_parallel_degree", layout.etp);
  flags.add(job.fp8(), "--model.converters float8");
  flags.add(true, fmt::format("--activation_checkpoint.mode {}", name_of(layout.recompute)));
  return flags.text();
}

}  // namespace

std::optional<FrameworkFlags> framework_flags(const TrainingJob& job, bool lean) {
  if (job.stack().flags == Launcher::none) return std::nullopt;
  if (job.stack().flags == Launcher::torchtitan) return FrameworkFlags{"torchtitan", torchtitan_flags(job)};
  return FrameworkFlags{"Megatron-LM", megatron_flags(job, lean)};
}

}  // namespace flopcast::core
