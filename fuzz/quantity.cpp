#include <cmath>
#include "fuzz/target.hpp"
#include "models/schema/unit_text.hpp"

using namespace flopcast::core;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    // A key, a newline, and a value for it.
    const std::size_t newline = bytes.find('\n');
    insist(!std::isnan(read_quantity(bytes.substr(newline + 1), unit_of_key(bytes.substr(0, newline)))));
  });
}
