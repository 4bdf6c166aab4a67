#pragma once
#include <string>
#include <vector>

namespace flopcast::core {

// The files that a command is going to write. They are checked before its work, so that a slip in a name loses neither
// that work nor a file. Both calls throw InputError.
class OutputFiles {
 public:
  void add(const std::string& option, const std::string& path);
  // "-" is whatever file standard input was opened on.
  void protect(const std::string& input) const;

 private:
  struct Output {
    std::string option, path;
  };
  std::vector<Output> outputs_;
};

}  // namespace flopcast::core
