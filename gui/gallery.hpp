#pragma once
#include <QScrollArea>
#include <functional>

#include "gui/question_card.hpp"

class QAction;

namespace flopcast::gui {

// The first screen: the questions side by side, and under each the examples in a folder that answer one like it.
class Gallery : public QScrollArea {
 public:
  // Each of `actions` gets a button.
  Gallery(const QString& folder, const QList<QAction*>& actions, const std::shared_ptr<const Library>& library,
          const QuestionCard::OnAsk& on_ask, const std::function<void(const Example&)>& on_open);
};

}  // namespace flopcast::gui
