#include "models/llm/transformer.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <utility>

#include "models/schema/declare.hpp"

namespace flopcast::core {

double Transformer::attention_weights() const {
  const double h = hidden, out = h * heads * value_head_dim;
  if (kv_lora_rank == 0) return h * heads * head_dim + h * kv_heads * (head_dim + value_head_dim) + out;
  const double query = q_lora_rank > 0 ? q_lora_rank * (h + 1.0 * heads * head_dim) : h * heads * head_dim;
  return query + h * (kv_lora_rank + rope_head_dim) +
         1.0 * kv_lora_rank * heads * (head_dim - rope_head_dim + value_head_dim) + out;
}

double Transformer::parameters_with(int routed_experts) const {
  const auto mlp_parameters = [this](int width) {
    return mlp_weights(width) + (mlp_bias ? (mlp_matrices() - 1.0) * width + hidden : 0);
  };
  double attention = attention_weights() + norms_per_layer * norm_parameters() + q_lora_rank + kv_lora_rank;
  if (qkv_bias) attention += 1.0 * heads * head_dim + 1.0 * kv_heads * (head_dim + value_head_dim);
  if (attention_out_bias) attention += hidden;
  if (qk_norm) attention += 2 * head_dim;
  if (attention_sinks) attention += heads;
  const double router = 1.0 * experts * (hidden + (mlp_bias ? 1 : 0));
  return layers * attention + (layers - moe_layers()) * mlp_parameters(ffn_hidden) +
         moe_layers() * (router + (routed_experts + shared_experts) * mlp_parameters(expert_ffn_hidden)) +
         (tied_embeddings ? 1 : 2) * embedding_parameters() + 1.0 * learned_positions * hidden + norm_parameters();
}

double Transformer::mean_context(int seq_len) const {
  const double window = std::min(sliding_window, seq_len);
  const double sliding = window - window * (window - 1) / (2.0 * seq_len);
  return ((layers - sliding_layers) * (seq_len + 1) / 2.0 + sliding_layers * sliding) / layers;
}

Flops Transformer::forward_flops_per_token(double context) const {
  const double attention = attention_weights() + context * heads * (head_dim + value_head_dim);
  const double moe = 1.0 * experts * hidden + (experts_per_token + shared_experts) * mlp_weights(expert_ffn_hidden);
  return 2 * units::flop *
         (layers * attention + (layers - moe_layers()) * mlp_weights(ffn_hidden) + moe_layers() * moe +
          embedding_parameters());
}

const Record& Transformer::record() {
  using T = Transformer;
  constexpr FieldRules width{.min = 1, .max = 1e6}, heads{.min = 1, .max = 4096};
  static const Record record =
      Declare<T>()
          .field("hf_config", &T::hf_config, "A Hugging Face config.json that gives the other fields.")
          .field("layers", &T::layers, "Transformer layers.", {.min = 1, .max = 1024, .required = true})
          .field("hidden", &T::hidden, "Width of the residual stream.", {.min = 1, .max = 1e6, .required = true})
          .field("ffn_hidden", &T::ffn_hidden, "Width of a dense MLP; four times hidden by default.",
                 {.min = 1, .max = 4e6})
          .field("heads", &T::heads, "Query heads.", {.min = 1, .max = 4096, .required = true})
          .field("kv_heads", &T::kv_heads, "Key and value heads; as many as query heads by default.", heads)
          .field("head_dim", &T::head_dim, "Width of a query or key head; hidden over heads by default.", width)
          .field("value_head_dim", &T::value_head_dim, "Width of a value head; head_dim by default.", width)
          .field("vocab", &T::vocab, "Vocabulary size.", {.min = 1, .max = 1e7, .required = true})
          .field("mlp", &T::mlp, "swiglu is any gated MLP; gelu is any with two matrices.")
          .field("tied_embeddings", &T::tied_embeddings, "The output layer shares the embedding's weights.")
          .field("experts", &T::experts, "Routed experts in an MoE layer.", {.max = 4096})
          .field("experts_per_token", &T::experts_per_token, "Routed experts that each token visits.", {.max = 4096})
          .field("expert_ffn_hidden", &T::expert_ffn_hidden, "Width of an expert; ffn_hidden by default.", width)
          .field("shared_experts", &T::shared_experts, "Experts that every token visits.", {.max = 64})
          .field("dense_layers", &T::dense_layers, "Leading layers of an MoE that have a dense MLP.", {.max = 1024})
          .field("sliding_window", &T::sliding_window, "Keys that a sliding-window layer sees.", {.max = 1e8})
          .field("sliding_layers", &T::sliding_layers, "Layers with that window; all by default.",
                 {.min = 1, .max = 1024})
          .field("kv_lora_rank", &T::kv_lora_rank, "Latent attention: width of the compressed keys and values.",
                 {.max = 1e6})
          .field("q_lora_rank", &T::q_lora_rank, "Latent attention: width of the compressed queries.", {.max = 1e6})
          .field("rope_head_dim", &T::rope_head_dim, "Latent attention: the part of head_dim that carries position.",
                 {.max = 1e6})
          .field("norm", &T::norm, "By default rms with a gated MLP, and layer otherwise.")
          .field("norms_per_layer", &T::norms_per_layer, "Norms of the residual stream in a layer.",
                 {.min = 1, .max = 8})
          .field("learned_positions", &T::learned_positions, "Rows of a learned position embedding.", {.max = 1e7})
          .field("qkv_bias", &T::qkv_bias, "The query, key and value projections have biases.")
          .field("attention_out_bias", &T::attention_out_bias, "The attention's output projection has a bias.")
          .field("mlp_bias", &T::mlp_bias, "MLPs and routers have biases.")
          .field("qk_norm", &T::qk_norm, "Queries and keys are normalised by head.")
          .field("attention_sinks", &T::attention_sinks, "Each head has a learned sink.");
  return record;
}

void Transformer::expand(Value& fields, Reading& reading) {
  const Value* config = fields.find("hf_config");
  if (config == nullptr || config->is(Value::Type::null)) return;
  Value shape = reading.library().read_model_config(Reading::path(*config));
  shape.origin = fields.origin;
  for (const auto& [key, value] : fields.members()) shape.set(key, value);
  fields = std::move(shape);
}

void Transformer::finish(Reading& reading) {
  if (kv_heads == 0) kv_heads = heads;
  if (head_dim == 0 && hidden % heads != 0) {
    reading.refuse("heads", fmt::format("{} does not divide hidden ({}). Change it, or give head_dim.", heads, hidden));
  }
  if (head_dim == 0) head_dim = hidden / heads;
  if (value_head_dim == 0) value_head_dim = head_dim;
  if (ffn_hidden == 0) ffn_hidden = 4 * hidden;
  if (is_moe() && expert_ffn_hidden == 0) expert_ffn_hidden = ffn_hidden;
  if (norm == Norm::automatic) norm = mlp == Mlp::swiglu ? Norm::rms : Norm::layer;
  if (sliding_window == 0) sliding_layers = 0;
  if (sliding_window > 0 && sliding_layers == 0) sliding_layers = layers;

  if (heads % kv_heads != 0) {
    reading.refuse("kv_heads", fmt::format("{} does not divide heads ({}). Give a divisor.", kv_heads, heads));
  }
  if (experts_per_token > experts || (is_moe() && experts_per_token == 0)) {
    reading.refuse(
        "experts_per_token",
        fmt::format("{} does not suit {} experts. Give from 1 to the number of experts.", experts_per_token, experts));
  }
  for (const auto& [key, count] : {std::pair{"dense_layers", dense_layers}, {"sliding_layers", sliding_layers}}) {
    if (count > layers)
      reading.refuse(key, fmt::format("{} is more than the model's {} layers. Lower it.", count, layers));
  }
  if (rope_head_dim > head_dim) {
    reading.refuse("rope_head_dim", fmt::format("{} is more than head_dim ({}), which includes it. Raise head_dim.",
                                                rope_head_dim, head_dim));
  }
}

}  // namespace flopcast::core
