#pragma once
#include "engine/sim/step/step_network.hpp"
#include "models/llm/layer_cost.hpp"

namespace flopcast::core {

// What data parallelism gathers and reduces as one: the embedding, a layer, or the output layer with the loss.
struct ModelPart {
  Parameters parameters;
  Program forward, backward;  // with tensor, context and expert traffic, but no data-parallel traffic
};

ModelPart embedding_part(const Job& job, Wiring& wiring);
ModelPart layer_part(const Job& job, bool moe, Wiring& wiring);
ModelPart head_part(const Job& job, Wiring& wiring);

}  // namespace flopcast::core
