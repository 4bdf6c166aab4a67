#include "gui/gallery.hpp"

#include <QAction>
#include <QCoreApplication>
#include <QDir>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "gui/theme.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::gui {
namespace {

struct Example {
  QString name, question, path;
};

// The opening comment, as far as the command that runs it.
QString question_of(const QString& text) {
  QStringList lines;
  for (const QString& line : text.split('\n')) {
    const QString words = line.mid(2).trimmed();
    if (!line.startsWith("//") || words.isEmpty() || words.contains("flopcast ")) break;
    lines << words;
  }
  return lines.join(' ');
}

std::vector<Example> examples_in(const QString& folder) {
  std::vector<Example> examples;
  for (const QFileInfo& file : QDir(folder).entryInfoList({"*.json"}, QDir::Files, QDir::Name)) {
    Example& example = examples.emplace_back(Example{file.baseName(), "", file.absoluteFilePath()});
    try {
      const std::string text = read_text(example.path.toStdString());
      example.question = question_of(qt(text));
      const Value scenario = parse_json(text, "");
      if (const Value* name = scenario.find("name")) example.name = qt(name->text());
    } catch (const InputError& error) {
      example.question = error.what();
    }
  }
  return examples;
}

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

QString examples_folder() {
  const QString installed = QCoreApplication::applicationDirPath() + "/../share/flopcast/scenarios";
  return QDir::cleanPath(QDir(installed).exists() ? installed : QString(FLOPCAST_SOURCE_DIR "/scenarios"));
}

Gallery::Gallery(const QString& folder, const QList<QAction*>& actions,
                 const std::function<void(const QString& path)>& on_open) {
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
    connect(card, &QPushButton::clicked, this, [on_open, example] { on_open(example.path); });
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
