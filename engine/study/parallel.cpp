#include "engine/study/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>
#include <atomic>
#include <exception>
#include <utility>
#include <vector>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace flopcast::core {
namespace {

// The system's oneTBB is not instrumented, so ThreadSanitizer must be told where it orders one thread after another.
class Handover {
 public:
#ifdef __SANITIZE_THREAD__
  void give() { __tsan_release(this); }
  void take() { __tsan_acquire(this); }
#else
  void give() {}
  void take() {}
#endif
};

}  // namespace

void for_each_index(int count, const std::function<void(int)>& work) {
  std::vector<std::exception_ptr> errors(count);
  Handover inputs, results;
  const auto guarded = [&](int index) {
    inputs.take();
    try {
      work(index);
    } catch (...) {
      errors[index] = std::current_exception();
    }
    results.give();
  };
  inputs.give();
  tbb::parallel_for(0, count, guarded, tbb::simple_partitioner());
  results.take();
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

void in_order(int count, const std::function<std::function<void()>(int)>& work) {
  std::vector<std::function<void()>> steps(count);
  std::atomic<int> next = 0;
  Handover inputs, results;
  const auto issue = [&](tbb::flow_control& control) {
    inputs.take();
    if (next == count) control.stop();
    results.give();
    return next++;
  };
  // An exception waits its turn. Thrown at once, it would cut short the parallel loops inside earlier calls.
  const auto guarded = [&](int index) {
    inputs.take();
    try {
      steps[index] = work(index);
    } catch (...) {
      steps[index] = [error = std::current_exception()] { std::rethrow_exception(error); };
    }
    results.give();
    return index;
  };
  const auto take_step = [&](int index) {
    results.take();
    std::exchange(steps[index], {})();
    results.give();
  };
  inputs.give();
  tbb::parallel_pipeline(4 * tbb::this_task_arena::max_concurrency(),
                         tbb::make_filter<void, int>(tbb::filter_mode::serial_in_order, issue) &
                             tbb::make_filter<int, int>(tbb::filter_mode::parallel, guarded) &
                             tbb::make_filter<int, void>(tbb::filter_mode::serial_in_order, take_step));
  results.take();
}

}  // namespace flopcast::core
