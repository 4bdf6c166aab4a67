#pragma once
#include "gui/draft.hpp"
#include "gui/forms/form_state.hpp"
#include "gui/pages/study_view.hpp"

class QCheckBox;
class QComboBox;
class QHBoxLayout;
class QLabel;
class QPushButton;
class QTabBar;

namespace flopcast::gui {

// What a tool works with. What it refers to outlives the tool.
struct Workbench {
  Draft& draft;
  const FormState& form;
  const Value& results;  // of the last simulation, as its JSON has them
  SharedLibrary library;
  const Dialogs& dialogs;

  // What the studies are about.
  const Document& scenario() const { return draft.known(); }
};

// The page of one command: a row of controls, and the answer with a tab for each of its pages.
class ToolView : public StudyView {
 public:
  ToolView(const QString& activity, Workbench bench, bool answers_when_stopped = false);

  // By default the page follows the scenario, once it is on show.
  virtual void scenario_changed();
  // Returns whether the page has a use for a dropped file.
  virtual bool take_file(const QString& /*path*/) { return false; }

 protected:
  // Starts the study that the controls describe, or says what is needed for one.
  virtual void refresh() = 0;
  // The answer is about to be shown.
  virtual void answered(const Outcome& /*outcome*/) {}

  void ask(Study study);
  void offer(const QString& hint);
  // For the next study to tell things through. They are shown with its answer.
  Notify listener();
  void tell(const QString& message);

  // Each goes in `row_`, under its text or name as its object's name.
  QPushButton* add_button(const QString& text, const std::function<void()>& action);
  // Likewise, for one that is enabled only while there is an answer. It is given a copy, which outlasts any dialog.
  QPushButton* add_answer_button(const QString& text, const std::function<void(const Outcome&)>& action);
  // These refresh the page when the user changes them. A picker's items have their text as their data.
  QComboBox* add_picker(const QString& name, const QStringList& items);
  QCheckBox* add_switch(const QString& text, bool checked = false);
  static void fill(QComboBox* picker, const QStringList& items);

  Workbench bench_;
  QHBoxLayout* row_;

 private:
  void showEvent(QShowEvent* event) override;
  Page page_of(const Answer& answer) final;
  Page chosen_page(const Answer& answer) const;
  void withdraw_answer();

  QLabel* notice_;
  QTabBar* sections_;
  QList<QPushButton*> answer_buttons_;
  std::shared_ptr<QStringList> heard_;  // the study's until it has answered
  bool stale_ = true;
};

}  // namespace flopcast::gui
