#include "cli/command_line.hpp"

#include <fmt/core.h>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "cli/help.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

namespace po = boost::program_options;

bool repeats(Times times) { return times == Times::any || times == Times::at_least_once; }
bool is_required(Times times) { return times == Times::once || times == Times::at_least_once; }

std::vector<po::option> tokens_of(const std::vector<Option>& options, const std::vector<std::string>& words) {
  po::options_description description;
  std::vector<std::string> known;
  for (const Option& option : options) {
    const std::string names = option.name == "help" ? "help,h" : option.name;
    description.add_options()(names.c_str(), new po::untyped_value(option.value.empty()));
    known.push_back("--" + option.name);
  }
  // An abbreviation that works today could break with the next option added.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    const std::string typed = error.get_option_name();
    const std::string name = typed.substr(0, typed.find('='));
    throw InputError(std::string(clipped(name)), "unknown option. " + suggestion(name, known));
  } catch (const po::error& error) {
    throw InputError("", fmt::format("{}. See --help.", error.what()));
  }
}

void add_operands(const Command& command, const std::vector<std::string>& words, Arguments& arguments) {
  auto word = words.begin();
  for (const Operand& operand : command.all_operands()) {
    if (word == words.end() && is_required(operand.times)) {
      throw InputError(operand.name, fmt::format("missing. {} Usage: {}", operand.help, usage(command)));
    }
    while (word != words.end() && (repeats(operand.times) || !arguments.has(operand.name))) {
      arguments.add(operand.name, *word++);
    }
  }
  if (word != words.end()) {
    throw InputError("", fmt::format("\"{}\" is one argument too many. Usage: {}", clipped(*word), usage(command)));
  }
}

void check_times(const Option& option, const Arguments& arguments) {
  const std::vector<std::string> values = arguments.texts(option.name);
  if (values.empty() && is_required(option.times)) {
    throw InputError("--" + option.name, "missing, and it is required. " + option.help);
  }
  if (values.size() > 1 && !repeats(option.times) && values[0] != values[1]) {
    throw InputError("--" + option.name,
                     fmt::format(R"(given as "{}" and as "{}". Keep one.)", clipped(values[0]), clipped(values[1])));
  }
}

}  // namespace

Arguments parse_command_line(const Command& command, const std::vector<std::string>& words) {
  const std::vector<Option> options = command.all_options();
  Arguments arguments;
  std::vector<std::string> operands;
  for (const po::option& token : tokens_of(options, words)) {
    const std::string value = token.value.empty() ? "" : token.value.front();
    if (token.position_key >= 0) {
      operands.push_back(value);
    } else {
      arguments.add(token.string_key, value);
    }
  }
  if (arguments.has("help")) return arguments;
  add_operands(command, operands, arguments);
  for (const Option& option : options) check_times(option, arguments);
  return arguments;
}

}  // namespace flopcast::core
