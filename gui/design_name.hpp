#pragma once
#include "gui/forms/form_state.hpp"

namespace flopcast::gui {

// Keeps a name true through an edit. "512 H100s: buy or rent" becomes "256 B200s: buy or rent"; one that describes the
// old design in other words, such as "Eight GB300 racks", gives way to the design's own description; and one that says
// nothing of what changed stays. `before` shows the document as it was.
void follow_design_in_name(Document& edited, const FormState& before);

}  // namespace flopcast::gui
