#pragma once
#include <QScrollArea>
#include <functional>

#include "gui/qt_text.hpp"

class QAction;

namespace flopcast::gui {

// The shipped scenarios: those installed with the program, or else those of the source tree.
QString examples_folder();

// The first screen: a card for each scenario in a folder, with its name and the question that it answers.
class Gallery : public QScrollArea {
 public:
  // Each of `actions` gets a button.
  Gallery(const QString& folder, const QList<QAction*>& actions,
          const std::function<void(const QString& path)>& on_open);
};

}  // namespace flopcast::gui
