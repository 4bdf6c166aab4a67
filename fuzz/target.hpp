#pragma once
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "models/schema/input_error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace flopcast::core {

// A parser may accept its input or throw InputError. Anything else is a fault.
template <class Parse>
int fuzz(const std::uint8_t* data, std::size_t size, Parse parse) {
  try {
    parse(std::string_view(reinterpret_cast<const char*>(data), size));
  } catch (const InputError& error) {
    if (error.problems().empty()) std::abort();
  }
  return 0;
}

inline void insist(bool holds) {
  if (!holds) std::abort();
}

}  // namespace flopcast::core
