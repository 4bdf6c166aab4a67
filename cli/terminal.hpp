#pragma once
#include <chrono>
#include <mutex>
#include <string_view>

#include "engine/sim/core/context.hpp"

namespace flopcast::core {

// Writes to standard output at once. Throws std::system_error for a closed pipe or a full disk.
void write_output(std::string_view text);
void write_error(std::string_view text);

// While it lives, Ctrl-C cancels the context, and a terminal shows a bar for work that lasts.
class Watch {
 public:
  explicit Watch(Context& context);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  void clear_bar();

 private:
  void draw_bar(std::string_view task, double share);

  std::mutex mutex_;
  std::chrono::steady_clock::time_point next_draw_;
  bool drawn_ = false;
};

}  // namespace flopcast::core
