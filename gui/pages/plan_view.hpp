#pragma once
#include "gui/forms/settings_panel.hpp"
#include "gui/pages/study_view.hpp"
#include "models/schema/library.hpp"

namespace flopcast::gui {

// Limits in, designs out. A click on a design makes it the draft.
class PlanView : public StudyView {
 public:
  // `state` must outlive the view.
  PlanView(Draft& draft, const FormState& state, std::shared_ptr<const Library> library, const Dialogs& dialogs);

  std::function<void()> on_opened;

  void search();
  void refresh();
  // The draft has changed. A search is too slow to follow each edit, so its answer stays, marked as older.
  void invalidate();
  void forget();

 private:
  Page page_of(const Answer& answer) override;
  void open_design(int row);
  bool edited_since_search() const;

  Draft& draft_;
  const Dialogs& dialogs_;
  Value searched_;  // the draft's own settings at the last search
  const FormState& state_;
  std::shared_ptr<const Library> library_;
  Form* form_;
  QCheckBox* show_all_;
  QLabel* note_;
};

}  // namespace flopcast::gui
