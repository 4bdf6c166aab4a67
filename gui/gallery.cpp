#include "gui/gallery.hpp"

#include <QAction>
#include <QFileInfo>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

#include "gui/theme.hpp"

namespace flopcast::gui {
namespace {

// A button that is as tall as its wrapped text.
class ExampleCard : public QPushButton {
 public:
  explicit ExampleCard(const Example& example) {
    setObjectName(QFileInfo(example.path).fileName());
    setAccessibleName(example.name);
    setCursor(Qt::PointingHandCursor);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    set_role(this, "card");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(14, 12, 14, 12);
    column->addWidget(make_label(example.name, "own"));
    column->addWidget(make_label(example.question, "muted"));
    column->addStretch();
  }

  QSize sizeHint() const override { return layout()->sizeHint(); }
  QSize minimumSizeHint() const override { return layout()->minimumSize(); }
};

}  // namespace

Gallery::Gallery(const QString& folder, const QList<QAction*>& actions,
                 const std::function<void(const Example&)>& on_open) {
  constexpr int columns = 3;
  auto* header = new QHBoxLayout;
  header->addWidget(make_label("Flopcast", "figure"), 1);
  for (QAction* action : actions) {
    auto* button = new QPushButton(action->text());
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    header->addWidget(button);
  }

  auto* grid = new QGridLayout;
  grid->setSpacing(12);
  for (const Example& example : examples_in(folder)) {
    auto* card = new ExampleCard(example);
    connect(card, &QPushButton::clicked, this, [on_open, example] { on_open(example); });
    grid->setColumnStretch(grid->count() % columns, 1);
    grid->addWidget(card, grid->count() / columns, grid->count() % columns);
  }

  auto* content = new QWidget;
  auto* column = new QVBoxLayout(content);
  column->setContentsMargins(48, 28, 48, 28);
  column->setSpacing(12);
  column->addLayout(header);
  column->addWidget(
      make_label("From cables to cash flow: what a GPU cluster will deliver, and what it will cost. "
                 "Start from the example nearest your question, and change it."));
  column->addLayout(grid);
  column->addStretch(1);
  setFrameShape(QFrame::NoFrame);
  setWidgetResizable(true);
  setWidget(content);
}

}  // namespace flopcast::gui
