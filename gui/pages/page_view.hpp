#pragma once
#include <QScrollArea>

#include "gui/pages/block_cards.hpp"

class QVBoxLayout;

namespace flopcast::gui {

// A page's blocks, in two columns that scroll.
class PageView : public QScrollArea {
 public:
  explicit PageView(const Dialogs& dialogs);

  OnPick on_pick;
  // New results for the same page keep the reader's place.
  void show_page(Page page);

 private:
  void changeEvent(QEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void restore_cards();
  void keep_edited_fabric(Page& next) const;
  void rebuild();

  const Dialogs& dialogs_;
  Page page_;
  FabricZoom zoom_;
  QVBoxLayout* rows_;
  int place_ = 0;
};

}  // namespace flopcast::gui
