#include "gui/pages/study_view.hpp"

#include <QBoxLayout>
#include <QGraphicsOpacityEffect>

#include "gui/pages/page_view.hpp"
#include "gui/work_indicator.hpp"

namespace flopcast::gui {
namespace {

bool invites_clicks(const Block& block) {
  const auto* chart = std::get_if<Chart>(&block);
  return chart != nullptr && std::ranges::any_of(chart->series, [](const Series& series) {
           return !series.points.empty() && series.points.front().row >= 0;
         });
}

// One page, with any chart to pick from just below the verdict, where no scrolling is needed.
Page one_page(const Answer& answer) {
  Page all{answer.title};
  for (const Page& page : answer.pages) all.blocks.insert(all.blocks.end(), page.blocks.begin(), page.blocks.end());
  if (!all.blocks.empty()) std::stable_partition(all.blocks.begin() + 1, all.blocks.end(), invites_clicks);
  return all;
}

}  // namespace

StudyView::StudyView(const QString& activity, const Dialogs& dialogs, bool answers_when_stopped)
    : controls_(new QVBoxLayout), page_(new PageView(dialogs)) {
  controls_->setContentsMargins(16, 12, 16, 0);
  controls_->setSpacing(8);
  auto* progress = new QHBoxLayout;
  progress->setContentsMargins(16, 0, 16, 0);
  progress->addWidget(new WorkIndicator(worker_, activity, [this, answers_when_stopped] {
    answers_when_stopped ? worker_.interrupt() : prompt("Stopped.");
  }));
  progress->addStretch();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(4);
  column->addLayout(controls_);
  column->addLayout(progress);
  column->addWidget(page_, 1);

  // Designs come in bursts, so they are drawn a few times a second.
  constexpr int between_redraws_ms = 300;
  redraw_tried_.setSingleShot(true);
  connect(&redraw_tried_, &QTimer::timeout, this, [this] { show_current(tried_.page()); });
  worker_.on_design_tried = [this](const TriedDesign& design) {
    const bool first = tried_.empty();
    tried_.add(design);
    if (first) return show_current(tried_.page());
    if (!redraw_tried_.isActive()) redraw_tried_.start(between_redraws_ms);
  };
  worker_.on_failure = [this](const std::vector<Problem>& problems) {
    show_current({"", {Findings{{Severity::error, "input", problems_text(problems).toStdString()}}}});
  };
}

Page StudyView::page_of(const Answer& answer) { return one_page(answer); }

void StudyView::show_current(Page page) {
  redraw_tried_.stop();
  page_->setGraphicsEffect(nullptr);
  page_->show_page(std::move(page));
}

void StudyView::run(Study study) {
  outcome_.reset();
  asked_ = true;
  tried_ = {};
  redraw_tried_.stop();
  // The last answer stays to be read, but must not pass for this one.
  auto* faded = new QGraphicsOpacityEffect(page_);
  faded->setOpacity(0.35);
  page_->setGraphicsEffect(faded);
  worker_.start([this, study = std::move(study)](Context& context, const Worker::Deliver& deliver) {
    deliver([this, outcome = core::run(study(), context)] {
      outcome_ = outcome;
      show_current(page_of(outcome.answer));
    });
  });
}

void StudyView::prompt(const QString& hint) {
  worker_.stop();
  outcome_.reset();
  asked_ = false;
  show_current({"", {Paragraph{hint.toStdString()}}});
}

}  // namespace flopcast::gui
