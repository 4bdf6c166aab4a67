#include "gui/pages/compare_view.hpp"

#include <QBoxLayout>
#include <QFileInfo>
#include <QPushButton>
#include <QToolButton>

#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/variation_reader.hpp"
#include "gui/pages/variation_list.hpp"
#include "gui/studies.hpp"
#include "gui/theme.hpp"

namespace flopcast::gui {

CompareView::CompareView(Draft& draft, const FormState& state, std::shared_ptr<const Library> library,
                         const Dialogs& dialogs)
    : StudyView("Comparing", dialogs),
      draft_(draft),
      state_(state),
      library_(std::move(library)),
      dialogs_(dialogs),
      kept_row_(new QHBoxLayout),
      variations_(new VariationList(state)) {
  auto* row = new QHBoxLayout;
  const auto add_button = [this, row](const QString& text, const std::function<void()>& action) {
    auto* button = new QPushButton(text);
    button->setObjectName(text);
    connect(button, &QPushButton::clicked, this, action);
    row->addWidget(button);
    return button;
  };
  row->addWidget(variations_->make_button());
  variations_->on_change = [this] {
    advising_ = false;
    invalidate();
  };
  add_button("Duplicate this design", [this] { keep({QString("Duplicate %1").arg(++duplicates_), draft_.known()}); });
  fabrics_ = add_button("InfiniBand against RoCE", [this] { vary("cluster.fabric.transport=infiniband,roce"); });
  add_button("What to fix first", [this] { advise(); });
  add_button("Add a file...", [this] { add_file(dialogs_.file_to_open("Compare with", "Scenarios (*.json)")); });
  row->addStretch(1);
  add_button("Clear", [this] { forget(); });
  controls_->addLayout(row);
  controls_->addLayout(kept_row_);
  controls_->addWidget(variations_);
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
  variations_->clear();
  invalidate();
}

void CompareView::vary(const QString& text) {
  advising_ = false;
  variations_->clear();
  for (const QString& each : text.split(';', Qt::SkipEmptyParts))
    variations_->add(each.section('=', 0, 0).trimmed().toStdString(),
                     listed_values(each.section('=', 1).toStdString(), ""));
  invalidate();
}

void CompareView::invalidate() {
  stale_ = !isVisible();
  if (stale_) return prompt("");
  fabrics_->setVisible(!state_.settings.empty() && applies(state_.settings, "cluster.fabric"));
  const std::vector<std::string> variations = variations_->variations();
  if (advising_) return run(study_of<AdviseRequest>(draft_.known(), library_));
  if (kept_.empty() && variations.empty()) {
    return prompt(
        "Vary a setting to see its values side by side, with what differs and what it is worth. Or duplicate this "
        "design to keep a copy, and then change it in the form.");
  }
  std::vector<Document> designs;
  std::ranges::transform(kept_, std::back_inserter(designs), &Kept::document);
  designs.push_back(draft_.known());
  run(comparison(designs, variations, library_));
}

void CompareView::showEvent(QShowEvent* /*event*/) {
  if (stale_) invalidate();
}

}  // namespace flopcast::gui
