#include "engine/study/check/test_command.hpp"

#include <fmt/core.h>

#include "models/base/spelling.hpp"

namespace flopcast::core {

std::string test_command(const CheckedTest& test, std::string_view environment, std::string_view arguments) {
  std::string exports;
  for (const std::string_view variable : split(environment, ' ')) {
    if (!variable.empty()) exports += fmt::format("-x {} ", variable);
  }
  const std::string_view name = name_of(test.collective);
  const bool one_word = test.collective == Collective::all_to_all || test.collective == Collective::send_recv;
  return fmt::format("mpirun -np {} -N {} {}{}_perf {}", test.ranks, test.per_node, exports,
                     one_word ? normalized(name) : std::string(name), arguments);
}

}  // namespace flopcast::core
