#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "models/base/spelling.hpp"
#include "tests/cli/example_checks.hpp"
#include "tests/cli/shell.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::core {
namespace {

// The lines of code blocks that run the program, with any continuations.
std::vector<std::string> commands_in(std::string_view markdown) {
  std::vector<std::string> commands;
  bool fenced = false;
  for (const std::string_view raw : split(markdown, '\n')) {
    std::string_view line = trimmed(raw);
    if (line.starts_with("```")) fenced = !fenced;
    if (!fenced && !raw.starts_with("    ")) continue;
    if (line.starts_with("$ ")) line.remove_prefix(2);
    if (!commands.empty() && commands.back().ends_with('\\')) {
      commands.back().append("\n").append(line);
    } else if (line.starts_with("flopcast ") || line.starts_with("build/bin/flopcast ")) {
      commands.emplace_back(line);
    }
  }
  return commands;
}

// Each example's name, with the commands in its leading comment.
std::map<std::string, std::vector<std::string>> shipped_examples() {
  std::map<std::string, std::vector<std::string>> examples;
  for (const auto& entry : std::filesystem::directory_iterator(FLOPCAST_SOURCE_DIR "/scenarios")) {
    if (entry.path().extension() != ".json") continue;
    std::vector<std::string>& commands = examples[entry.path().stem().string()];
    const std::string text = read_text(entry.path().string());
    for (const std::string_view line : split(text, '\n')) {
      if (!line.starts_with("//")) break;
      if (line.starts_with("//   flopcast ")) commands.emplace_back(trimmed(line.substr(2)));
    }
  }
  return examples;
}

ExampleChecks all_example_checks() {
  ExampleChecks checks = training_examples();
  checks.merge(fabric_examples());
  checks.merge(buying_examples());
  checks.merge(serving_examples());
  checks.merge(pool_examples());
  return checks;
}

// Two examples may share a command, which is then run once.
const Value& printed_by(const std::string& command) {
  static std::map<std::string, Value> known;
  if (const auto found = known.find(command); found != known.end()) return found->second;
  const Finished finished = Shell().run(command + " --format json");
  CAPTURE(command, finished.errors);
  REQUIRE(finished.status == 0);
  return known[command] = parse_json(finished.output, "output");
}

// To check one: cli_tests "[examples]" -c power-cap
TEST_CASE("Every example answers its own question", "[examples]") {
  const ExampleChecks checks = all_example_checks();
  const auto examples = shipped_examples();
  for (const auto& example : examples) {
    DYNAMIC_SECTION(example.first) {
      if (!checks.contains(example.first)) FAIL("The example has no check. Add one to tests/cli/*_examples.cpp.");
      if (example.second.empty()) FAIL("The example's leading comment has no command.");
      Printed printed;
      for (const std::string& command : example.second) printed.push_back(printed_by(command));
      checks.at(example.first)(printed);
    }
  }
  SECTION("no check has lost its example") {
    for (const auto& check : checks) CHECK(examples.contains(check.first));
  }
}

TEST_CASE_METHOD(Shell, "Every command in the README runs", "[examples]") {
  std::set<std::string> checked;
  for (const auto& example : shipped_examples()) {
    for (const std::string& command : example.second) checked.insert("build/bin/" + command);
  }
  const std::vector<std::string> commands = commands_in(read_text(FLOPCAST_SOURCE_DIR "/README.md"));
  CHECK_FALSE(commands.empty());
  for (const std::string& command : commands) {
    if (checked.contains(command)) continue;
    const Finished finished = run(command);
    CAPTURE(command, finished.errors);
    CHECK(finished.status == 0);
  }
}

// It keeps the manual true to the program. Whether the figures are right is for the examples' checks.
TEST_CASE("The walk-throughs show what their commands print", "[examples]") {
  for (const char* page : {"for-architects", "for-serving", "for-finance"}) {
    const Shell shell;
    const std::string text = read_text(std::string(FLOPCAST_SOURCE_DIR "/docs/") + page + ".md");
    Finished last;
    bool in_console = false;
    int lines_shown = 0;
    for (const std::string_view line : split(text, '\n')) {
      CAPTURE(page, line, last.output);
      if (line.starts_with("```")) {
        in_console = line == "```console";
      } else if (in_console && line.starts_with("$ ")) {
        last = shell.run(std::string(line.substr(2)));
        REQUIRE(last.status == 0);
      } else if (in_console && line != "...") {
        CHECK(contains(last.output, line));
        ++lines_shown;
      }
    }
    CHECK(lines_shown > 0);
  }
}

}  // namespace

const Value& value_at(const Value& answer, const std::string& key) {
  // A sweep's row has dots within its keys.
  const Value* value = answer.find(key) != nullptr ? answer.find(key) : answer.at_path(key);
  if (value == nullptr) FAIL("the answer has no " << key);
  return *value;
}

double number_at(const Value& answer, const std::string& key) {
  const Value& value = value_at(answer, key);
  if (!value.is(Value::Type::number)) FAIL(key << " is " << value.brief() << ", and not a number");
  return value.number();
}

const Value& item_with(const Value& list, const std::string& key, const Value& value) {
  const auto found =
      std::ranges::find_if(list.items(), [&](const Value& item) { return value_at(item, key) == value; });
  if (found == list.items().end()) FAIL("nothing in the list has " << value.brief() << " for " << key);
  return *found;
}

const Value& item_with_least(const Value& list, const std::string& key) {
  REQUIRE_FALSE(list.items().empty());
  return *std::ranges::min_element(list.items(), {}, [&](const Value& item) { return number_at(item, key); });
}

}  // namespace flopcast::core
