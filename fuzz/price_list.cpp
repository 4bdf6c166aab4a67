#include "engine/io/readers/price_readers.hpp"
#include "fuzz/memory_file.hpp"

using namespace flopcast::core;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    Library library;
    add_price_readers(library);
    insist(library.read_price_list(memory_file(bytes), Value::object()) != nullptr);
  });
}
