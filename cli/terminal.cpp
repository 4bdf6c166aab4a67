#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <system_error>

#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

using namespace std::chrono_literals;

// A signal handler can reach nothing but globals.
std::atomic<Context*> watched = nullptr;
std::atomic<std::time_t> first_interrupt = 0;

// A later Ctrl-C ends the program. One that comes at once is the same one, sent to the whole process group.
void on_interrupt(int signal) {
  if (Context* context = watched) context->cancel();
  if (first_interrupt == 0) first_interrupt = std::time(nullptr);
  if (std::time(nullptr) > first_interrupt + 1) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

}  // namespace

void write_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void write_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

Watch::Watch(Context& context) : next_draw_(std::chrono::steady_clock::now() + 400ms) {
  watched = &context;
  std::signal(SIGINT, on_interrupt);
  if (::isatty(STDERR_FILENO) != 0) {
    context.on_progress = [this](std::string_view task, double share) { draw_bar(task, share); };
    context.on_best_so_far = [this](std::string_view best) {
      clear_bar();
      write_error(fmt::format("Best so far: {}\n", best));
    };
  }
}

Watch::~Watch() {
  watched = nullptr;
  clear_bar();
}

void Watch::clear_bar() {
  const std::lock_guard lock(mutex_);
  if (drawn_) write_error("\r\033[K");
  drawn_ = false;
}

void Watch::draw_bar(std::string_view task, double share) {
  constexpr int cells = 30;
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + 100ms;
  drawn_ = true;
  share = share > 0 ? std::min(share, 1.0) : 0;
  const std::string done(static_cast<std::size_t>(share * cells), '#');
  write_error(fmt::format("\r[{:{}}] {:3.0f}% {}\033[K", done, cells, 100 * share, clipped(task, 40)));
}

}  // namespace flopcast::core
