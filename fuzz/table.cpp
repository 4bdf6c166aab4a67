#include <cmath>
#include "engine/io/table/table_reader.hpp"
#include "fuzz/target.hpp"

using namespace flopcast::core;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    TableReader table({"input", std::make_shared<const std::string>(decoded(bytes))},
                      {{{"item"}}, {{"price"}}, {{"count"}}, {{"start"}}, {{"runtime"}}},
                      {.headings = {"item", "price", "start"}, .free_text = {"item"}});
    while (table.next()) {
      insist(table.origin(0).line > 0);
      insist(std::isfinite(table.number(1).value_or(0)) && std::isfinite(table.whole_number(2).value_or(0)));
      insist(std::isfinite(table.time(3).value_or(Seconds{}).base()));
      insist(std::isfinite(table.duration(4).value_or(Seconds{}).base()));
    }
  });
}
