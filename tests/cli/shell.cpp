#include "tests/cli/shell.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"

namespace flopcast::core {

namespace fs = std::filesystem;

Value Finished::at(std::string_view key) const {
  const Value all = parse_json(output, "output");
  return all.at_path(key) != nullptr ? *all.at_path(key) : Value();
}

Shell::Shell() {
  fs::create_directories(path("build/bin"));
  fs::create_symlink(FLOPCAST_PROGRAM, path("build/bin/flopcast"));
  fs::copy(FLOPCAST_SOURCE_DIR "/scenarios", path("scenarios"), fs::copy_options::recursive);
}

Finished Shell::run(const std::string& command_line) const {
  const std::string script = write(".script", "cd \"${0%/*}\"\nPATH=$PWD/build/bin:$PATH\n" + command_line + "\n");
  const std::string call = fmt::format("bash -o pipefail '{0}' </dev/null >'{0}.out' 2>'{0}.err'", script);
  const int status = std::system(call.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_text(script + ".out"), read_text(script + ".err")};
}

}  // namespace flopcast::core
