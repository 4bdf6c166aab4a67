#include <fmt/core.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <csignal>
#include <new>

#include "cli/command_line.hpp"
#include "cli/diagnostics.hpp"
#include "cli/help.hpp"
#include "cli/terminal.hpp"
#include "models/base/spelling.hpp"
#include "models/base/version.hpp"

namespace flopcast::core {
namespace {

const Command& command_named(const std::string& name, const std::vector<Command>& commands) {
  const auto found = std::ranges::find(commands, name, &Command::name);
  if (found != commands.end()) return *found;
  std::vector<std::string> known = {"--help", "--version"};
  for (const Command& command : commands) known.push_back(command.name);
  const std::string remedy =
      name.ends_with(".json") ? "Did you mean \"simulate " + name + "\"?" : suggestion(name, known);
  throw InputError("", fmt::format("\"{}\" is not a command. {}", clipped(name), remedy));
}

ExitStatus show(const std::string& text) {
  write_output(text);
  return ExitStatus::done;
}

void declare_files(const Command& command, Invocation& invocation) {
  for (const Option& option : command.options) {
    const std::optional<std::string> path = invocation.arguments.text(option.name);
    if (option.is_output && path) invocation.outputs.add("--" + option.name, *path);
  }
  for (const Operand& operand : command.all_operands()) {
    for (const std::string& input : invocation.arguments.texts(operand.name)) invocation.outputs.protect(input);
  }
}

ExitStatus run_command(const Command& command, const std::vector<std::string>& words, Invocation& invocation) {
  const Arguments& arguments = invocation.arguments = parse_command_line(command, words);
  if (arguments.has("help")) return show(command_help(command));
  declare_files(command, invocation);
  invocation.format = arguments.choice<Format>("format").value_or(command.default_format);
  std::optional<tbb::global_control> thread_limit;
  if (const std::optional<int> threads = arguments.integer("threads", 1, 4096)) {
    thread_limit.emplace(tbb::global_control::max_allowed_parallelism, *threads);
  }
  return command.run(invocation);
}

ExitStatus dispatch(const std::vector<std::string>& words, Invocation& invocation) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) {
    write_error(program_help(commands));
    return ExitStatus::bad_input;
  }
  if (words[0] == "--version" || words[0] == "-V") {
    return show(fmt::format("flopcast {} (catalog {})\n", program_version(), invocation.library()->catalog.version()));
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    return show(words.size() > 1 ? command_help(command_named(words[1], commands)) : program_help(commands));
  }
  return run_command(command_named(words[0], commands), {words.begin() + 1, words.end()}, invocation);
}

ExitStatus guarded_dispatch(const std::vector<std::string>& words) {
  Invocation invocation;
  try {
    return dispatch(words, invocation);
  } catch (const InputError& error) {
    invocation.tell(trimmed(diagnostics(error, invocation)));
    return ExitStatus::bad_input;
  } catch (const Cancelled&) {
    invocation.tell("Interrupted.");
  } catch (const std::bad_alloc&) {
    invocation.tell("error: this computer ran out of memory.");
  } catch (const std::exception& error) {
    invocation.tell(fmt::format("error: {}", error.what()));
  }
  return ExitStatus::failed;
}

}  // namespace
}  // namespace flopcast::core

int main(int argc, char** argv) {
  // A closed pipe or a limit on file size then fails the write, which is reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(flopcast::core::guarded_dispatch({argv + 1, argv + argc}));
}
