#include "models/training/framework_rules.hpp"

#include <algorithm>

#include "models/training/training_job.hpp"

namespace flopcast::core {
namespace {

using Refusal = std::optional<std::string_view>;

constexpr double blackwell_capability = 10;

int micro_batches_of(const Training& training, const Layout& layout) {
  return training.global_batch / layout.dp / layout.micro_batch;
}

// From arguments.py, transformer_config.py, parallel_state.py, moe_layer.py and schedules.py.
Refusal megatron_refusal(const Gpu& gpu, const Transformer& model, const Training& training, const Layout& l) {
  if (model.kv_heads % l.tp != 0 && l.tp % model.kv_heads != 0)
    return "tp must be a divisor or a multiple of the KV heads. Change tp.";
  if ((model.moe_layers() < model.layers && model.ffn_hidden % l.tp != 0) ||
      (model.is_moe() && (model.expert_ffn_hidden % l.etp != 0 ||
                          std::int64_t{model.shared_experts} * model.expert_ffn_hidden % l.tp != 0)))
    return "tp and etp must divide the widths of the MLPs that they split. Change them.";
  if (l.cp > 1 && training.seq_len % (2 * l.cp) != 0) return "seq_len must be a multiple of 2 x cp. Change cp.";
  if (l.sequence_parallel && training.seq_len / l.cp % l.tp != 0)
    return "sequence parallelism needs tp to divide seq_len / cp. Change one of them.";
  if (model.is_moe() && l.tp > 1 && !l.sequence_parallel)
    return "experts with tp over 1 need sequence parallelism. Set sequence_parallel to true.";
  if (l.ep > 1 && training.precision == Precision::fp16) return "expert parallelism does not train in fp16. Use bf16.";
  if (l.zero >= 2 && needs_one_connection(gpu, l)) {
    return "before Blackwell, tp and cp need CUDA_DEVICE_MAX_CONNECTIONS=1, which its FSDP forbids. Set zero to 1, or "
           "tp and cp to 1.";
  }
  if (l.vpp > 1 && micro_batches_of(training, l) % l.pp != 0)
    return "interleaving needs pp to divide the number of micro batches. Set vpp to 1, or change global_batch.";
  // A dense model has expert groups too, of tp ranks.
  if (pipeline_inside_dp(training, l) && l.tp * l.cp != (model.is_moe() ? l.ep * l.etp : l.tp)) {
    return "with pp before dp in rank_order, the experts' dp must equal dp: ep x etp must be tp x cp, and a dense "
           "model "
           "can have no cp. Put pp last in rank_order.";
  }
  return std::nullopt;
}

// From parallel_dims.py, parallelize.py and pipeline_parallel.py, and PyTorch's pipeline schedules.
Refusal torchtitan_refusal(const Transformer& model, const Training& training, const Layout& l) {
  if (model.kv_heads % l.tp != 0) return "tp must divide the KV heads. Lower tp.";
  if (l.tp * l.cp > 1 && training.seq_len % (2 * l.tp * l.cp) != 0)
    return "seq_len must be a multiple of 2 x tp x cp. Change one of them.";
  if (l.tp > 1 && !l.sequence_parallel)
    return "its tensor parallelism is always sequence parallel. Set sequence_parallel to true.";
  const int shard = l.zero == 0 ? 1 : shard_ranks_of(training, l);
  if (shard % l.cp != 0) return "it shards over all the ranks of cp. Raise zero or shard_gpus.";
  if (shard == 1 && l.dp > 1 && l.tp * l.pp > 1)
    return "unsharded data parallelism (DDP) goes with no other parallelism. Raise zero or shard_gpus.";
  if (model.is_moe()) {
    if (l.etp != l.tp && (l.etp != 1 || l.ep == 1)) return "etp must be tp, or 1 with ep over 1. Change etp.";
    const int borrowed = l.tp / l.etp;
    if (l.ep > 1 && (l.ep % (l.cp * borrowed) != 0 || shard * borrowed % l.ep != 0))
      return "ep x etp must be a multiple of tp x cp, and lie within the ranks that shard the weights. Change ep.";
  }
  const int micro_batches = micro_batches_of(training, l);
  if (l.vpp == 1 && micro_batches < l.pp)
    return "a pipeline needs a micro batch for each stage. Lower pp, or raise global_batch.";
  if (l.vpp > 1 && training.schedule != PipelineSchedule::gpipe &&
      micro_batches % std::max(1, micro_batches / l.pp) != 0)
    return "interleaving needs equal rounds of micro batches. Make their number a multiple of pp.";
  // Two chunks a rank is what it makes when not told.
  if (l.vpp > 2 && !layers_per_stage(model, l))
    return "no number of layers for each stage makes pp x vpp chunks. Change vpp.";
  return std::nullopt;
}

}  // namespace

std::optional<Framework> framework_of(const Stack& stack) {
  if (stack.flags == Launcher::none) return std::nullopt;
  return stack.flags == Launcher::megatron ? Framework{"Megatron-LM", "d98e8a6"} : Framework{"torchtitan", "v0.2.0"};
}

Refusal framework_refusal(const Gpu& gpu, const Transformer& model, const Training& training, const Layout& layout) {
  if (training.stack.flags == Launcher::none) return std::nullopt;
  return training.stack.flags == Launcher::megatron ? megatron_refusal(gpu, model, training, layout)
                                                    : torchtitan_refusal(model, training, layout);
}

bool needs_one_connection(const Gpu& gpu, const Layout& layout) {
  return layout.tp * layout.cp > 1 && gpu.architecture.compute_capability < blackwell_capability;
}

bool pipeline_inside_dp(const Training& training, const Layout& layout) {
  return layout.pp > 1 && layout.dp > 1 &&
         std::ranges::find(training.axes, Axis::pp) < std::ranges::find(training.axes, Axis::dp);
}

std::optional<int> layers_per_stage(const Transformer& model, const Layout& layout) {
  // The embedding and the output layer count as a layer each.
  const int layers = model.layers + 2, chunks = layout.pp * layout.vpp, each = ceil_div(layers, chunks);
  return ceil_div(layers, each) == chunks ? std::optional(each) : std::nullopt;
}

}  // namespace flopcast::core
