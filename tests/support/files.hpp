#pragma once
#include <functional>
#include <string>
#include <string_view>

namespace flopcast::core {

// A folder that is removed with the object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string path(const std::string& name = "") const { return root_ + "/" + name; }
  // Makes any folders in `name`, and gives the file's path.
  std::string write(const std::string& name, std::string_view bytes) const;

 private:
  std::string root_;
};

// The message of the InputError that `action` throws; empty if it throws none.
std::string refusal_of(const std::function<void()>& action);
bool contains(std::string_view text, std::string_view part);

}  // namespace flopcast::core
