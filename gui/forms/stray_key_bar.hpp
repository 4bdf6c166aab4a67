#pragma once
#include <QFrame>

#include "gui/dialogs.hpp"
#include "gui/draft.hpp"

class QVBoxLayout;

namespace flopcast::gui {

// Marks each of the draft's unknown keys, with buttons that mend it.
class StrayKeyBar : public QFrame {
 public:
  StrayKeyBar(Draft& draft, const Dialogs& dialogs);

  void refresh();

 private:
  void add_line(const StrayKey& stray);

  Draft& draft_;
  const Dialogs& dialogs_;
  QVBoxLayout* lines_;
  std::vector<StrayKey> shown_;
};

}  // namespace flopcast::gui
