#pragma once
#include <functional>
#include <string>
#include <vector>

#include "cli/invocation.hpp"

// Each cli/commands/NAME.cpp defines `Command NAME_command()` in this namespace. The build lists them.
namespace flopcast::core {

enum class Times { never, optional, once, any, at_least_once };

struct Option {
  std::string name;   // without the dashes
  std::string value;  // what help calls it, such as FILE; empty for a switch
  std::string help;
  Times times = Times::optional;
  bool is_output = false;  // it names a file to write
};

inline Option output_option(std::string name, std::string value, std::string help) {
  return {std::move(name), std::move(value), std::move(help), Times::optional, true};
}

Option set_option();

struct Operand {
  std::string name;  // in capitals
  std::string help;
  Times times = Times::once;
};

struct Command {
  std::string name;
  std::string summary;             // one line
  std::string details;             // a paragraph more, for its own --help
  Times scenarios = Times::never;  // SCENARIO operands, which come first and bring --set with them
  std::vector<Operand> operands;
  std::vector<Option> options;        // besides --format, --set, --threads and --help
  std::vector<std::string> examples;  // whole command lines
  Format default_format = Format::text;
  std::function<ExitStatus(Invocation&)> run;

  std::vector<Operand> all_operands() const;
  std::vector<Option> all_options() const;
};

std::vector<Command> all_commands();

}  // namespace flopcast::core
