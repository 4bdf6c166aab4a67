#pragma once
#include <QTimer>
#include <QWidget>
#include <optional>

#include "engine/present/tried_designs.hpp"
#include "gui/dialogs.hpp"
#include "gui/studies.hpp"
#include "gui/worker.hpp"

class QVBoxLayout;

namespace flopcast::gui {

class PageView;

// A tab that runs a study of its own, such as a comparison, and shows the answer below its controls.
class StudyView : public QWidget {
 public:
  // Stopping a study abandons it, unless it `answers_when_stopped` with what it has so far.
  StudyView(const QString& activity, const Dialogs& dialogs, bool answers_when_stopped = false);

  void run(Study study);
  // Stops any study, and shows a hint in place of an answer.
  void prompt(const QString& hint);
  bool busy() const { return worker_.busy(); }
  const std::optional<Outcome>& outcome() const { return outcome_; }
  // A study was asked for, and is under way or has failed.
  bool awaits_answer() const { return asked_ && !outcome_; }

 protected:
  // What to show of an answer that has just come.
  virtual Page page_of(const Answer& answer);

  QVBoxLayout* controls_;
  PageView* page_;

 private:
  void show_current(Page page);

  Worker worker_;
  TriedDesigns tried_;  // by the plan under way
  QTimer redraw_tried_;
  std::optional<Outcome> outcome_;
  bool asked_ = false;
};

}  // namespace flopcast::gui
