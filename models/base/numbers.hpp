#pragma once
#include <concepts>
#include <vector>

namespace flopcast::core {

template <std::integral T>
constexpr T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}

template <class Container>
constexpr int count_of(const Container& items) {
  return static_cast<int>(items.size());
}

// Ascending.
inline std::vector<int> divisors(int n) {
  std::vector<int> low, high;
  for (int d = 1; d <= n / d; ++d) {
    if (n % d != 0) continue;
    low.push_back(d);
    if (d != n / d) high.push_back(n / d);
  }
  low.insert(low.end(), high.rbegin(), high.rend());
  return low;
}

}  // namespace flopcast::core
