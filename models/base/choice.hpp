#pragma once
#include <array>
#include <cstddef>
#include <string_view>

namespace flopcast::core {

// An enum gets its spellings from an overload beside it: `constexpr auto names_of(Routing) { return names(...); }`.
template <class... Words>
constexpr auto names(Words... words) {
  return std::array<std::string_view, sizeof...(Words)>{words...};
}

template <class Enum>
concept Choice = requires(Enum e) { names_of(e); };

template <Choice Enum>
constexpr std::string_view name_of(Enum e) {
  return names_of(e)[static_cast<std::size_t>(e)];
}

}  // namespace flopcast::core
