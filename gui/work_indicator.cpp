#include "gui/work_indicator.hpp"

#include <QHBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QTimer>
#include <QToolButton>

#include "gui/theme.hpp"

namespace flopcast::gui {

WorkIndicator::WorkIndicator(Worker& worker, const QString& activity, const std::function<void()>& on_stop) {
  setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Preferred);
  QLabel* task = make_label(activity, "muted");
  task->setWordWrap(false);
  QLabel* best = make_label("", "muted");
  best->setObjectName("best so far");
  best->setTextFormat(Qt::PlainText);
  best->setWordWrap(false);
  auto* bar = new QProgressBar;
  bar->setFixedSize(140, 10);
  bar->setTextVisible(false);
  auto* stop = new QToolButton;
  stop->setObjectName("stop");
  stop->setText("Stop");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 16, 0);
  for (QWidget* part : std::initializer_list<QWidget*>{best, task, bar, stop}) row->addWidget(part);
  hide();

  auto* delay = new QTimer(this);
  delay->setSingleShot(true);
  connect(delay, &QTimer::timeout, this, [this, &worker] { setVisible(worker.busy()); });
  connect(stop, &QToolButton::clicked, this, on_stop);
  worker.on_busy = [this, task, best, bar, delay, activity](bool busy) {
    best->clear();
    task->setText(activity);
    bar->setRange(0, 0);
    busy ? delay->start(noticeable_ms) : hide();
  };
  worker.on_best_so_far = [best](const QString& text) { best->setText("Best so far: " + text); };
  worker.on_progress = [task, bar](const QString& name, int percent) {
    task->setText(name);
    bar->setRange(0, 100);
    bar->setValue(percent);
  };
}

}  // namespace flopcast::gui
