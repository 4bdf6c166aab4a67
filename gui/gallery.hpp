#pragma once
#include <QScrollArea>
#include <functional>

#include "gui/examples.hpp"

class QAction;

namespace flopcast::gui {

// The first screen: a card for each scenario in a folder, with its name and the question that it answers.
class Gallery : public QScrollArea {
 public:
  // Each of `actions` gets a button.
  Gallery(const QString& folder, const QList<QAction*>& actions, const std::function<void(const Example&)>& on_open);
};

}  // namespace flopcast::gui
