#include "gui/examples.hpp"

#include <QCoreApplication>
#include <QDir>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "gui/qt_text.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::gui {
namespace {

void read_command(const QStringList& words, Example& example) {
  const QFileInfo own(example.path);
  QStringList variations;
  example.route.command = words.value(1);
  for (int i = 2; i < words.size(); ++i) {
    const QString file = QFileInfo(words[i]).fileName();
    if (words[i - 1] == "--vary") variations << words[i];
    if (file.endsWith(".json") && file != own.fileName()) example.route.others << own.dir().filePath(file);
  }
  example.route.variations = variations.join("; ");
}

void read_opening_comment(const QString& text, Example& example) {
  QStringList question;
  for (const QString& line : text.split('\n')) {
    if (!line.startsWith("//")) break;
    const QString words = line.mid(2).trimmed();
    if (words.startsWith("Topic:")) {
      example.topic = words.section(':', 1).trimmed();
    } else if (!words.startsWith("flopcast ")) {
      if (example.route.command.isEmpty()) question << words;
    } else if (example.route.command.isEmpty() ||
               example.route.command == "collective") {  // which has no page of its own
      read_command(words.split(' ', Qt::SkipEmptyParts), example);
    }
  }
  example.question = question.join(' ').trimmed();
}

}  // namespace

QString examples_folder() {
  const QString installed = QCoreApplication::applicationDirPath() + "/../share/flopcast/scenarios";
  return QDir::cleanPath(QDir(installed).exists() ? installed : QString(FLOPCAST_SOURCE_DIR "/scenarios"));
}

std::vector<Example> examples_in(const QString& folder) {
  std::vector<Example> examples;
  for (const QFileInfo& file : QDir(folder).entryInfoList({"*.json"}, QDir::Files, QDir::Name)) {
    Example& example = examples.emplace_back(Example{file.baseName(), "", file.absoluteFilePath()});
    try {
      const std::string text = read_text(example.path.toStdString());
      read_opening_comment(qt(text), example);
      const Value scenario = parse_json(text, "");
      if (const Value* name = scenario.find("name")) example.name = qt(name->text());
    } catch (const InputError& error) {
      example.question = error.what();
    }
  }
  return examples;
}

}  // namespace flopcast::gui
