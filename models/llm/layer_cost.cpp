#include "models/llm/layer_cost.hpp"

#include <algorithm>

namespace flopcast::core {
namespace {

using units::byte;

// Bytes moved for each element by perfectly fused kernels, in 16 bits.
struct Traffic {
  double forward, backward;
  double of(Pass pass) const { return pass == Pass::forward ? forward : backward; }
};
constexpr Traffic residual_add{6, 6}, norm{4, 6}, rotary{4, 4}, gated_activation{6, 10}, plain_activation{4, 6};
constexpr Traffic scores{9, 11};  // mask, softmax and dropout; the products count their own
constexpr Traffic loss{2, 4}, lookup{4, 10};
constexpr double fp8_cast = 4;    // read, then write it both ways round
constexpr double token_copy = 4;  // one read and one write
constexpr double adam_update =
    12 + 14;  // reads and writes the fp32 weight and both moments, and writes the working copy

class Costs {
 public:
  Costs(const TrainingJob& job, Pass pass)
      : job_(job),
        model_(job.model),
        stack_(job.stack()),
        pass_(pass),
        kernels_(job.machine.gpu, job.machine.power_cap, stack_.year) {}

  LayerCost layer(bool moe) {
    const double tokens = job_.tokens(), hidden = model_.hidden;
    const double out_width = job_.heads() * model_.value_head_dim;
    cost_.attention_in = model_.kv_lora_rank > 0 ? latent_projections() : linear(tokens, hidden, job_.qkv_width());
    cost_.attention_out = linear(tokens, out_width, hidden);
    cost_.attention = job_.training.attention == Attention::unfused ? unfused_attention() : fused_attention();
    const double width =
        (moe ? 1.0 * model_.shared_experts * model_.expert_ffn_hidden : model_.ffn_hidden) / job_.layout.tp;
    cost_.mlp_in = linear(tokens, hidden, (model_.mlp_matrices() - 1) * width);
    cost_.mlp_out = linear(tokens, width, hidden);
    activation(tokens * width);
    if (moe) experts();

    const double residual = job_.residual_tokens() * hidden;
    const double query_and_key = tokens * (job_.heads() + job_.kv_heads()) * model_.head_dim;
    elementwise(2 * residual, residual_add, stack_.elementwise_passes, 2);
    normalise(model_.norms_per_layer * residual, model_.norms_per_layer);
    if (model_.qk_norm) normalise(query_and_key, 2);
    if (model_.rotary()) elementwise(query_and_key, rotary, stack_.norm_rope_passes, 2);
    handle_weights(job_.layer_parameters(moe));
    return cost_;
  }

  LayerCost embedding() {
    elementwise(job_.tokens() * model_.hidden, lookup, stack_.elementwise_passes, 2);
    // The lookup's gradient is a dense table, cleared and then added in.
    if (pass_ == Pass::backward) move(job_.embedding_parameters().total() * (4 * byte + 2 * stack_.gradient_size));
    return cost_;
  }

  // Every recipe keeps the output layer in 16 bits.
  LayerCost head() {
    precision_ = Precision::bf16;
    cost_.mlp_in = linear(job_.tokens(), model_.hidden, job_.vocab());
    normalise(job_.residual_tokens() * model_.hidden, 1);
    elementwise(job_.tokens() * job_.vocab(), loss, stack_.loss_passes, 2);
    handle_weights({job_.vocab() * model_.hidden});
    return cost_;
  }

 private:
  void move(Bytes traffic, double launches = 1) { cost_.memory_bound += kernels_.stream(traffic, launches); }
  void elementwise(double elements, Traffic traffic, double passes, double kernels) {
    move(elements * traffic.of(pass_) * passes * byte, kernels * passes);
  }
  void normalise(double elements, double kernels) {
    elementwise(elements, norm, model_.norm == Norm::rms ? stack_.norm_rope_passes : stack_.elementwise_passes,
                kernels);
  }
  void activation(double elements) {
    elementwise(elements, model_.mlp == Mlp::swiglu ? gated_activation : plain_activation, stack_.elementwise_passes,
                1);
  }

  // Forward it is one product. Backward it is two: the input's gradient and the weights'.
  Seconds linear(double rows, double in, double out, double batch = 1) {
    if (in * out == 0) return {};
    if (precision_ == Precision::fp8) {
      const double weights = pass_ == Pass::forward && !stack_.caches_fp8_weights ? in * out : 0;
      move(batch * (rows * (pass_ == Pass::forward ? in : out) + weights) * fp8_cast * stack_.cast_passes * byte,
           2 * stack_.cast_passes);
    }
    if (pass_ == Pass::forward) return kernels_.gemm({rows, out, in, batch, precision_});
    const Bytes gradient =
        stack_.fused_accumulation ? 2 * (job_.fp8() ? stack_.fp8_gradient_size : stack_.gradient_size) : 2 * byte;
    return kernels_.gemm({rows, in, out, batch, precision_}) +
           kernels_.gemm({in, out, rows, batch, precision_, gradient});
  }

  Seconds latent_projections() {
    const double tokens = job_.tokens(), query = job_.heads() * model_.head_dim;
    const double key_and_value = job_.heads() * (model_.head_dim - model_.rope_head_dim + model_.value_head_dim);
    return linear(job_.residual_tokens(), model_.hidden,
                  model_.q_lora_rank + model_.kv_lora_rank + model_.rope_head_dim) +
           linear(tokens, model_.q_lora_rank > 0 ? model_.q_lora_rank : model_.hidden, query) +
           linear(tokens, model_.kv_lora_rank, key_and_value);
  }

