#pragma once
#include <cstddef>
#include <cstdint>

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
// Black or white, whichever reads better.
Rgb ink_on(Rgb fill);

}  // namespace flopcast::core
