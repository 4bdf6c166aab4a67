#pragma once
#include "models/base/choice.hpp"
#include "models/base/units.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

enum class Mlp { swiglu, gelu };
constexpr auto names_of(Mlp) { return names("swiglu", "gelu"); }

enum class Norm { automatic, rms, layer };
constexpr auto names_of(Norm) { return names("auto", "rms", "layer"); }

// A decoder-only transformer. Counts of parameters are doubles, which hold them exactly.
struct Transformer : Part {
  static constexpr std::string_view catalog_kind = "models";
  int layers = 0, hidden = 0, ffn_hidden = 0;
  int heads = 0, kv_heads = 0, head_dim = 0, value_head_dim = 0;
  int vocab = 0;
  Mlp mlp = Mlp::swiglu;
  bool tied_embeddings = false;
  int experts = 0, experts_per_token = 0, expert_ffn_hidden = 0, shared_experts = 0, dense_layers = 0;
  int sliding_window = 0, sliding_layers = 0;
  int q_lora_rank = 0, kv_lora_rank = 0, rope_head_dim = 0;
  Norm norm = Norm::automatic;
  int norms_per_layer = 2;
  int learned_positions = 0;
  bool qkv_bias = false, attention_out_bias = false, mlp_bias = false, qk_norm = false, attention_sinks = false;
  FilePath hf_config;

  bool is_moe() const { return experts > 0; }
  int moe_layers() const { return is_moe() ? layers - dense_layers : 0; }
  bool rotary() const { return learned_positions == 0 && norm == Norm::rms; }
  int mlp_matrices() const { return mlp == Mlp::swiglu ? 3 : 2; }

  // Weights that take part in GEMMs, in one layer.
  double attention_weights() const;
  double mlp_weights(int width) const { return 1.0 * mlp_matrices() * hidden * width; }
  double norm_parameters() const { return (norm == Norm::layer ? 2.0 : 1.0) * hidden; }
  double embedding_parameters() const { return 1.0 * vocab * hidden; }
  double parameters() const { return parameters_with(experts); }
  double active_parameters() const { return parameters_with(experts_per_token); }

  // Keys that a query sees, as a mean over the sequence and the layers.
  double mean_context(int seq_len) const;
  // Matrix FLOPs of the forward pass, with attention over `context` keys.
  Flops forward_flops_per_token(double context) const;

  static const Record& record();
  static void expand(Value& fields, Reading& reading);
  void finish(Reading& reading);

  auto operator<=>(const Transformer&) const = default;

 private:
  double parameters_with(int routed_experts) const;
};

}  // namespace flopcast::core
