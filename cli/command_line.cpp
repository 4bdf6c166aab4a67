#include "cli/command_line.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/positional_options.hpp>
#include <boost/program_options/variables_map.hpp>

#include "cli/help.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

namespace po = boost::program_options;

// Takes the words after the last operand, since Boost's own error does not name them.
constexpr const char* surplus = "SURPLUS";

bool repeats(Times times) { return times == Times::any || times == Times::at_least_once; }

void declare(po::options_description& description, const std::string& name, Times times, bool is_switch = false) {
  po::typed_value<std::vector<std::string>>* value = po::value<std::vector<std::string>>();
  if (is_switch) value->zero_tokens();
  if (times == Times::once || times == Times::at_least_once) value->required();
  description.add_options()(name == "help" ? "help,h" : name.c_str(), value);
}

po::variables_map parsed_words(const Command& command, const std::vector<std::string>& words) {
  po::options_description description;
  po::positional_options_description positions;
  for (const Option& option : command.all_options())
    declare(description, option.name, option.times, option.value.empty());
  std::vector<Operand> operands = command.all_operands();
  if (operands.empty() || !repeats(operands.back().times)) operands.push_back({surplus, "", Times::any});
  for (const Operand& operand : operands) {
    declare(description, operand.name, operand.times);
    positions.add(operand.name.c_str(), repeats(operand.times) ? -1 : 1);
  }
  // An abbreviation that works today could break with the next option added.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const po::parsed_options parsed =
      po::command_line_parser(words).options(description).positional(positions).style(style).run();
  // To Boost an operand is an option too, but --SCENARIO is none of ours.
  for (const po::option& token : parsed.options) {
    if (token.position_key < 0 && std::ranges::count(operands, token.string_key, &Operand::name) > 0)
      throw po::unknown_option("--" + token.string_key);
  }
  po::variables_map given;
  po::store(parsed, given);
  if (!given.contains("help")) po::notify(given);
  return given;
}

InputError unknown_option(const Command& command, const std::string& typed) {
  const std::string name = typed.substr(0, typed.find('='));
  std::vector<std::string> known;
  for (const Option& option : command.all_options()) known.push_back("--" + option.name);
  return {std::string(clipped(name)), "unknown option. " + suggestion(name, known)};
}

// Boost puts dashes before an operand's name too.
InputError missing_argument(const Command& command, const std::string& dashed) {
  std::string help;
  for (const Operand& operand : command.all_operands()) {
    if ("--" + operand.name == dashed)
      return {operand.name, fmt::format("missing. {} Usage: {}", operand.help, usage(command))};
  }
  for (const Option& option : command.options) {
    if ("--" + option.name == dashed) help = option.help;
  }
  return {dashed, "missing, and it is required. " + help};
}

// Scripts may give an option twice, so long as they mean one thing.
void check_excess(const Command& command, const Arguments& arguments) {
  if (arguments.has(surplus)) {
    throw InputError("", fmt::format("\"{}\" is one argument too many. Usage: {}",
                                     clipped(arguments.texts(surplus).front()), usage(command)));
  }
  for (const Option& option : command.all_options()) {
    const std::vector<std::string> values = arguments.texts(option.name);
    for (const std::string& value : values) {
      if (repeats(option.times) || value == values.front()) continue;
      throw InputError("--" + option.name,
                       fmt::format(R"(given as "{}" and as "{}". Keep one.)", clipped(values.front()), clipped(value)));
    }
  }
}

}  // namespace

Arguments parse_command_line(const Command& command, const std::vector<std::string>& words) try {
  Arguments::Values values;
  for (const auto& [name, value] : parsed_words(command, words)) values[name] = value.as<std::vector<std::string>>();
  Arguments arguments(std::move(values));
  if (!arguments.has("help")) check_excess(command, arguments);
  return arguments;
} catch (const po::unknown_option& error) {
  throw unknown_option(command, error.get_option_name());
} catch (const po::required_option& error) {
  throw missing_argument(command, error.get_option_name());
} catch (const po::error& error) {
  throw InputError("", fmt::format("{}. See --help.", error.what()));
}

}  // namespace flopcast::core
