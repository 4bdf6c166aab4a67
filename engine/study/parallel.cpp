#include "engine/study/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>
#include <exception>
#include <vector>

namespace flopcast::core {

void for_each_index(int count, const std::function<void(int)>& work) {
  std::vector<std::exception_ptr> errors(count);
  const auto guarded = [&](int index) {
    try {
      work(index);
    } catch (...) {
      errors[index] = std::current_exception();
    }
  };
  tbb::parallel_for(0, count, guarded, tbb::simple_partitioner());
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

void in_order(int count, const std::function<std::function<void()>(int)>& work) {
  using Step = std::function<void()>;
  int next = 0;
  const auto issue = [&](tbb::flow_control& control) {
    if (next == count) control.stop();
    return next++;
  };
  // An exception waits its turn. Thrown at once, it would cut short the parallel loops inside earlier calls.
  const auto guarded = [&](int index) -> Step {
    try {
      return work(index);
    } catch (...) {
      return [error = std::current_exception()] { std::rethrow_exception(error); };
    }
  };
  tbb::parallel_pipeline(
      4 * tbb::this_task_arena::max_concurrency(),
      tbb::make_filter<void, int>(tbb::filter_mode::serial_in_order, issue) &
          tbb::make_filter<int, Step>(tbb::filter_mode::parallel, guarded) &
          tbb::make_filter<Step, void>(tbb::filter_mode::serial_in_order, [](const Step& step) { step(); }));
}

}  // namespace flopcast::core
