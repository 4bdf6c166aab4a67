#include "engine/io/table/xlsx_sheets.hpp"
#include "fuzz/memory_file.hpp"

using namespace flopcast::core;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) { insist(!sheets_of_workbook(memory_file(bytes).path).empty()); });
}
