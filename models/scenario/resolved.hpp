#pragma once

#include <memory>

#include "models/scenario/scenario.hpp"
#include "models/schema/document.hpp"
#include "models/schema/library.hpp"

namespace flopcast::core {

// A scenario beside what it was read from, for whatever edits it, cites it or points at a place in it.
struct Resolved {
  Document document;
  std::shared_ptr<const Library> library;  // with the scenario's own catalog files added
  Scenario scenario;
};

// Throws an InputError if the file's format is newer than this program.
void check_version(const Value& document);

// Throws an InputError with all of the document's problems.
Resolved resolve(const Document& document, const Library& library);

}  // namespace flopcast::core
