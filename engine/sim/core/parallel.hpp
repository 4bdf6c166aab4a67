#pragma once
#include <functional>

namespace flopcast::core {

// Calls `work` for each index below `count`, on all cores. If any throw, the lowest index's exception is passed on, so
// the outcome does not depend on the number of threads.
void for_each_index(int count, const std::function<void(int)>& work);

// The same, but each call returns a step that is then taken on one thread at a time, in the order of the indices.
void in_order(int count, const std::function<std::function<void()>(int)>& work);

}  // namespace flopcast::core
