#pragma once
#include <cstddef>
#include <cstdint>

#include "engine/study/fabric/health.hpp"

namespace flopcast::core {

using Rgb = std::uint32_t;  // 0xRRGGBB

// The colours of everything but the data.
struct Inks {
  Rgb text, muted, grid, paper;
};
inline constexpr Inks light_inks{0x1c2430, 0x5b6675, 0xdfe3e9, 0xffffff};
inline constexpr Inks dark_inks{0xe7ebf0, 0xa2acb9, 0x39424f, 0x222933};

// Colours that colour-blind readers can tell apart, on light and dark paper alike.
Rgb series_color(std::size_t index);
// From blue for an idle link to vermilion for a full one.
Rgb load_color(double load);
// Of a part that is slowed or has failed. Neither is among the colours of loads.
inline Rgb health_color(Health health) { return health == Health::failed ? 0xd81b60 : 0x8e6bd6; }
inline constexpr Rgb winner_color = 0x009e73, limit_color = 0xd55e00;
// Behind a table's winner.
Rgb winner_tint(const Inks& inks);
// Black or white, whichever reads better.
Rgb ink_on(Rgb fill);

}  // namespace flopcast::core
