#pragma once
#include <QWidget>
#include <functional>

#include "gui/worker.hpp"

namespace flopcast::gui {

inline constexpr int noticeable_ms = 250;

// Shows a worker's progress and a Stop button, once a job has taken long enough to notice.
class WorkIndicator : public QWidget {
 public:
  WorkIndicator(Worker& worker, const QString& activity, const std::function<void()>& on_stop);
};

}  // namespace flopcast::gui
