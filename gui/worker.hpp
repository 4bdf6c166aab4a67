#pragma once
#include <QObject>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/sim/core/context.hpp"
#include "gui/qt_text.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::gui {

// Runs one job at a time off the UI thread. A new job cancels the last, and nothing more is heard from that one.
class Worker {
 public:
  // Has the UI thread do something, unless the job is stale by then.
  using Deliver = std::function<void(std::function<void()>)>;
  using Job = std::function<void(Context&, const Deliver&)>;

  Worker();
  ~Worker();

  void start(Job job);
  void stop();
  // Cancels the job, but still hears what it delivers.
  void interrupt() { context_.cancel(); }
  bool busy() const { return busy_; }

  // Called on the UI thread.
  std::function<void(const std::vector<Problem>&)> on_failure;
  std::function<void(bool busy)> on_busy;
  std::function<void(const QString& task, int percent)> on_progress;
  std::function<void(const QString& best)> on_best_so_far;
  std::function<void(const TriedDesign& design)> on_design_tried;

 private:
  void replace_job(Job job);
  void serve();
  void run(const Job& job, int number);
  void set_busy(bool busy);

  QObject mailbox_;
  Context context_;
  bool busy_ = false;

  std::mutex mutex_;
  std::condition_variable wake_;
  Job waiting_;
  int latest_ = 0;  // the newest job's number, which only the UI thread changes
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace flopcast::gui
