// The time from an edit in the form to the repainted Overview, and the longest that the window goes unresponsive.
#include <QApplication>
#include <QElapsedTimer>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPointer>
#include <QTemporaryDir>
#include <QThread>
#include <algorithm>
#include <cstdio>
#include "bench/stopwatch.hpp"
#include "engine/io/files/text_file.hpp"
#include "gui/screenshots.hpp"
#include "gui/theme.hpp"

namespace flopcast::gui {
namespace {

constexpr int edits = 15;

std::string scenario_text(int gpus) {
  return R"({"cluster": {"gpu": "h100-sxm", "gpus": )" + std::to_string(gpus) + R"(}, "model": "llama3-70b",
             "training": {"seq_len": 8192, "global_batch": )" +
         std::to_string(gpus) + R"(, "tokens": "2T",
             "layout": {"micro_batch": 1, "tp": 4, "pp": 4, "vpp": 5, "cp": 2, "ep": 1, "etp": 1, "zero": 1,
                        "sequence_parallel": true, "recompute": "none"}}})";
}

void type_into(MainWindow& window, const QString& key, int number) {
  auto* box = window.findChild<QLineEdit*>(key);
  box->setText(QString::number(number));
  box->setModified(true);
  QKeyEvent enter(QEvent::KeyPress, Qt::Key_Return, Qt::NoModifier);
  QApplication::sendEvent(box, &enter);
}

void report(const char* what, std::vector<double> ms, const char* limit) {
  std::ranges::sort(ms);
  std::printf("%-58s median %6.1f ms, worst %6.1f ms%s\n", what, ms[ms.size() / 2], ms.back(), limit);
}

// Each edit is a NIC speed not seen before, so the step is simulated anew.
void time_edits(MainWindow& window) {
  std::vector<double> wall, cpu;
  for (int edit = 0; edit < edits; ++edit) {
    const QPointer<QLabel> old_figure = window.findChild<QLabel*>("MFU");
    const core::Stopwatch watch;
    type_into(window, "cluster.fabric.nic_gbps", 200 + 10 * edit);
    const auto unchanged = [&old_figure] { return old_figure && old_figure->isVisible(); };
    wait_while([&] { return unchanged() && window.busy(); });
    if (unchanged()) throw std::runtime_error("the edit brought no new results");
    QApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    window.repaint();
    wall.push_back(1e3 * watch.wall());
    cpu.push_back(1e3 * watch.cpu());
    settle(window);
  }
  report("Edit to repainted Overview, 1,024 GPUs: wall time", wall, " (limit 200 ms)");
  report("  CPU time, of all threads", cpu, "");
}

void time_stalls(MainWindow& window) {
  std::vector<double> stalls;
  type_into(window, "cluster.fabric.nic_gbps", 300);
  while (window.busy()) {
    QElapsedTimer timer;
    timer.start();
    QApplication::processEvents();
    if (timer.nsecsElapsed() > 1'000'000) stalls.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
    QThread::msleep(1);
  }
  report("Time that the UI thread is held at once, 131,072 GPUs", stalls, "");
}

void run() {
  const QTemporaryDir folder;
  apply_theme(Theme::light);
  MainWindow window(standard_dialogs());
  window.show();
  for (const int gpus : {1024, 131072}) {
    const std::string path = folder.filePath("scenario.json").toStdString();
    write_file(path, scenario_text(gpus));
    window.draft().open_example(path);
    window.begin_scenario();
    settle(window);
    gpus == 1024 ? time_edits(window) : time_stalls(window);
  }
}

}  // namespace
}  // namespace flopcast::gui

int main(int argc, char** argv) {
  try {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    flopcast::gui::run();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
