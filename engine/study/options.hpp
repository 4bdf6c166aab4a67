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
  bool unrouted = false;   // for screening designs: a training step is the lower bound that even link loads give
  bool headlines = false;  // at the depth of figures, only those of a design's row: no IRR, payback or workbook
  bool scattered = false;  // the training job's nodes are handed out at random
};

}  // namespace flopcast::core
