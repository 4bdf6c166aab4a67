#pragma once
#include "models/finance/asset.hpp"

namespace flopcast::core {

// Gives each asset its resale, and one that is already owned its value today. Returns the share of the hardware's price
// that they fetch together. They all follow that line, so that a what-if can move them.
LineId add_resale(Ledger& book, const InputLines& in, const TimelineLines& time, std::span<Asset> assets);

}  // namespace flopcast::core
