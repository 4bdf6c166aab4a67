#pragma once
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

namespace flopcast::core {

// SplitMix64's finaliser.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

template <class... Parts>
constexpr std::uint64_t hash_of(std::uint64_t seed, Parts... parts) {
  ((seed = scramble(seed * 0x9e3779b97f4a7c15ULL + static_cast<std::uint64_t>(parts) + 1)), ...);
  return seed;
}

// One named source of randomness. The standard distributions differ between libraries; these give the same draws
// everywhere.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, std::string_view name, std::uint64_t index = 0) : state_(hash_of(seed, index)) {
    for (const char letter : name) state_ = hash_of(state_, letter);
  }

  std::uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15ULL); }
  // In (0, 1).
  double uniform() { return (static_cast<double>(next() >> 12) + 0.5) * 0x1p-52; }
  int below(int n) { return static_cast<int>(next() % static_cast<std::uint64_t>(n)); }
  // With mean 1.
  double exponential() { return -std::log(uniform()); }
  double normal() {
    const double radius = std::sqrt(2 * exponential());
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  std::uint64_t state_;
};

}  // namespace flopcast::core
