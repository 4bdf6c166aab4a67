#pragma once
#include "gui/draft.hpp"
#include "gui/forms/form_state.hpp"
#include "gui/pages/study_view.hpp"
#include "models/schema/library.hpp"

class QHBoxLayout;
class QPushButton;

namespace flopcast::gui {

class VariationList;

// The draft beside copies of it that were kept, other files, or its own variations. It follows edits while on show.
class CompareView : public StudyView {
 public:
  // `state` must outlive the view.
  CompareView(Draft& draft, const FormState& state, std::shared_ptr<const Library> library, const Dialogs& dialogs);

  // The draft has changed.
  void invalidate();
  void forget();
  void add_file(const QString& path);
  void advise();
  // KEY=A,B, with semicolons between several, in place of whatever is being varied.
  void vary(const QString& text);

 private:
  struct Kept {
    QString name;
    Document document;
  };
  void showEvent(QShowEvent* event) override;
  void keep(Kept design);
  void list_kept();

  Draft& draft_;
  const FormState& state_;
  std::shared_ptr<const Library> library_;
  const Dialogs& dialogs_;
  std::vector<Kept> kept_;
  int duplicates_ = 0;
  QHBoxLayout* kept_row_;
  QPushButton* fabrics_;
  VariationList* variations_;
  bool advising_ = false;
  bool stale_ = true;
};

}  // namespace flopcast::gui
