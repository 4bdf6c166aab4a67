#include "engine/sim/core/context.hpp"

#include <mutex>
#include <unordered_map>
#include <utility>

namespace flopcast::core {

// Two generations: when the young one fills, the old one goes, less whatever was used meanwhile.
struct Context::Cache {
  static constexpr std::size_t generation_size = 4096;
  std::mutex mutex;
  std::unordered_map<std::string, std::shared_ptr<const void>> young, old;
};

Context::Context() : cache_(std::make_unique<Cache>()) {}
Context::~Context() = default;

std::shared_ptr<const void> Context::find(const std::string& key) {
  const std::lock_guard lock(cache_->mutex);
  if (auto revived = cache_->old.extract(key)) cache_->young.insert(std::move(revived));
  const auto found = cache_->young.find(key);
  return found == cache_->young.end() ? nullptr : found->second;
}

void Context::keep(const std::string& key, std::shared_ptr<const void> result) {
  const std::lock_guard lock(cache_->mutex);
  if (cache_->young.size() >= Cache::generation_size) cache_->old = std::exchange(cache_->young, {});
  cache_->young.emplace(key, std::move(result));
}

}  // namespace flopcast::core
