// How soon a huge quote is refused: one that unpacks to just under the limit, and one to many times that.
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "bench/stopwatch.hpp"
#include "engine/io/readers/price_readers.hpp"
#include "engine/io/workbook/xlsx.hpp"
#include "models/schema/input_error.hpp"

namespace {

using namespace flopcast::core;

constexpr double most_seconds = 1;

bool refused_in_time(int rows, int columns) {
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("flopcast-bench-{}.xlsx", getpid());
  Spreadsheet file("Quote");
  Sheet sheet = file.add_sheet("Prices");
  sheet.header(0, {"Item", "Quantity", "Unit price"});
  for (int row = 1; row <= rows; ++row) {
    for (int column = 0; column < columns; ++column) sheet.put(row, column, row);
  }
  file.save(path.string());
  const Stopwatch watch;
  bool refused = false;
  try {
    read_quote(path.string());
  } catch (const InputError& error) {
    refused = true;
    fmt::print("{} rows of {} cells, in {:.3f} s (limit {}): {}\n", rows, columns, watch.wall(), most_seconds,
               error.problems().front().message);
  }
  std::filesystem::remove(path);
  return refused && watch.wall() <= most_seconds;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): a benchmark may as well abort
  const bool under = refused_in_time(99'000, 3), over = refused_in_time(500'000, 6);
  return under && over ? 0 : 1;
}
