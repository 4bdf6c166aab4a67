#pragma once
#include <optional>
#include <string_view>

#include "models/training/training.hpp"

// What the training frameworks accept, each at one release.
namespace flopcast::core {

struct Framework {
  std::string_view name, release;
};
// None for a stack whose flags are not known.
std::optional<Framework> framework_of(const Stack& stack);

// Why the stack's framework would not run the layout, as a sentence that ends in a remedy. `layout.dp` must be filled.
std::optional<std::string_view> framework_refusal(const Gpu& gpu, const Transformer& model, const Training& training,
                                                  const Layout& layout);

// Whether tp or cp on this GPU needs CUDA_DEVICE_MAX_CONNECTIONS=1, so that Megatron's kernels start in order.
bool needs_one_connection(const Gpu& gpu, const Layout& layout);
// Whether the ranks of a pipeline lie closer together than those of a data-parallel group.
bool pipeline_inside_dp(const Training& training, const Layout& layout);
// The value of torchtitan's pipeline_parallel_layers_per_stage that makes the layout's chunks, if one does.
std::optional<int> layers_per_stage(const Transformer& model, const Layout& layout);

}  // namespace flopcast::core
