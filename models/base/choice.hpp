#pragma once
#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <type_traits>

namespace flopcast::core {

// An enum gets its spellings from an overload beside it: `constexpr auto names_of(Routing) { return names(...); }`.
template <class... Words>
constexpr auto names(Words... words) {
  return std::array<std::string_view, sizeof...(Words)>{words...};
}

template <class Enum>
concept Choice = requires(Enum e) { names_of(e); };

template <class Enum>
  requires std::is_enum_v<Enum>
constexpr std::size_t index_of(Enum e) {
  return static_cast<std::size_t>(e);
}

template <Choice Enum>
constexpr std::string_view name_of(Enum e) {
  return names_of(e)[index_of(e)];
}

template <Choice Enum>
constexpr std::optional<Enum> named(std::string_view name) {
  const auto all = names_of(Enum{});
  const auto found = std::find(all.begin(), all.end(), name);
  return found == all.end() ? std::nullopt : std::optional(static_cast<Enum>(found - all.begin()));
}

}  // namespace flopcast::core
