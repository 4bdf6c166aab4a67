#pragma once
#include "models/llm/kernels.hpp"
#include "models/training/training_job.hpp"

namespace flopcast::core {

// The kernels of one pass of one layer over one micro batch, on one GPU.
struct LayerCost {
  // Tensor parallelism gathers before the products that widen, and reduces after those that narrow.
  Seconds attention_in, attention_out, mlp_in, mlp_out;
  Seconds experts;
  Seconds attention;
  Seconds memory_bound;

  Seconds gemms() const { return attention_in + attention_out + mlp_in + mlp_out + experts; }
  Seconds total() const { return gemms() + attention + memory_bound; }
};

LayerCost layer_cost(const TrainingJob& job, bool moe, Pass pass);
LayerCost embedding_cost(const TrainingJob& job, Pass pass);
LayerCost head_cost(const TrainingJob& job, Pass pass);  // the output layer is its `mlp_in`
Seconds optimizer_time(const TrainingJob& job, Parameters parameters);

// What the backward pass works out again, given the forward pass.
LayerCost recomputed(const TrainingJob& job, const LayerCost& forward);
Flops recomputed_flops_per_token(const TrainingJob& job);

}  // namespace flopcast::core
