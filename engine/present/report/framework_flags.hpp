#pragma once
#include <string>

#include "models/workload/training.hpp"

namespace flopcast::core {

struct FrameworkFlags {
  std::string framework, flags;
};

// The flags that give this layout: torchtitan's for the FSDP stacks and for ZeRO 2 and 3, and otherwise Megatron-LM's.
FrameworkFlags framework_flags(const Training& training, const Transformer& model, const Layout& layout);

}  // namespace flopcast::core
