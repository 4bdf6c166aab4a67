#include "gui/question_card.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "engine/io/scenario/scenario_file.hpp"
#include "gui/studies.hpp"
#include "gui/theme.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::gui {

QuestionCard::QuestionCard(const Question& question, std::shared_ptr<const Library> library, const OnAsk& on_ask)
    : question_(question),
      library_(std::move(library)),
      form_(new Form(draft_, state_, 1, RowLook::stacked)),
      other_problems_(make_label("", "problem")) {
  setObjectName(question.title);
  set_role(this, "card");
  auto* button = new QPushButton(question.button);
  button->setObjectName("ask " + question.title);
  button->setMinimumHeight(32);
  set_role(button, "own");
  connect(button, &QPushButton::clicked, this, [this, button, on_ask] {
    button->setFocus();  // which applies what is still being typed
    if (state_.problems.empty()) on_ask(draft_.document(), question_.route);
  });
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(14, 12, 14, 14);
  QLabel* title = make_label(question.title, "heading");
  title->setStyleSheet("font-size: 16px");
  column->addWidget(title);
  column->addWidget(make_label(question.summary, "muted"));
  column->addWidget(form_);
  column->addWidget(other_problems_);
  column->addStretch(1);
  column->addSpacing(4);
  column->addWidget(button);

  // With no origin, since no file holds it.
  draft_.start_from({parse_setting(question.scenario)});
  draft_.on_change = [this] { refresh(); };
  state_.catalog = library_->catalog;
  refresh();
}

// The form refers to members, so it goes first.
QuestionCard::~QuestionCard() {
  draft_.on_change = {};
  delete form_;
}

void QuestionCard::refresh() {
  SharedScenario resolved;
  state_.problems.clear();
  try {
    resolved = checked_scenario(draft_.document(), *library_);
  } catch (const InputError& error) {
    state_.problems = error.problems();
  }
  state_.settings = settings_of(draft_.document(), resolved ? &resolved->scenario : nullptr, state_.catalog);
  FormLines lines;
  std::vector<Problem> others = state_.problems;
  for (const auto& field : question_.fields) {
    lines.push_back({field.second, setting_at(state_.settings, field.first)});
    std::erase_if(others, [&field](const Problem& problem) {
      return problem.key == field.first || problem.key.starts_with(field.first + ".");
    });
  }
  form_->show_lines(lines);
  other_problems_->setText(problems_text(others));
  other_problems_->setVisible(!others.empty());
}

}  // namespace flopcast::gui
