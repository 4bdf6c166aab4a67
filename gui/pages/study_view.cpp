#include "gui/pages/study_view.hpp"

#include <QBoxLayout>

#include "gui/pages/page_view.hpp"
#include "gui/work_indicator.hpp"
#include "models/scenario.hpp"
#include "models/schema/field.hpp"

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

StudyView::StudyView(const QString& activity, const Dialogs& dialogs)
    : controls_(new QVBoxLayout), page_(new PageView(dialogs)) {
  controls_->setContentsMargins(16, 12, 16, 0);
  controls_->setSpacing(8);
  auto* progress = new QHBoxLayout;
  progress->setContentsMargins(16, 0, 16, 0);
  progress->addWidget(new WorkIndicator(worker_, activity, [this] { prompt("Stopped."); }));
  progress->addStretch();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(4);
  column->addLayout(controls_);
  column->addLayout(progress);
  column->addWidget(page_, 1);

  worker_.on_failure = [this](const std::vector<Problem>& problems) {
    page_->show_page({"", {Findings{{Severity::error, "input", problems_text(problems).toStdString()}}}});
  };
}

void StudyView::run(Study study) {
  outcome_.reset();
  worker_.start([this, study = std::move(study)](Context& context, const Worker::Deliver& deliver) {
    deliver([this, outcome = study(context)] {
      outcome_ = outcome;
      page_->show_page(one_page(outcome.answer));
    });
  });
}

void StudyView::prompt(const QString& hint) {
  worker_.stop();
  outcome_.reset();
  page_->show_page({"", {Paragraph{hint.toStdString()}}});
}

QString problems_text(const std::vector<Problem>& problems) {
  constexpr std::size_t most_shown = 4;
  QStringList lines;
  for (std::size_t i = 0; i < std::min(problems.size(), most_shown); ++i) {
    const Problem& problem = problems[i];
    // A field has its row in the form, and a line number would be that of the file as it was opened.
    const bool is_field = Scenario::record().at_path(problem.key) != nullptr && !problem.key.empty();
    lines << qt(is_field ? problem.key + ": " + problem.message : problem.text());
  }
  if (problems.size() > most_shown) lines << QString("And %1 more.").arg(problems.size() - most_shown);
  return lines.join('\n');
}

}  // namespace flopcast::gui
