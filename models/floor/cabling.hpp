#pragma once
#include <array>
#include <functional>
#include <span>

#include "models/floor/floor.hpp"

namespace flopcast::core {

enum class Medium { copper, multimode, single_mode, twisted_pair };
constexpr auto names_of(Medium) {
  return names("copper, 3 m", "multimode fibre and optics, 50 m", "single-mode fibre and optics, 500 m",
               "twisted pair, 100 m");
}
constexpr std::string_view short_name_of(Medium medium) {
  return names("copper", "multimode", "single-mode", "twisted-pair")[index_of(medium)];
}
// From NVIDIA's LinkX specifications, and IEEE 802.3 for twisted pair.
constexpr Metres reach_of(Medium medium) { return std::array{3, 50, 500, 100}[index_of(medium)] * units::metre; }
constexpr bool is_optical(Medium medium) { return medium == Medium::multimode || medium == Medium::single_mode; }

// A cable is the shortest of these that reaches. The last stands for anything longer.
inline constexpr std::array<int, 19> stock_metres = {1,  2,  3,   5,   7,   10,  15,  20,   30,  40,
                                                     50, 75, 100, 150, 200, 300, 500, 1000, 5000};

struct LaidCable {
  Port from, to;
  int stock = 0;  // of `stock_metres`

  Metres length() const { return stock_metres[stock] * units::metre; }
};

// Cables that share cages. They all have the cheapest medium that reaches as far as the longest.
struct Bundle {
  const Network& network;
  int tier = 0;  // 0 for hosts' cables
  Medium medium = Medium::copper;
  std::span<const LaidCable> cables;
};

// Every cable on the floor, network by network and tier by tier.
void for_each_bundle(const Floor& floor, const std::function<void(const Bundle&)>& visit);

}  // namespace flopcast::core
