#pragma once
#include <atomic>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <typeindex>

#include "engine/sim/core/cache.hpp"

namespace flopcast::core {

struct TriedDesign;

struct Cancelled : std::exception {
  const char* what() const noexcept override { return "cancelled"; }
};

// What the caller owns across simulations: cached stages, progress and cancellation. Threads may share one.
class Context {
 public:
  Context();
  ~Context();

  // May be called from any thread. `share` runs from 0 to 1.
  std::function<void(std::string_view task, double share)> on_progress;
  void progress(std::string_view task, double share) const {
    if (on_progress) on_progress(task, share);
  }

  // A search's leader, in words, whenever it changes. Likewise from any thread.
  std::function<void(std::string_view best)> on_best_so_far;
  // Each design that a plan tries and that can work. Likewise.
  std::function<void(const TriedDesign& design)> on_design_tried;

  // Safe in a signal handler.
  void cancel() { cancelled_ = true; }
  void resume() { cancelled_ = false; }
  bool cancelled() const { return cancelled_; }
  void throw_if_cancelled() const {
    if (cancelled()) throw Cancelled();
  }

  // The result of the stage whose input has this type. About the last `kept` that were used are remembered.
  template <class Input, class Make, class Result = std::invoke_result_t<Make>>
  std::shared_ptr<const Result> cached(const Input& input, std::size_t kept, Make make) {
    using Results = Cache<Input, Result>;
    auto& cache = *static_cast<Results*>(
        cache_for(typeid(Results), []() -> std::shared_ptr<void> { return std::make_shared<Results>(); }));
    if (auto known = cache.find(input)) return known;
    auto made = std::make_shared<const Result>(make());
    cache.keep(input, made, kept);
    return made;
  }

 private:
  void* cache_for(std::type_index type, std::shared_ptr<void> (*make)());

  std::mutex mutex_;
  std::map<std::type_index, std::shared_ptr<void>> caches_;

  std::atomic<bool> cancelled_ = false;
};

}  // namespace flopcast::core
