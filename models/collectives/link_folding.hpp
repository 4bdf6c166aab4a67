#pragma once
#include "models/collectives/footprint.hpp"

namespace flopcast::core {

struct FoldedFootprint {
  const Footprint* footprint = nullptr;
  int traffic = 0;  // its kind, whose footprints come together and tend to send at the same time
};

// The same footprints over the few links that could ever bind: links with equal loads merge, and one that is never
// busier than another drops out. Where hashing or scattering leaves very many, each footprint keeps those that are
// likeliest to hold it up. Links are renumbered from 0.
std::vector<Path> fold(std::span<const FoldedFootprint> parts, const Topology& topology);

}  // namespace flopcast::core
