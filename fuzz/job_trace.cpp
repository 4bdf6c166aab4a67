#include "engine/io/readers/trace_readers.hpp"
#include "fuzz/memory_file.hpp"

using namespace flopcast::core;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    Library library;
    add_trace_readers(library);
    insist(library.read_job_trace(memory_file(bytes), Value::object()) != nullptr);
  });
}
