#include "models/llm/model_shard.hpp"

#include <algorithm>
#include <cmath>

#include "models/base/percentile.hpp"

namespace flopcast::core {
namespace {

constexpr int vocabulary_alignment = 64;

}  // namespace

double ModelShard::routed_tokens() const {
  const double spread = shape.expert_imbalance / std::sqrt(1.0 * model.experts / shape.ep);
  const double busiest = std::min<double>(shape.ep, 1 + spread * quantile_of_rank(shape.ep - 1, shape.ep));
  return tokens() / shape.tp * shape.etp * model.experts_per_token * busiest;
}

double ModelShard::vocab() const {
  return ceil_div(model.vocab, shape.tp * vocabulary_alignment) * vocabulary_alignment;
}

Parameters ModelShard::layer_parameters(bool moe) const {
  const double projections = model.kv_lora_rank > 0 ? model.attention_weights() / shape.tp
                                                    : model.hidden * (qkv_width() + heads() * model.value_head_dim);
  const double attention = projections + model.norms_per_layer * model.norm_parameters();
  if (!moe) return {attention + model.mlp_weights(model.ffn_hidden) / shape.tp};
  const double expert = model.mlp_weights(model.expert_ffn_hidden);
  return {attention + 1.0 * model.experts * model.hidden + model.shared_experts * expert / shape.tp,
          model.experts * expert / (shape.ep * shape.etp)};
}

Parameters ModelShard::embedding_parameters() const { return {(vocab() + model.learned_positions) * model.hidden}; }

}  // namespace flopcast::core
