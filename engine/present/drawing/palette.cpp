#include "engine/present/drawing/palette.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace flopcast::core {
namespace {

double channel(Rgb color, int shift) { return (color >> shift) & 0xffU; }

Rgb blended(Rgb from, Rgb to, double share) {
  Rgb color = 0;
  for (const int shift : {16, 8, 0}) {
    color |= static_cast<Rgb>(std::lround(std::lerp(channel(from, shift), channel(to, shift), share))) << shift;
  }
  return color;
}

}  // namespace

Rgb series_color(std::size_t index) {
  // Okabe and Ito's set, with grey for black and a deeper yellow, then four after Paul Tol's muted set.
  static constexpr std::array<Rgb, 12> colors = {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00,
                                                 0x8c939d, 0xd9c92e, 0x6a5acd, 0xa33b6e, 0x7fcdbb, 0x77772a};
  return colors[index % colors.size()];
}

Rgb load_color(double load) {
  constexpr Rgb idle = 0x9ecae8, light = 0x0072b2, heavy = 0xe69f00, full = 0xc2410c;
  const double third = 3 * (load > 0 ? std::min(load, 1.0) : 0.0);
  if (third < 1) return blended(idle, light, third);
  return third < 2 ? blended(light, heavy, third - 1) : blended(heavy, full, third - 2);
}

Rgb winner_tint(const Inks& inks) { return blended(inks.paper, winner_color, 0.16); }

Rgb ink_on(Rgb fill) {
  const double luma = 0.299 * channel(fill, 16) + 0.587 * channel(fill, 8) + 0.114 * channel(fill, 0);
  return luma > 140 ? 0x000000 : 0xffffff;
}

}  // namespace flopcast::core
