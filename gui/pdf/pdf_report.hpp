#pragma once
#include "engine/commands/outcome.hpp"
#include "engine/sim/core/context.hpp"
#include "gui/qt_text.hpp"

namespace flopcast::gui {

// The pages of the HTML report on A4, with text as text and charts as vectors. Any thread may make one.
std::string pdf_report(const Outcome& outcome, const Context& context);

}  // namespace flopcast::gui
