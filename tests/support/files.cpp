#include "tests/support/files.hpp"

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "engine/io/files/text_file.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {

ScratchFolder::ScratchFolder() : root_(std::filesystem::temp_directory_path() / "flopcast-test-XXXXXX") {
  if (::mkdtemp(root_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), root_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string ScratchFolder::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
  write_file(path(name), bytes);
  return path(name);
}

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

}  // namespace flopcast::core
