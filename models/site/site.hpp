#pragma once

#include "models/site/facility.hpp"
#include "models/site/storage.hpp"

namespace flopcast::core {

// What a cluster's pools share.
struct Site {
  Storage storage;
  Facility facility;
};

}  // namespace flopcast::core
