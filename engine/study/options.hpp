#pragma once

namespace flopcast::core {

// How much to work out beyond the headline figures, which are the same at every depth.
enum class Depth {
  figures,  // for sweeps and searches
  report,   // all that the text and JSON reports show
  charts,   // also the curves and timelines that only pictures show
};

struct Options {
  Depth depth = Depth::report;
  bool exact = false;
};

}  // namespace flopcast::core
