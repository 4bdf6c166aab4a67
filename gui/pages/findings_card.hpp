#pragma once
#include "gui/qt_text.hpp"
#include "models/base/finding.hpp"

class QWidget;

namespace flopcast::gui {

// Each finding, with a button for each of its remedies.
QWidget* make_findings_card(const Findings& findings);

}  // namespace flopcast::gui
