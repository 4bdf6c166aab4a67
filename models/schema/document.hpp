#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "models/schema/input_error.hpp"
#include "models/schema/value.hpp"

namespace flopcast::core {

// A scenario as the user wrote it.
struct Document {
  Value own = Value::object();
  Value inherited = Value::object();  // the chain of `extends`, already merged
  std::string path;                   // empty for standard input and for a new document
  std::vector<std::string> extended;  // the files of that chain

  // Everything that applies, with no `extends` left in it.
  Value merged() const;

  // The one way to edit, for --set, sweeps, the planner and the forms. Null removes the document's own value.
  void set(std::string_view key, Value value);
  // The same, but a null is kept, and so hides what is inherited.
  void store(std::string_view key, Value value);

  // The error again, with a place for each problem that only names a key.
  InputError located(const InputError& error) const;
};

}  // namespace flopcast::core
