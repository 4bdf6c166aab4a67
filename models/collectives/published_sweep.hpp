#pragma once
#include <string>
#include <vector>

#include "models/collectives/collective.hpp"
#include "models/collectives/measured_sweep.hpp"
#include "models/schema/document.hpp"

namespace flopcast::core {

// A curve of models/measurements/collectives.csv.
struct PublishedSweep {
  std::string id;
  Document scenario;
  Collective collective = Collective::all_reduce;
  Algorithm algorithm = Algorithm::automatic;
  std::vector<MeasuredPoint> points;  // by size, with no bus bandwidth
};

struct PublishedSweeps {
  std::vector<PublishedSweep> all;
};

}  // namespace flopcast::core
