#pragma once

namespace flopcast::core {

// One year's use of GPUs, over the mean of the whole horizon.
struct YearOfDemand {
  double at_home = 1, in_cloud = 1;
};

}  // namespace flopcast::core
