#pragma once
#include <string>

#include "models/base/random.hpp"

namespace flopcast::core {

// The JSON of a cluster on switches so small that its upper tiers bind, perhaps with a fault.
std::string random_small_cluster(RandomStream& random, int gpus);

}  // namespace flopcast::core
