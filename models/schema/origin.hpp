#pragma once
#include <cstddef>
#include <memory>
#include <string>

#include "models/base/choice.hpp"

namespace flopcast::core {

enum class FigureKind { datasheet, measured, fitted, estimate, user };
constexpr auto names_of(FigureKind) { return names("datasheet", "measured", "fitted", "estimate", "user"); }

// Who vouches for a figure.
struct Provenance {
  FigureKind kind = FigureKind::user;
  std::string source;
  std::string date;
};

// Where a value was written.
struct Origin {
  std::shared_ptr<const std::string> file;  // null for a value that the program made
  int line = 0, column = 0;                 // from 1; 0 when unknown
  std::size_t begin = 0, end = 0;           // the value's bytes in the decoded text
  std::shared_ptr<const Provenance> provenance;
};

}  // namespace flopcast::core
