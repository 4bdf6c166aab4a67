#include "cli/help.hpp"

#include <fmt/core.h>

#include "engine/io/writers/text_writer.hpp"

namespace flopcast::core {
namespace {

std::string with_times(const std::string& word, Times times) {
  if (times == Times::optional) return "[" + word + "]";
  if (times == Times::any) return "[" + word + "...]";
  return times == Times::at_least_once ? word + "..." : word;
}

std::string spelled(const Option& option) {
  return "--" + option.name + (option.value.empty() ? "" : " ") + option.value;
}

std::string entry(const std::string& term, const std::string& help, int width) {
  return wrapped(help, fmt::format("  {:{}}  ", term, width));
}

}  // namespace

std::string usage(const Command& command) {
  std::string line = "flopcast " + command.name;
  for (const Operand& operand : command.all_operands()) line += " " + with_times(operand.name, operand.times);
  for (const Option& option : command.options) {
    if (option.times == Times::once || option.times == Times::at_least_once) line += " " + spelled(option);
  }
  return line + " [OPTIONS]";
}

std::string command_help(const Command& command) {
  constexpr int width = 22;
  std::string text = fmt::format("Usage: {}\n\n{}", usage(command), wrapped(command.summary + " " + command.details));
  if (!command.all_operands().empty()) text += "\nArguments:\n";
  for (const Operand& operand : command.all_operands()) text += entry(operand.name, operand.help, width);
  text += "\nOptions:\n";
  for (const Option& option : command.all_options()) {
    text += entry(spelled(option), option.help + (option.times == Times::any ? " May be repeated." : ""), width);
  }
  text += "\nExamples:\n";
  for (const std::string& example : command.examples) text += "  " + example + "\n";
  return text;
}

std::string program_help(const std::vector<Command>& commands) {
  std::string text = R"(Flopcast simulates GPU clusters, and plans their capacity and cost.

Usage: flopcast COMMAND [OPTIONS]
       flopcast COMMAND --help
       flopcast --version

Commands:
)";
  for (const Command& command : commands) text += entry(command.name, command.summary, 10);
  return text + R"(
Example:
  flopcast init --gpu h100-sxm --gpus 512 --model llama3-70b > cluster.json
  flopcast simulate cluster.json

Exit status: 0 done; 2 bad input; 3 a valid design that cannot work; 1 anything else.
)";
}

}  // namespace flopcast::core
