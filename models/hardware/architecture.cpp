#include "models/hardware/architecture.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Architecture::record() {
  using A = Architecture;
  constexpr FieldRules share{.min = 0.01, .max = 1}, delay{.max = 1e6}, rate{.min = 0.1, .max = 1e9};
  constexpr FieldRules ratio{.min = 0.01, .max = 2};
  static const Record record =
      Declare<A>()
          .field("vendor", &A::vendor, "Whose driver and device plug-in the schedulers' files name.")
          .field("reference_w", &A::reference_power,
                 "Power limit of the part that the efficiencies describe; the GPU's own by default.",
                 {.min = 10, .max = 1e5})
          .field("reference_tflops", &A::reference_peak, "Dense bf16 peak of the part that the efficiencies describe.",
                 {.min = 1, .max = 1e7})
          .field("clock_exponent", &A::clock_exponent, "Sustained speed goes as dynamic power to this exponent.",
                 {.min = 0.2, .max = 1})
          .field("matmul_efficiency", &A::matmul,
                 "Share of the bf16 peak that large GEMMs sustain within the power limit.", share)
          .field("matmul_fp8_efficiency", &A::matmul_fp8,
                 "Share of the FP8 peak that large GEMMs sustain, on training data.", share)
          .field("matmul_fp4_efficiency", &A::matmul_fp4,
                 "Share of the FP4 peak that large GEMMs sustain, on training data.", share)
          .field("grouped_matmul_efficiency", &A::grouped_matmul,
                 "A grouped GEMM's rate over that of one GEMM with as many tiles.", share)
          .field("fused_moe", &A::fused_moe, "It has fused MoE kernels for FP8 and FP4, for the stacks that use them.")
          .field("burst_clock", &A::burst_clock,
                 "Speed in a benchmark's short burst, before the power limit acts, over the sustained speed.",
                 {.min = 1, .max = 2})
          .field("quantize_bytes", &A::quantize_traffic,
                 "HBM traffic for each input element, where a benchmark times a GEMM with its input's quantization.",
                 {.max = 32})
          .field("compute_capability", &A::compute_capability,
                 "CUDA's number for the design, such as 10 for Blackwell. Megatron-LM's rules turn on it.",
                 {.max = 100})
          .field("bf16_sources", &A::bf16_sources, "Sources of the 16-bit runs that the constants were fitted to.")
          .field("fp8_sources", &A::fp8_sources, "Sources of the FP8 runs that the constants were fitted to.")
          .field("fp4_sources", &A::fp4_sources, "Sources of the FP4 runs that the constants were fitted to.")
          .field("random_fp8_efficiency", &A::random_fp8,
                 "Share of the sustained FP8 or FP4 rate left on random data, which toggles more bits.", share)
          .field("burst_efficiency", &A::burst, "Share of its peak that a busy SM reaches when power does not bind.",
                 share)
          .field("matmul_epilogue", &A::matmul_epilogue,
                 "Peak FLOPs forgone while an SM writes out one byte of a GEMM.", {.max = 1e4})
          .field("memory_efficiency", &A::memory, "Share of the memory bandwidth that streaming kernels reach.", share)
          .field("kernel_floor_us", &A::kernel_floor, "Time to start and drain a kernel.", delay)
          .field("attention_forward_efficiency", &A::attention_forward,
                 "Share of the bf16 peak in the best fused attention kernel, forward.", share)
          .field("attention_backward_efficiency", &A::attention_backward,
                 "Share of the bf16 peak in the best fused attention kernel, backward.", share)
          .field("attention_fp8_speedup", &A::attention_fp8,
                 "FP8 attention's rate over bf16's. The softmax keeps it well under 2.", {.min = 1, .max = 2})
          .field("flash2_efficiency", &A::flash2, "FlashAttention-2's rate over the best kernel's.", share)
          .field("softmax_head_dim", &A::softmax_head_dim, "The softmax's cost, as extra head width.", {.max = 1024})
          .field("attention_traffic", &A::attention_traffic,
                 "HBM traffic that is not hidden, forward, over the size of queries, keys, values and outputs.",
                 {.max = 100})
          .field("release_year", &A::release_year, "When it first shipped in volume.", {.min = 2010, .max = 2100})
          .field("release_shortfall", &A::release_shortfall,
                 "Share of matrix speed that software of that year leaves unused. It halves each year.", {.max = 0.9})
          .field("speed_spread", &A::speed_spread, "Standard deviation of speed from one GPU to the next.",
                 {.max = 0.05})
          .field("attention_power", &A::attention_power, "Share of the dynamic power limit drawn in attention.",
                 {.max = 1})
          .field("memory_power", &A::memory_power, "Share of the dynamic power limit drawn in memory-bound kernels.",
                 {.max = 1})
          .field("waiting_power", &A::waiting_power,
                 "Share of the dynamic power limit drawn while moving data or waiting for other GPUs.", {.max = 1})
          .field("eager_launch_ratio", &A::eager_launch,
                 "Serving: host time to launch kernels without a graph, over CUDA's.", {.min = 0.1, .max = 20})
          .field("block_fp8_efficiency", &A::block_fp8_gemm,
                 "Serving: speed of FP8 GEMMs with a scale for each block, over those with one for the tensor.",
                 {.min = 0.01, .max = 2})
          .field("graph_kernel_us", &A::graph_kernel, "Serving: a small kernel, replayed from a graph.", delay)
          .field("decode_attention_us", &A::decode_attention, "Serving: decode attention over no keys.", delay)
          .field("one_shot_us", &A::one_shot, "Serving: latency of an engine's own one-shot all_reduce.", delay)
          .field("weight_read_efficiency", &A::weight_read,
                 "Serving: the rate at which a GEMM of few rows reads bf16 weights, over a streaming kernel's.", ratio)
          .field("fp8_read_efficiency", &A::fp8_read, "The same for FP8 weights.", ratio)
          .field("fp4_read_efficiency", &A::fp4_read, "The same for FP4 weights.", ratio)
          .field("dequantized_read_efficiency", &A::dequantized_read,
                 "The same for weights that are widened to 16 bits as they are read.", ratio)
          .field("expert_read_efficiency", &A::expert_read, "What a grouped GEMM multiplies those by.", ratio)
          .field("kv_read_efficiency", &A::kv_read,
                 "Serving: the rate at which decode attention reads a paged bf16 cache, over a streaming kernel's.",
                 ratio)
          .field("fp8_kv_read_efficiency", &A::fp8_kv_read, "The same for an FP8 cache.", ratio)
          .field("decode_attention_efficiency", &A::latent_attention,
                 "Serving: decode attention's arithmetic over prefill's. It binds with latent attention.", ratio)
          .field("serving_fp8_efficiency", &A::inference_gemm, "Serving: large FP8 GEMMs' speed over training's.",
                 ratio)
          .field("serving_fp4_efficiency", &A::fp4_gemm, "The same for FP4.", ratio)
          .field("dequantized_gemm_efficiency", &A::dequantized_gemm,
                 "Serving: large GEMMs' speed over bf16's, when their weights are widened as they are read.", ratio)
          .field("expert_gemm_efficiency", &A::expert_gemm, "Serving: a large grouped GEMM's speed over a plain one's.",
                 ratio)
          .field("ridge_sharpness", &A::ridge_sharpness,
                 "Serving: a GEMM takes the p-norm of its reading and its arithmetic, with this p.",
                 {.min = 1, .max = 20})
          .field("serving_shortfall", &A::inference_shortfall,
                 "Share of decode kernels' speed that engines of the release year leave unused. It halves each year.",
                 {.max = 0.9})
          .field("weight_read_power", &A::weight_read_power,
                 "Serving: share of the dynamic power limit drawn in reading weights.", {.max = 1})
          .field("serving_sources", &A::serving_sources, "Sources of the serving tests that those were fitted to.")
          .field("collective_launch_us", &A::launch, "Time to launch a collective.", delay)
          .field("hop_ll_us", &A::hop_ll, "One hop inside a domain, LL protocol.", delay)
          .field("hop_ll128_us", &A::hop_ll128, "One hop inside a domain, LL128.", delay)
          .field("hop_simple_us", &A::hop_simple, "One hop inside a domain, Simple.", delay)
          .field("peer_us", &A::peer, "Setting up each peer of an all_to_all.", delay)
          .field("link_efficiency", &A::link_efficiency, "Share of the scale-up bandwidth that rings reach.", share)
          .field("all_to_all_efficiency", &A::all_to_all_efficiency,
                 "Share of the scale-up bandwidth that sends and receives reach.", share)
          .field("ll_efficiency", &A::ll_efficiency, "LL's rate over Simple's inside a domain.", share)
          .field("ll128_efficiency", &A::ll128_efficiency, "LL128's rate over Simple's.", share)
          .field("ramp_kib", &A::ramp, "Message at which Simple reaches half its rate.", {.max = 1e6})
          .field("ramp_ll_kib", &A::ramp_ll, "Message at which LL and LL128 reach half their rate.", {.max = 1e6})
          .field("tree_channel_one_node_gb_s", &A::tree_channel_one_node,
                 "Bus bandwidth of one of a tree's eight channels, in one domain.", rate)
          .field("tree_channel_two_nodes_gb_s", &A::tree_channel_two_nodes,
                 "Bus bandwidth of a tree's channel across two domains.", rate)
          .field("tree_channel_gb_s", &A::tree_channel,
                 "Bus bandwidth of a tree's channel across more than two domains.", rate)
          .field("nvls_efficiency", &A::nvls_efficiency,
                 "Share of the scale-up bandwidth reached when the switch sums; 0 if it cannot.", {.max = 1})
          .field("nvls_bus_gb_s", &A::nvls_bus, "Most bus bandwidth that the NVLS channels drive.", rate)
          .field("nvls_latency_us", &A::nvls_latency, "Latency of a sum in the scale-up switch.", delay);
  return record;
}

}  // namespace flopcast::core
