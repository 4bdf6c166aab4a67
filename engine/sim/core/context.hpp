#pragma once
#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace flopcast::core {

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

  // Safe in a signal handler.
  void cancel() { cancelled_ = true; }
  void resume() { cancelled_ = false; }
  bool cancelled() const { return cancelled_; }
  void throw_if_cancelled() const {
    if (cancelled()) throw Cancelled();
  }

  // `key` names the stage and every input of it. The least recently used results are dropped.
  template <class T, class Make>
  std::shared_ptr<const T> cached(const std::string& key, Make make) {
    if (auto known = find(key)) return std::static_pointer_cast<const T>(known);
    auto made = std::make_shared<const T>(make());
    keep(key, made);
    return made;
  }

 private:
  std::shared_ptr<const void> find(const std::string& key);
  void keep(const std::string& key, std::shared_ptr<const void> result);

  struct Cache;
  std::unique_ptr<Cache> cache_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace flopcast::core
