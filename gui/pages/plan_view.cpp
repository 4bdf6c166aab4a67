#include "gui/pages/plan_view.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QPushButton>

#include "gui/pages/page_view.hpp"
#include "gui/studies.hpp"
#include "gui/theme.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::gui {

PlanView::PlanView(Draft& draft, const FormState& state, std::shared_ptr<const Library> library, const Dialogs& dialogs)
    : StudyView("Searching", dialogs, true),
      draft_(draft),
      dialogs_(dialogs),
      state_(state),
      library_(std::move(library)),
      form_(new Form(draft, state, 3)),
      show_all_(new QCheckBox("Show all limits")),
      note_(make_label("", "muted")) {
  auto* button = new QPushButton("Find designs");
  button->setObjectName("find designs");
  auto* row = new QHBoxLayout;
  row->addWidget(button);
  auto* winner = new QPushButton("Open the winner");
  winner->setObjectName("open the winner");
  connect(winner, &QPushButton::clicked, this, [this] {
    if (!outcome() && !busy()) note_->setText("Find designs first.");
    open_design(0);
  });
  row->addWidget(winner);
  row->addWidget(note_, 1);
  row->addWidget(show_all_);
  controls_->addWidget(form_);
  controls_->addLayout(row);
  connect(button, &QPushButton::clicked, this, [this] { search(); });
  connect(show_all_, &QCheckBox::toggled, this, [this] { refresh(); });
  page_->on_pick = [this](int design) { open_design(design); };
}

void PlanView::search() {
  prompt("");
  searched_ = draft_.known().own;
  run(study_of<PlanRequest>(draft_.known(), library_));
  invalidate();
}

void PlanView::refresh() {
  const auto limits = std::ranges::find(state_.settings, "plan", &Setting::key);
  if (limits == state_.settings.end()) return;
  FormLines lines = tree_lines(limits->children, {});
  std::erase_if(lines, [this](const FormLine& line) {
    const std::string& key = line.setting->key;
    const bool usual = (line.setting->field->rules.primary && applies(state_.settings, key)) ||
                       (key == "plan.transports" && applies(state_.settings, "training")) ||
                       (key == "plan.max_wait_hours" && is_set(state_.settings, "demand.jobs"));
    return !show_all_->isChecked() && !usual && line.setting->given.is(Value::Type::null);
  });
  for (FormLine& line : lines) line.foldable = false;
  form_->show_lines(lines);
}

bool PlanView::edited_since_search() const {
  const Value& now = draft_.known().own;
  const auto is_open = [&now](const auto& design) { return design.scenario->document.own == now; };
  return now != searched_ && !(outcome() && std::ranges::any_of(outcome()->designs, is_open));
}

void PlanView::invalidate() {
  if (!outcome() && !busy()) return;
  const bool has_designs = outcome() && !outcome()->designs.empty();
  note_->setText(edited_since_search() ? "The scenario has changed since this search."
                 : has_designs         ? "Click a point to open that design. Undo brings this one back."
                                       : "");
}

Page PlanView::page_of(const Answer& answer) {
  invalidate();
  return StudyView::page_of(answer);
}

void PlanView::forget() {
  note_->clear();
  prompt("Set a deadline, a budget or a power limit, and find the cheapest clusters that meet them.");
}

void PlanView::open_design(int row) {
  if (!outcome() || row >= std::ssize(outcome()->designs)) return;
  const Document design = outcome()->designs[row].scenario->document;
  if (edited_since_search() &&
      !dialogs_.confirm("This design lacks the changes that you have made since the search. Open it all the same?"))
    return;
  draft_.replace(design, "opening of a planned design");
  draft_.ask_where();
  on_opened();
}

}  // namespace flopcast::gui
