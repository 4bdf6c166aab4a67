#include "engine/sim/core/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>
#include <atomic>
#include <exception>
#include <future>
#include <thread>
#include <utility>
#include <vector>

namespace flopcast::core {
namespace {

using Work = std::function<void(int)>;

#ifndef __SANITIZE_THREAD__

void spread(int count, const Work& work) { tbb::parallel_for(0, count, work, tbb::simple_partitioner()); }

void spread_then_finish(int count, const Work& work, const Work& finish) {
  std::atomic<int> next = 0;
  const auto issue = [&](tbb::flow_control& control) {
    if (next == count) control.stop();
    return next++;
  };
  const auto pass_on = [&](int index) {
    work(index);
    return index;
  };
  tbb::parallel_pipeline(4 * tbb::this_task_arena::max_concurrency(),
                         tbb::make_filter<void, int>(tbb::filter_mode::serial_in_order, issue) &
                             tbb::make_filter<int, int>(tbb::filter_mode::parallel, pass_on) &
                             tbb::make_filter<int, void>(tbb::filter_mode::serial_in_order, finish));
}

#else

// ThreadSanitizer cannot see how the system's oneTBB orders its threads, and suppressing those reports would hide ours
// too. Plain threads stand in for it.
void spread(int count, const Work& work) {
  const auto every_other = [&](int first) {
    for (int index = first; index < count; index += 2) work(index);
  };
  const std::jthread odd(every_other, 1);
  every_other(0);
}

void spread_then_finish(int count, const Work& work, const Work& finish) {
  std::vector<std::promise<void>> done(count);
  const std::jthread workers([&](const std::stop_token& abandoned) {
    spread(count, [&](int index) {
      if (!abandoned.stop_requested()) work(index);
      done[index].set_value();
    });
  });
  for (int index = 0; index < count; ++index) {
    done[index].get_future().wait();
    finish(index);
  }
}

#endif

}  // namespace

void for_each_index(int count, const std::function<void(int)>& work) {
  std::vector<std::exception_ptr> errors(count);
  spread(count, [&](int index) {
    try {
      work(index);
    } catch (...) {
      errors[index] = std::current_exception();
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

void in_order(int count, const std::function<std::function<void()>(int)>& work) {
  std::vector<std::function<void()>> steps(count);
  // An exception waits its turn. Thrown at once, it would cut short the parallel loops inside earlier calls.
  const auto guarded = [&](int index) {
    try {
      steps[index] = work(index);
    } catch (...) {
      steps[index] = [error = std::current_exception()] { std::rethrow_exception(error); };
    }
  };
  spread_then_finish(count, guarded, [&](int index) { std::exchange(steps[index], {})(); });
}

}  // namespace flopcast::core
