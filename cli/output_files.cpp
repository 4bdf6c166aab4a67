#include "cli/output_files.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

namespace fs = std::filesystem;

// Devices and pipes can be shared, since writing to one replaces nothing.
bool same_file(const fs::path& one, const fs::path& other) {
  std::error_code unknown;
  if (fs::exists(one, unknown)) return fs::is_regular_file(one, unknown) && fs::equivalent(one, other, unknown);
  const fs::path whole = fs::weakly_canonical(fs::absolute(one, unknown), unknown);
  return !whole.empty() && whole == fs::weakly_canonical(fs::absolute(other, unknown), unknown);
}

}  // namespace

void OutputFiles::add(const std::string& option, const std::string& path) {
  const auto refusal = [&](std::string_view why) { return InputError(option, fmt::format("\"{}\" {}", path, why)); };
  std::error_code unknown;
  if (path.empty() || path == "-") throw refusal("is not a file's name. Give one, or /dev/stdout.");
  if (fs::is_directory(path, unknown)) throw refusal("is a folder. Name a file in it.");
  if (const fs::path folder = fs::path(path).parent_path(); !folder.empty() && !fs::is_directory(folder, unknown))
    throw refusal("is in a folder that does not exist. Make the folder, or check the path.");
  for (const Output& other : outputs_) {
    if (same_file(path, other.path)) throw refusal("is also written by " + other.option + ". Name another file.");
  }
  outputs_.push_back({option, path});
}

void OutputFiles::protect(const std::string& input) const {
  for (const auto& [option, path] : outputs_) {
    if (same_file(path, input == "-" ? "/dev/stdin" : input))
      throw InputError(option, fmt::format("\"{}\" is also an input of this command. Name another file.", path));
  }
}

}  // namespace flopcast::core