  void experts() {
    const double local = 1.0 * model_.experts / job_.layout.ep, rows = job_.routed_tokens() / local;
    const double width = 1.0 * model_.expert_ffn_hidden / job_.layout.etp;
    cost_.experts = linear(rows, model_.hidden, (model_.mlp_matrices() - 1) * width, local) +
                    linear(rows, width, model_.hidden, local) +
                    kernels_.gemm({job_.residual_tokens(), 1.0 * model_.experts, 1.0 * model_.hidden}) *
                        (pass_ == Pass::forward ? 1 : 2);
    activation(job_.routed_tokens() * width);
    elementwise(2 * job_.routed_tokens() * model_.hidden, {token_copy, token_copy}, stack_.routing_passes, 4);
  }

  double attention_rate() const {
    const Attention kernel = job_.training.attention;
    const double flash2 = job_.machine.gpu.architecture.flash2;
    if (kernel != Attention::fused) return kernel == Attention::cudnn ? 1 : flash2;
    if (stack_.year >= stack_.cudnn_since) return 1;
    return stack_.year >= stack_.flash2_since ? flash2 : flash2 * stack_.early_attention;
  }

  // Context parallelism runs the kernel once for each rank's keys, with the causal work shared out evenly.
  Seconds fused_attention() const {
    const int cp = job_.layout.cp, seq_len = job_.training.seq_len;
    const AttentionShape shape{1.0 * job_.layout.micro_batch,
                               job_.heads(),
                               job_.kv_heads(),
                               1.0 * model_.head_dim,
                               1.0 * model_.value_head_dim,
                               1.0 * seq_len / cp,
                               model_.mean_context(seq_len) / cp};
    return cp * kernels_.fused_attention(shape, pass_, attention_rate());
  }

  // Every score is worked out and stored, masked or not.
  Seconds unfused_attention() const {
    const double keys = job_.training.seq_len, queries = keys / job_.layout.cp,
                 batch = job_.layout.micro_batch * job_.heads();
    const Seconds to_scores = kernels_.gemm({queries, keys, 1.0 * model_.head_dim, batch});
    const Seconds from_scores = kernels_.gemm({queries, 1.0 * model_.value_head_dim, keys, batch});
    return to_scores + from_scores * (pass_ == Pass::forward ? 1 : 3) +
           kernels_.stream(batch * queries * keys * scores.of(pass_) * stack_.score_passes * byte, 3);
  }

  // Copies of weights and gradients that each micro batch pays for.
  void handle_weights(Parameters parameters) {
    const double all = parameters.total(), own = job_.layout.zero >= 2 ? job_.sharded(parameters) : all;
    if (job_.layout.zero == 3)
      move(own * (stack_.casts_master_weights ? 6 : 4) * byte + (own < all ? all * token_copy * byte : Bytes{}), 2);
    if (pass_ == Pass::forward || stack_.fused_accumulation) return;
    if (!stack_.casts_master_weights) return move(all * (2 * byte + 2 * stack_.gradient_size), 4);
    const double added = 1 - 1.0 / job_.micro_batches();
    move(all * (2 * byte + stack_.reduced_size) + own * 3 * added * stack_.gradient_size, 2);
  }

  const TrainingJob& job_;
  const Transformer& model_;
  const Stack& stack_;
  Pass pass_;
  Kernels kernels_;
  Precision precision_ = job_.training.precision;
  LayerCost cost_;
};

}  // namespace

LayerCost layer_cost(const TrainingJob& job, bool moe, Pass pass) { return Costs(job, pass).layer(moe); }
LayerCost embedding_cost(const TrainingJob& job, Pass pass) { return Costs(job, pass).embedding(); }
LayerCost head_cost(const TrainingJob& job, Pass pass) { return Costs(job, pass).head(); }

Seconds optimizer_time(const TrainingJob& job, Parameters parameters) {
  const Stack& stack = job.stack();
  const double updated = job.layout.zero >= 1 ? job.sharded(parameters) : parameters.total();
  const double cleared = job.layout.zero >= 2 ? updated : parameters.total();
  // The gradient is read for its norm and again for the update.
  Bytes traffic =
      updated * (adam_update * byte + 2 * stack.gradient_size) * stack.optimizer_passes + cleared * stack.gradient_size;
  if (job.fp8() && stack.caches_fp8_weights) traffic += parameters.total() * fp8_cast * byte;
  return Kernels(job.machine.gpu, job.machine.power_cap, stack.year).stream(traffic);
}

LayerCost recomputed(const TrainingJob& job, const LayerCost& forward) {
  if (job.layout.recompute != Recompute::selective)
    return job.layout.recompute == Recompute::full ? forward : LayerCost{};
  const double share = job.stack().selective_matmul_share;
  if (share == 0) return {.attention = forward.attention};
  return {.mlp_in = share * forward.gemms(), .memory_bound = forward.memory_bound};
}

Flops recomputed_flops_per_token(const TrainingJob& job) {
  const Transformer& model = job.model;
  const Flops gemms = model.forward_flops_per_token(0) - 2 * model.embedding_parameters() * units::flop;
  const Flops attention =
      model.forward_flops_per_token(model.mean_context(job.training.seq_len)) - model.forward_flops_per_token(0);
  if (job.layout.recompute != Recompute::selective)
    return job.layout.recompute == Recompute::full ? gemms + attention : Flops{};
  return job.stack().selective_matmul_share == 0 ? attention : job.stack().selective_matmul_share * gemms;
}

}  // namespace flopcast::core
