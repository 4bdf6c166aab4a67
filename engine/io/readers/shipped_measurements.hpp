#pragma once
#include "engine/search/calibration/measurement.hpp"

namespace flopcast::core {

// The runs, collectives and kernels that are compiled into the program.
std::vector<Measurement> shipped_measurements();

}  // namespace flopcast::core
