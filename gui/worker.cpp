#include "gui/worker.hpp"

#include <utility>

#include "engine/sim/core/tried_design.hpp"

namespace flopcast::gui {

Worker::Worker() : thread_([this] { serve(); }) {}

Worker::~Worker() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    context_.cancel();
  }
  wake_.notify_one();
  thread_.join();
}

void Worker::start(Job job) {
  replace_job(std::move(job));
  set_busy(true);
}

void Worker::stop() {
  replace_job({});
  set_busy(false);
}

void Worker::replace_job(Job job) {
  const std::lock_guard lock(mutex_);
  ++latest_;
  waiting_ = std::move(job);
  context_.cancel();
  wake_.notify_one();
}

void Worker::set_busy(bool busy) {
  busy_ = busy;
  if (on_busy) on_busy(busy);
}

void Worker::serve() {
  while (true) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return closing_ || waiting_; });
    if (closing_) return;
    const Job job = std::exchange(waiting_, {});
    const int number = latest_;
    context_.resume();
    lock.unlock();
    run(job, number);
  }
}

void Worker::run(const Job& job, int number) {
  const Deliver deliver = [this, number](std::function<void()> action) {
    const auto unless_stale = [this, number, action = std::move(action)] {
      if (number == latest_) action();
    };
    QMetaObject::invokeMethod(&mailbox_, unless_stale, Qt::QueuedConnection);
  };
  std::atomic<int> shown_percent = -1;
  context_.on_progress = [&](std::string_view task, double share) {
    const auto percent = static_cast<int>(100 * share);
    if (shown_percent.exchange(percent) == percent) return;
    deliver([this, name = qt(task), percent] {
      if (on_progress) on_progress(name, percent);
    });
  };
  context_.on_best_so_far = [&](std::string_view best) {
    deliver([this, text = qt(best)] {
      if (on_best_so_far) on_best_so_far(text);
    });
  };
  context_.on_design_tried = [&](const TriedDesign& design) {
    deliver([this, design] {
      if (on_design_tried) on_design_tried(design);
    });
  };

  std::vector<Problem> problems;
  try {
    job(context_, deliver);
  } catch (const InputError& error) {
    problems = error.problems();
  } catch (const std::exception& error) {
    // This includes Cancelled, which a stale or interrupted job may throw.
    problems = {{{}, "", error.what()}};
  }
  context_.on_progress = {};
  context_.on_best_so_far = {};
  context_.on_design_tried = {};
  deliver([this, problems] {
    set_busy(false);
    if (!problems.empty() && on_failure) on_failure(problems);
  });
}

}  // namespace flopcast::gui
