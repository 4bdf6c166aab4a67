#pragma once
#include <QWidget>

#include "gui/qt_text.hpp"
#include "models/base/finding.hpp"

namespace flopcast::gui {

// A widget that changes the scenario for the pages inside it.
class EditTarget {
 public:
  virtual ~EditTarget() = default;
  // As one step that can be undone.
  virtual void apply(const ScenarioEdit& edit) = 0;
};

// Queued, since new results delete the widget that asks.
inline void request_edit(QWidget* from, const ScenarioEdit& edit) {
  for (QWidget* widget = from; widget != nullptr; widget = widget->parentWidget()) {
    if (auto* target = dynamic_cast<EditTarget*>(widget)) {
      QMetaObject::invokeMethod(widget, [target, edit] { target->apply(edit); }, Qt::QueuedConnection);
      return;
    }
  }
}

}  // namespace flopcast::gui
