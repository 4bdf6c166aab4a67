#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace flopcast::core {

// One stage's results by its input, in two generations: when the young one fills, the old one goes, less whatever was
// used meanwhile. Threads may share it.
template <class Input, class Result>
class Cache {
 public:
  using Shared = std::shared_ptr<const Result>;

  Shared find(const Input& input) {
    const std::lock_guard lock(mutex_);
    if (const auto found = young_.find(input); found != young_.end()) return found->second;
    auto revived = old_.extract(input);
    return revived ? young_.insert(std::move(revived)).position->second : nullptr;
  }

  void keep(const Input& input, Shared result, std::size_t generation_size) {
    const std::lock_guard lock(mutex_);
    if (young_.size() >= generation_size) old_ = std::exchange(young_, {});
    young_.emplace(input, std::move(result));
  }

 private:
  std::mutex mutex_;
  std::map<Input, Shared> young_, old_;
};

}  // namespace flopcast::core
