#pragma once
#include <string>

#include "models/schema/value.hpp"
#include "tests/support/files.hpp"

namespace flopcast::core {

struct Finished {
  int status = 0;
  std::string output, errors;

  // A value in the output, read as JSON; null if it is not there.
  Value at(std::string_view key) const;
};

// A scratch folder in which `flopcast`, build/bin/flopcast and scenarios/ are as in a checkout.
class Shell : public ScratchFolder {
 public:
  Shell();
  Finished run(const std::string& command_line) const;
};

}  // namespace flopcast::core
