#pragma once
#include "engine/present/page.hpp"
#include "engine/sim/core/context.hpp"
#include "engine/study/options.hpp"
#include "gui/qt_text.hpp"
#include "models/schema/document.hpp"
#include "models/schema/library.hpp"

namespace flopcast::core {
struct Design;
struct Resolved;
}  // namespace flopcast::core

// The library's studies, as the command line runs them, packed to run on another thread.
namespace flopcast::gui {

// An answer, with the scenario whose assumptions its report lists.
struct Outcome {
  std::shared_ptr<const Resolved> resolved;
  Answer answer;
  std::vector<std::pair<std::string, std::shared_ptr<const Design>>> designs;  // named, in the order of the rows
};

using Study = std::function<Outcome(Context&)>;

using SharedLibrary = std::shared_ptr<const Library>;

Answer simulated(const Resolved& resolved, Depth depth, Context& context);

// `variations` is empty, or KEY=A,B as --vary takes it, with semicolons between several. Where they make too many
// designs to compare, the answer is a sweep's table.
Study comparison(const std::vector<Document>& designs, const std::string& variations, const SharedLibrary& library);
Study advice(const Document& document, const SharedLibrary& library);
Study cluster_plan(const Document& document, const SharedLibrary& library);
Study log_check(const Document& document, const SharedLibrary& library, const std::string& log_path);

// Each as "key: message", one a line.
QString problems_text(const std::vector<Problem>& problems);

}  // namespace flopcast::gui
