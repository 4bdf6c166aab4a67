#include "gui/drops.hpp"

#include <QDropEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QRegularExpression>
#include <QWidget>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::gui {
namespace {

class DropFilter : public QObject {
 public:
  DropFilter(QWidget* window, std::function<void(const QString&)> take) : QObject(window), take_(std::move(take)) {}

 private:
  bool eventFilter(QObject* /*window*/, QEvent* event) override {
    if (event->type() != QEvent::DragEnter && event->type() != QEvent::Drop) return false;
    auto* drop = static_cast<QDropEvent*>(event);
    QStringList paths;
    for (const QUrl& url : drop->mimeData()->urls()) {
      if (url.isLocalFile()) paths << url.toLocalFile();
    }
    if (paths.isEmpty()) return false;
    // A move would have the file manager delete the file.
    drop->setDropAction(Qt::CopyAction);
    drop->accept();
    // Queued, since the program that the files came from waits for this event, and a dialog may follow.
    if (event->type() == QEvent::Drop)
      QMetaObject::invokeMethod(this, [this, paths] { take_all(paths); }, Qt::QueuedConnection);
    return true;
  }

  void take_all(QStringList paths) const {
    std::stable_partition(paths.begin(), paths.end(), looks_like_scenario);
    for (const QString& path : paths) take_(path);
  }

  std::function<void(const QString&)> take_;
};

}  // namespace

void accept_dropped_files(QWidget* window, std::function<void(const QString& path)> take) {
  window->setAcceptDrops(true);
  window->installEventFilter(new DropFilter(window, std::move(take)));
}

bool looks_like_scenario(const QString& path) {
  const QFileInfo file(path);
  if (!file.isFile() || !file.suffix().startsWith("json", Qt::CaseInsensitive)) return false;
  try {
    return qt(read_text(path.toStdString(), most_json_bytes))
        .contains(QRegularExpression(R"re("(cluster|extends)"\s*:)re"));
  } catch (const InputError&) {
    return false;  // too large for one, or not text
  }
}

}  // namespace flopcast::gui
