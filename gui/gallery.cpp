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
    column->setContentsMargins(14, 8, 14, 8);
    column->setSpacing(2);
    column->addWidget(make_label(example.name, "own"));
    column->addWidget(make_label(example.question, "muted"));
  }

  QSize sizeHint() const override { return layout()->sizeHint(); }
  QSize minimumSizeHint() const override { return layout()->minimumSize(); }
};

}  // namespace

Gallery::Gallery(const QString& folder, const QList<QAction*>& actions, const std::shared_ptr<const Library>& library,
                 const QuestionCard::OnAsk& on_ask, const std::function<void(const Example&)>& on_open) {
  auto* header = new QHBoxLayout;
  header->addWidget(make_label("Flopcast", "figure"));
  header->addSpacing(12);
  header->addWidget(
      make_label("What a GPU cluster will deliver, and what it will cost. Start from your question.", "muted"), 1);
  for (QAction* action : actions) {
    auto* button = new QPushButton(action->text());
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    header->addWidget(button);
  }

  auto* grid = new QGridLayout;
  grid->setSpacing(12);
  const std::vector<Example> examples = examples_in(folder);
  const auto is_known = [](const QString& topic) {
    return std::ranges::count(questions(), topic, &Question::title) > 0;
  };
  for (int place = 0; place < std::ssize(questions()); ++place) {
    const Question& question = questions()[place];
    grid->addWidget(new QuestionCard(question, library, on_ask), 0, place);
    grid->setColumnStretch(place, 1);
    grid->setColumnMinimumWidth(place, 200);
    auto* list = new QVBoxLayout;
    list->setSpacing(6);
    grid->addLayout(list, 1, place);
    list->addWidget(make_label("Or start from an example", "muted"));
    for (const Example& example : examples) {
      if (is_known(example.topic) ? example.topic != question.title : place > 0) continue;
      auto* card = new ExampleCard(example);
      connect(card, &QPushButton::clicked, this, [on_open, example] { on_open(example); });
      list->addWidget(card);
    }
    list->addStretch(1);
  }

  auto* content = new QWidget;
  auto* column = new QVBoxLayout(content);
  column->setContentsMargins(24, 16, 24, 24);
  column->setSpacing(12);
  column->addLayout(header);
  column->addLayout(grid);
  column->addStretch(1);
  setFrameShape(QFrame::NoFrame);
  setWidgetResizable(true);
  setWidget(content);
}

}  // namespace flopcast::gui
