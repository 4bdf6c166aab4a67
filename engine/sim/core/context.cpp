#include "engine/sim/core/context.hpp"

namespace flopcast::core {

Context::Context() = default;
Context::~Context() = default;

void* Context::cache_for(std::type_index type, std::shared_ptr<void> (*make)()) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<void>& cache = caches_[type];
  if (!cache) cache = make();
  return cache.get();
}

}  // namespace flopcast::core
