#include "gui/pages/findings_card.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "gui/edit_target.hpp"
#include "gui/theme.hpp"

namespace flopcast::gui {
namespace {

QPushButton* remedy_button(const ScenarioEdit& remedy) {
  auto* button = new QPushButton(qt(remedy.label).replace('&', "&&"));
  button->setObjectName(qt(remedy.label));
  std::string tip;
  for (const auto& [key, text] : remedy.settings)
    tip.append(key).append(text == "null" ? " back to its default" : " = " + text).append("\n");
  button->setToolTip(literal(tip + "Edit > Undo takes it back."));
  QObject::connect(button, &QPushButton::clicked, button, [button, remedy] { request_edit(button, remedy); });
  return button;
}

QWidget* finding_row(const Finding& finding) {
  const std::string severity(name_of(finding.severity));
  QString text = qt(severity + ": " + finding.message);
  text[0] = text[0].toUpper();
  const bool plain = finding.remedies.empty();
  QLabel* message = make_label(text, plain ? severity.c_str() : finding.severity == Severity::error ? "problem" : "");
  message->setTextInteractionFlags(Qt::TextSelectableByMouse);
  if (plain) return message;

  auto* frame = new QFrame;
  set_role(frame, severity.c_str());
  auto* buttons = new QVBoxLayout;
  buttons->setSpacing(4);
  for (const ScenarioEdit& remedy : finding.remedies) buttons->addWidget(remedy_button(remedy));
  auto* row = new QHBoxLayout(frame);
  row->setContentsMargins(3, 0, 0, 0);  // as a label in a frame indents its text
  row->setSpacing(12);
  row->addWidget(message, 1);
  row->addLayout(buttons);
  return frame;
}

}  // namespace

QWidget* make_findings_card(const Findings& findings) {
  auto* list = new QWidget;
  auto* column = new QVBoxLayout(list);
  column->setContentsMargins(0, 0, 0, 0);
  for (const Finding& finding : findings) column->addWidget(finding_row(finding));
  return list;
}

}  // namespace flopcast::gui
