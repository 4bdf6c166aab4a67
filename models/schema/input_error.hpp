#pragma once
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "models/schema/origin.hpp"

namespace flopcast::core {

struct Problem {
  Origin origin;
  std::string key;      // a dotted path, an option or a column; may be empty
  std::string message;  // the value and the remedy

  std::string text() const;  // file:line:column: key: message
};

// Bad input, with everything that is wrong with it.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::vector<Problem> problems);
  InputError(std::string key, std::string message, Origin origin = {});
  const std::vector<Problem>& problems() const { return problems_; }
  // The same problems, with `key` for those that name none.
  InputError at(const std::string& key) const;
  // The same problems, with `parent` before each key of `section`.
  InputError nested(std::string_view section, const std::string& parent) const;
  // The same problems, with `other` in place of `section` at the start of their keys.
  InputError moved(std::string_view section, const std::string& other) const;

 private:
  std::vector<Problem> problems_;
};

}  // namespace flopcast::core
