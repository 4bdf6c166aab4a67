#pragma once
#include <optional>
#include <vector>

#include "models/schema/input_error.hpp"
#include "models/training/training.hpp"

namespace flopcast::core {

// Parameters on one GPU before ZeRO shards them. Experts have data-parallel groups of their own.
struct Parameters {
  double dense = 0, expert = 0;

  double total() const { return dense + expert; }
  Parameters operator+(Parameters o) const { return {dense + o.dense, expert + o.expert}; }
  Parameters operator*(double k) const { return {dense * k, expert * k}; }
};

// Consecutive layers that a stage runs in one go. Chunk c of stage s is number c x pp + s.
struct Chunk {
  int dense_layers = 0, moe_layers = 0;
  bool embedding = false, head = false;

  int layers() const { return dense_layers + moe_layers; }
  bool operator==(const Chunk&) const = default;
};

// A model, laid out on a machine. It refers to its arguments.
class TrainingJob {
 public:
  TrainingJob(const Machine& on, const Transformer& of, const Training& how, const Layout& split);

  const Machine& machine;
  const Transformer& model;
  const Training& training;
  const Layout layout;

  const Stack& stack() const { return training.stack; }
  bool fp8() const { return training.precision == Precision::fp8; }
  int micro_batches() const { return training.global_batch / layout.dp / layout.micro_batch; }
  const Chunk& chunk(int stage, int index) const { return chunks_[index * layout.pp + stage]; }

  // Of one micro batch, on one GPU.
  double tokens() const { return 1.0 * layout.micro_batch * training.seq_len / layout.cp; }
  double residual_tokens() const { return tokens() / (layout.sequence_parallel ? layout.tp : 1); }
  double routed_tokens() const;  // on the busiest GPU
  double heads() const { return 1.0 * model.heads / layout.tp; }
  double kv_heads() const { return ceil_div(model.kv_heads, layout.tp); }
  double qkv_width() const { return heads() * model.head_dim + kv_heads() * (model.head_dim + model.value_head_dim); }
  double vocab() const;  // padded

  int shard_ranks() const { return shard_ranks_; }
  int replica_ranks() const { return layout.dp * layout.cp / shard_ranks_; }
  int expert_ranks() const { return layout.gpus() / (layout.pp * layout.ep * layout.etp); }
  double sharded(Parameters p) const { return p.dense / shard_ranks() + p.expert / expert_ranks(); }

  Parameters layer_parameters(bool moe) const;
  Parameters embedding_parameters() const;
  Parameters head_parameters() const;
  Parameters stage_parameters(int stage) const;

 private:
  std::vector<Chunk> chunks_;
  int shard_ranks_;
};

// Why a layout cannot run this job; nothing if it can. `layout.dp` must be filled.
std::vector<Problem> layout_problems(const Transformer& model, const Training& training, const Layout& layout);

// Where a draw of rank `index` (from 0) among `count` falls, in standard deviations. The tails are logistic.
double quantile_of_rank(int index, int count);

}  // namespace flopcast::core
