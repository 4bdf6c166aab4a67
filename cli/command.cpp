#include "cli/command.hpp"

namespace flopcast::core {

Option set_option() {
  return {"set", "KEY=VALUE", "Change a key of the scenario, such as cluster.gpus=512.", Times::any};
}

std::vector<Operand> Command::all_operands() const {
  std::vector<Operand> all = operands;
  if (scenarios != Times::never)
    all.insert(all.begin(), {"SCENARIO", "A JSON file, or - for standard input.", scenarios});
  return all;
}

std::vector<Option> Command::all_options() const {
  std::vector<Option> all = options;
  if (scenarios != Times::never) all.push_back(set_option());
  all.push_back({"format", "FORMAT", "text, json or csv; " + std::string(name_of(default_format)) + " by default."});
  all.push_back({"threads", "N", "Use at most N threads. Results do not depend on it."});
  all.push_back({"help", "", "Show this help."});
  return all;
}

}  // namespace flopcast::core
