#include "gui/pages/compare_view.hpp"

#include <QBoxLayout>
#include <QFileInfo>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

#include "engine/io/scenario/scenario_file.hpp"
#include "gui/studies.hpp"
#include "gui/theme.hpp"

namespace flopcast::gui {

CompareView::CompareView(Draft& draft, std::shared_ptr<const Library> library, const Dialogs& dialogs)
    : StudyView("Comparing", dialogs),
      draft_(draft),
      library_(std::move(library)),
      dialogs_(dialogs),
      kept_row_(new QHBoxLayout),
      variation_(new QLineEdit) {
  auto* row = new QHBoxLayout;
  const auto add_button = [this, row](const QString& text, const std::function<void()>& action) {
    auto* button = new QPushButton(text);
    button->setObjectName(text);
    connect(button, &QPushButton::clicked, this, action);
    row->addWidget(button);
  };
  add_button("Duplicate this design",
             [this] { keep({QString("Duplicate %1").arg(++duplicates_), draft_.document()}); });
  add_button("InfiniBand against RoCE", [this] { vary("cluster.fabric.transport=infiniband,roce"); });
  add_button("What to fix first", [this] { advise(); });
  add_button("Add a file...", [this] { add_file(dialogs_.file_to_open("Compare with", "Scenarios (*.json)")); });
  row->addWidget(variation_, 1);
  add_button("Clear", [this] { forget(); });
  controls_->addLayout(row);
  controls_->addLayout(kept_row_);

  variation_->setObjectName("vary");
  variation_->setPlaceholderText("Vary: cluster.gpus=256,512");
  variation_->setToolTip("KEY=A,B, with semicolons between several keys");
  connect(variation_, &QLineEdit::editingFinished, this, [this] {
    advising_ = advising_ && variation_->text().isEmpty();
    invalidate();
  });
}

void CompareView::keep(Kept design) {
  kept_.push_back(std::move(design));
  list_kept();
  vary("");
}

void CompareView::list_kept() {
  clear_layout(kept_row_);
  for (std::ptrdiff_t i = 0; i < std::ssize(kept_); ++i) {
    auto* button = new QToolButton;
    button->setText(QString(kept_[i].name).replace('&', "&&") + "  ×");
    button->setObjectName("remove " + kept_[i].name);
    button->setToolTip("Remove this design from the comparison");
    // Queued, since listing again deletes the button.
    connect(
        button, &QToolButton::clicked, this,
        [this, i] {
          if (i < std::ssize(kept_)) kept_.erase(kept_.begin() + i);
          list_kept();
          invalidate();
        },
        Qt::QueuedConnection);
    kept_row_->addWidget(button);
  }
  if (!kept_.empty()) kept_row_->addStretch();
}

void CompareView::forget() {
  kept_.clear();
  duplicates_ = 0;
  list_kept();
  vary("");
}

void CompareView::add_file(const QString& path) {
  if (!path.isEmpty()) dialogs_.attempt([&] { keep({QFileInfo(path).fileName(), load_document(path.toStdString())}); });
}

void CompareView::advise() {
  advising_ = true;
  variation_->clear();
  invalidate();
}

void CompareView::vary(const QString& text) {
  advising_ = false;
  variation_->setText(text);
  invalidate();
}

void CompareView::invalidate() {
  stale_ = !isVisible();
  const std::string variation = variation_->text().trimmed().toStdString();
  if (stale_) return prompt("");
  if (advising_) return run(study_of<AdviseRequest>(draft_.document(), library_));
  if (kept_.empty() && variation.empty()) {
    return prompt(
        "Duplicate this design to keep a copy, then change it in the form: both are shown, with what differs "
        "and what it is worth. Or vary one setting, or add another scenario's file.");
  }
  std::vector<Document> designs;
  std::ranges::transform(kept_, std::back_inserter(designs), &Kept::document);
  designs.push_back(draft_.document());
  run(comparison(designs, variation, library_));
}

void CompareView::showEvent(QShowEvent* /*event*/) {
  if (stale_) invalidate();
}

}  // namespace flopcast::gui
