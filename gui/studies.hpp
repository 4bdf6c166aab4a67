#pragma once
#include <functional>

#include "engine/commands/request.hpp"
#include "gui/qt_text.hpp"

namespace flopcast::gui {

// Makes a request. It is called off the UI thread, since checking a scenario can mean reading large files.
using Study = std::function<Request()>;

// Each of `variations` is KEY=A,B, as --vary takes it. Where they make too many
// designs to compare, the answer is a sweep's table.
Study comparison(const std::vector<Document>& designs, const std::vector<std::string>& variations,
                 const SharedLibrary& library);

// A request of that kind about one scenario, with any further members.
template <class Kind, class... Members>
Study study_of(const Document& document, const SharedLibrary& library, const Members&... members) {
  return [=] { return Kind{checked_scenario(document, *library), members...}; };
}

// Each as "key: message", one a line.
QString problems_text(const std::vector<Problem>& problems);

}  // namespace flopcast::gui
