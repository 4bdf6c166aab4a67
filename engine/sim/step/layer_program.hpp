#pragma once
#include "engine/sim/step/step_network.hpp"
#include "models/llm/kernels.hpp"
#include "models/llm/layer_cost.hpp"

namespace flopcast::core {

// What data parallelism gathers and reduces as one: the embedding, a layer, or the output layer with the loss.
struct ModelPart {
  Parameters parameters;
  Program forward, backward;  // with tensor, context and expert traffic, but no data-parallel traffic
};

ModelPart embedding_part(const TrainingJob& job, StepNetwork& network);
ModelPart layer_part(const TrainingJob& job, bool moe, StepNetwork& network);
ModelPart head_part(const TrainingJob& job, StepNetwork& network);

}  // namespace flopcast::core
