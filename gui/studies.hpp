#pragma once
#include "engine/study/options.hpp"
#include "gui/pages/study_view.hpp"
#include "models/schema/document.hpp"
#include "models/schema/library.hpp"

// The library's studies, as the command line runs them, packed to run on another thread.
namespace flopcast::gui {

using SharedLibrary = std::shared_ptr<const Library>;

Answer simulated(const Scenario& scenario, Depth depth, Context& context);

// `variations` is empty, or KEY=A,B as --vary takes it, with semicolons between several. Where they make too many
// designs to compare, the answer is a sweep's table.
Study comparison(const std::vector<Document>& designs, const std::string& variations, const SharedLibrary& library);
Study advice(const Document& document, const SharedLibrary& library);
Study cluster_plan(const Document& document, const SharedLibrary& library);
Study log_check(const Document& document, const SharedLibrary& library, const std::string& log_path);

}  // namespace flopcast::gui
