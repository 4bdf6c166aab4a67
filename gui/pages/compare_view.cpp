#include "gui/pages/compare_view.hpp"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>

#include "engine/io/scenario/scenario_file.hpp"
#include "gui/studies.hpp"

namespace flopcast::gui {

CompareView::CompareView(Draft& draft, std::shared_ptr<const Library> library, const Dialogs& dialogs)
    : StudyView("Comparing", dialogs),
      draft_(draft),
      library_(std::move(library)),
      dialogs_(dialogs),
      variation_(new QLineEdit) {
  auto* row = new QHBoxLayout;
  const auto add_button = [this, row](const QString& text, const std::function<void()>& action) {
    auto* button = new QPushButton(text);
    button->setObjectName(text);
    connect(button, &QPushButton::clicked, this, action);
    row->addWidget(button);
  };
  add_button("Duplicate this design", [this] { keep(draft_.document()); });
  add_button("InfiniBand against RoCE", [this] { vary("cluster.fabric.transport=infiniband,roce"); });
  add_button("What to fix first", [this] { advise(); });
  add_button("Add a file...", [this] { add_file(); });
  row->addWidget(variation_, 1);
  add_button("Clear", [this] { vary(""); });
  controls_->addLayout(row);

  variation_->setObjectName("vary");
  variation_->setPlaceholderText("Vary: cluster.gpus=256,512");
  variation_->setToolTip("KEY=A,B, with semicolons between several keys");
  connect(variation_, &QLineEdit::editingFinished, this, [this] {
    advising_ = advising_ && variation_->text().isEmpty();
    invalidate();
  });
}

void CompareView::keep(Document document) {
  advising_ = false;
  variation_->clear();
  kept_.push_back(std::move(document));
  invalidate();
}

void CompareView::add_file() {
  const QString path = dialogs_.file_to_open("Compare with", "Scenarios (*.json)");
  if (!path.isEmpty()) dialogs_.attempt([&] { keep(load_document(path.toStdString())); });
}

void CompareView::advise() {
  advising_ = true;
  variation_->clear();
  invalidate();
}

void CompareView::vary(const QString& text) {
  advising_ = false;
  kept_.clear();
  variation_->setText(text);
  invalidate();
}

void CompareView::invalidate() {
  stale_ = !isVisible();
  const std::string variation = variation_->text().trimmed().toStdString();
  if (stale_) return prompt("");
  if (advising_) return run(advice(draft_.document(), library_));
  if (kept_.empty() && variation.empty()) {
    return prompt(
        "Duplicate this design to keep a copy, then change it in the form: both are shown, with what differs "
        "and what it is worth. Or vary one setting, or add another scenario's file.");
  }
  std::vector<Document> designs = kept_;
  designs.push_back(draft_.document());
  run(comparison(designs, variation, library_));
}

void CompareView::showEvent(QShowEvent* /*event*/) {
  if (stale_) invalidate();
}

}  // namespace flopcast::gui
