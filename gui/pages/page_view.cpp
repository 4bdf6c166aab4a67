#include "gui/pages/page_view.hpp"

#include <QBoxLayout>
#include <QEvent>
#include <QScrollBar>

#include "engine/present/drawing/chart_drawing.hpp"
#include "gui/theme.hpp"

namespace flopcast::gui {

PageView::PageView(const Dialogs& dialogs) : dialogs_(dialogs), rows_(new QVBoxLayout) {
  setFrameShape(QFrame::NoFrame);
  setWidgetResizable(true);
  rows_->setContentsMargins(16, 12, 16, 16);
  rows_->setSpacing(10);
  auto* content = new QWidget;
  content->setLayout(rows_);
  setWidget(content);

  // A page is shorter until its slower charts arrive, so only the reader's own scrolling moves the place.
  QScrollBar* bar = verticalScrollBar();
  connect(bar, &QScrollBar::actionTriggered, this, [this, bar] { place_ = bar->sliderPosition(); });
  connect(bar, &QScrollBar::rangeChanged, this, [this, bar] { bar->setValue(place_); });
}

void PageView::show_page(Page page) {
  if (page.title != page_.title) verticalScrollBar()->setValue(place_ = 0);
  if (page.title == page_.title && zoom_.edited) keep_edited_fabric(page);
  page_ = std::move(page);
  rebuild();
}

// The figures arrive before the charts, and the picture that was clicked should not vanish in between.
void PageView::keep_edited_fabric(Page& next) const {
  const auto is_fabric = [](const Block& block) {
    return std::holds_alternative<Chart>(block) && std::get<Chart>(block).fabric;
  };
  const auto shown = std::ranges::find_if(page_.blocks, is_fabric);
  if (shown == page_.blocks.end() || std::ranges::any_of(next.blocks, is_fabric)) return;
  next.blocks.insert(next.blocks.begin() + std::min(shown - page_.blocks.begin(), std::ssize(next.blocks)), *shown);
}

// Restyling would lay out each table many times over, so the cards go at once, and come back when they are seen.
void PageView::changeEvent(QEvent* event) {
  QScrollArea::changeEvent(event);
  if (event->type() != QEvent::PaletteChange) return;
  clear_layout(rows_);
  QMetaObject::invokeMethod(this, [this] { restore_cards(); }, Qt::QueuedConnection);
}

void PageView::showEvent(QShowEvent* event) {
  QScrollArea::showEvent(event);
  restore_cards();
}

void PageView::restore_cards() {
  if (isVisible() && rows_->count() == 0) rebuild();
}

void PageView::rebuild() {
  clear_layout(rows_);
  const std::vector<bool> full = full_widths(page_);
  QHBoxLayout* row = nullptr;
  for (std::size_t i = 0; i < page_.blocks.size(); ++i) {
    if (row == nullptr) rows_->addLayout(row = new QHBoxLayout);
    QWidget* card = make_card(page_.blocks[i], dialogs_, on_pick, zoom_);
    row->addWidget(card, 1);
    card->show();
    // Charts take most of the room that a tall window has to spare.
    const bool stretches =
        std::holds_alternative<Chart>(page_.blocks[i]) && (row->count() == 1 || rows_->stretch(rows_->count() - 1) > 0);
    rows_->setStretchFactor(row, stretches ? 4 : 0);
    if (full[i] || row->count() == 2) row = nullptr;
  }
  rows_->addStretch(1);
}

}  // namespace flopcast::gui
