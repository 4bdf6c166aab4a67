#include <filesystem>

#include "engine/io/files/text_file.hpp"
#include "models/base/spelling.hpp"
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

void check_runs(const Shell& shell, const std::string& command) {
  const Finished outcome = shell.run(command);
  CAPTURE(command, outcome.status, outcome.errors);
  CHECK((outcome.status == 0 || outcome.status == 3));
}

TEST_CASE_METHOD(Shell, "Every shipped scenario simulates", "[examples]") {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(path("scenarios"))) {
    if (entry.path().extension() != ".json") continue;
    check_runs(*this, "flopcast simulate scenarios/" + entry.path().filename().string());
    ++count;
  }
  CHECK(count > 0);
}

TEST_CASE_METHOD(Shell, "Every command in the README runs", "[examples]") {
  const std::vector<std::string> commands = commands_in(read_text(FLOPCAST_SOURCE_DIR "/README.md"));
  CHECK_FALSE(commands.empty());
  for (const std::string& command : commands) check_runs(*this, command);
}

}  // namespace
}  // namespace flopcast::core
