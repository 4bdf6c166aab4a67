#pragma once
#include <optional>
#include <vector>

#include "models/llm/model_shard.hpp"
#include "models/schema/input_error.hpp"
#include "models/training/training.hpp"

namespace flopcast::core {

// Consecutive layers that a stage runs in one go. Chunk c of stage s is number c x pp + s.
struct Chunk {
  int dense_layers = 0, moe_layers = 0;
  bool embedding = false, head = false;

  int layers() const { return dense_layers + moe_layers; }
  bool operator==(const Chunk&) const = default;
};

// A model, laid out on a machine. It refers to its arguments.
class TrainingJob : public ModelShard {
 public:
  TrainingJob(const Machine& on, const Transformer& of, const Training& how, const Layout& split);

  const Machine& machine;
  const Training& training;
  const Layout layout;
  const DeviceMesh mesh;

  const Stack& stack() const { return training.stack; }
  bool fp8() const { return training.precision == Precision::fp8; }
  int micro_batches() const { return training.global_batch / layout.dp / layout.micro_batch; }
  const Chunk& chunk(int stage, int index) const { return chunks_[index * layout.pp + stage]; }
  bool repeats_stage_before(int stage) const;  // chunk for chunk

  int shard_ranks() const { return mesh.shard; }
  int replica_ranks() const { return group_size(mesh, Communicator::replica); }
  int expert_ranks() const { return group_size(mesh, Communicator::expert_shard); }
  double sharded(Parameters p) const { return p.dense / shard_ranks() + p.expert / expert_ranks(); }

  Parameters head_parameters() const;
  Parameters stage_parameters(int stage) const;

 private:
  std::vector<Chunk> chunks_;
};

// Of the dp x cp ranks that hold the same weights, those that share one copy.
int shard_ranks_of(const Training& training, const Layout& layout);

// Why a layout cannot run this job; nothing if it can. `layout.dp` must be filled.
std::vector<Problem> layout_problems(const Transformer& model, const Training& training, const Layout& layout);

}  // namespace flopcast::core
