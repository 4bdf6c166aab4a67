#include "models/training/stack.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Stack::record() {
  using S = Stack;
  constexpr FieldRules a_year{.min = 2015, .max = 2100}, over_fused{.max = 100}, share{.max = 1}, delay{.max = 1e6},
      size{.min = 1, .max = 32};
  static const Record record =
      Declare<S>()
          .field("year", &S::year, "The software's year, which sets its kernels and overlaps.", a_year)
          .field("flags", &S::flags, "Whose command-line flags reports give for a layout.")
          .field("tp_overlap", &S::tp_overlap,
                 "Tensor-parallel traffic is pipelined with its GEMMs; by default as the year allows.")
          .field("tp_overlap_since", &S::tp_overlap_since, "The first year with tp_overlap.", a_year)
          .field("flash2_since", &S::flash2_since, "The first year in which fused attention is FlashAttention-2.",
                 a_year)
          .field("cudnn_since", &S::cudnn_since, "The first year in which fused attention is the GPU's best kernel.",
                 a_year)
          .field("early_attention", &S::early_attention, "Rate of the earlier fused kernels over FlashAttention-2's.",
                 {.min = 0.05, .max = 1})
          .field("elementwise_passes", &S::elementwise_traffic,
                 "HBM traffic of residuals, layer norms and activations, over a perfectly fused layer's.", over_fused)
          .field("norm_rope_passes", &S::norm_rope_traffic,
                 "HBM traffic of RMS norms and rotary embeddings, over perfectly fused kernels'.", over_fused)
          .field("score_passes", &S::score_traffic,
                 "HBM traffic of unfused attention's scores, over one fused softmax's.", over_fused)
          .field("loss_passes", &S::loss_traffic, "HBM traffic of the loss, over a perfectly fused kernel's.",
                 over_fused)
          .field("optimizer_passes", &S::optimizer_traffic,
                 "HBM traffic of clipping and the optimizer, over a perfectly fused kernel's.", over_fused)
          .field("cast_passes", &S::cast_traffic,
                 "HBM traffic of FP8 casts, over one separate cast and transpose of each operand.", over_fused)
          .field("routing_passes", &S::routing_traffic,
                 "HBM traffic of sorting tokens to experts and back, over one copy each way.", over_fused)
          .field("selective_matmul_share", &S::selective_matmul_share,
                 "Share of the GEMMs that selective recomputation redoes; at 0 it redoes attention instead.", share)
          .field("fused_accumulation", &S::fused_accumulation,
                 "Weight-gradient GEMMs add straight into the gradient buffer.")
          .field("caches_fp8_weights", &S::caches_fp8_weights,
                 "Weights are cast to FP8 once a step, not once a micro batch.")
          .field("layer_launch_us", &S::layer_launch, "Host time to launch one pass of one layer.", delay)
          .field("moe_sync_us", &S::moe_sync,
                 "GPU time lost in each pass of an MoE layer while the host reads the routing.", delay)
          .field("step_overhead_ms", &S::step_overhead, "Host time between steps.", delay)
          .field("straggle_ms", &S::straggle,
                 "Mean of a host's random delay in a step. Everyone waits for the worst straggler.", delay)
          .field("tp_backward_overlap", &S::tp_backward_overlap,
                 "Input gradients are reduced while weight gradients are worked out.")
          .field("pipeline_overlap", &S::pipeline_overlap,
                 "An interleaved stage goes on while its sends are in flight.")
          .field("gradient_overlap", &S::gradient_overlap, "Gradients are reduced during the last backward pass.")
          .field("weight_overlap", &S::weight_overlap, "Updated weights are gathered during the next forward pass.")
          .field("tp_interference", &S::tp_interference,
                 "Compute time lost for each second of overlapped tensor traffic, which takes SMs and power.", share)
          .field("interference", &S::interference, "Compute time lost for each second of other overlapped traffic.",
                 share)
          .field("ep_overlap", &S::ep_overlap, "Share of an MoE layer's expert GEMMs that can hide its all_to_all.",
                 share)
          .field("network_efficiency", &S::network_efficiency,
                 "Share of nccl-tests' rate between nodes that the stack's own NCCL set-up reaches in training.",
                 {.min = 0.01, .max = 1})
          .field("deduplicates_dispatch", &S::deduplicates_dispatch,
                 "A token crosses the network once for each domain that it visits, as with DeepEP.")
          .field("bucket_mib", &S::bucket, "Gradients and weights travel in calls of this size.",
                 {.min = 0.1, .max = 1e6})
          .field("rank_bucket_mib", &S::bucket_per_rank,
                 "The least size of a gradient or weight call for each rank; it raises bucket_mib.", {.max = 1e6})
          .field("scatters_gradients", &S::scatters_gradients,
                 "ZeRO 1 uses an overlapped reduce_scatter; otherwise an all_reduce after the backward pass.")
          .field("balances_stages", &S::balances_stages, "The last stage gives up layers to pay for the output layer.")
          .field("gradient_bytes", &S::gradient_size, "A stored gradient.", size)
          .field("fp8_gradient_bytes", &S::fp8_gradient_size, "A stored gradient in FP8 training.", size)
          .field("fp8_weight_bytes", &S::fp8_weight_size, "All working copies of a weight in FP8 training.", size)
          .field("reduced_bytes", &S::reduced_size, "A gradient on the wire.", size)
          .field("logit_bytes", &S::logit_size, "All live copies of a logit during the loss.", size)
          .field("lean_gradient_bytes", &S::lean_gradient_size,
                 "A stored gradient when memory is short; unchanged by default.", size)
          .field("lean_logit_bytes", &S::lean_logit_size, "A logit's copies when memory is short, with a fused loss.",
                 size)
          .field("casts_master_weights", &S::casts_master_weights,
                 "As PyTorch's FSDP: weights are cast from fp32 as they are gathered, and gradients are allocated as "
                 "they arrive.")
          .field("unfused_activations", &S::unfused_activations,
                 "Share of the intermediates of unfused norms and gates that is kept for the backward pass.",
                 {.max = 4})
          .field("rebuilds_cheap_activations", &S::rebuilds_cheap_activations,
                 "Outputs of norms and activation functions are not kept: the fused backward kernels rebuild them.")
          .field("step_error", &S::step_error, "Four in five held-out dense runs are predicted within this share.",
                 {.max = 10})
          .field("moe_step_error", &S::moe_step_error,
                 "Four in five held-out MoE runs are predicted within this share.", {.max = 10});
  return record;
}

void Stack::finish(Reading& /*reading*/) {
  if (!tp_overlap) tp_overlap = year >= tp_overlap_since;
}

}  // namespace flopcast::core
