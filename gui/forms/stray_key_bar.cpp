#include "gui/forms/stray_key_bar.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "gui/theme.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::gui {

StrayKeyBar::StrayKeyBar(Draft& draft, const Dialogs& dialogs)
    : draft_(draft), dialogs_(dialogs), lines_(new QVBoxLayout(this)) {
  set_role(this, "warning");
  lines_->setContentsMargins(0, 0, 0, 0);
  hide();
}

void StrayKeyBar::refresh() {
  constexpr std::size_t most_lines = 3;
  if (shown_ == draft_.stray_keys()) return;
  shown_ = draft_.stray_keys();
  clear_layout(lines_);
  for (std::size_t i = 0; i < std::min(shown_.size(), most_lines); ++i) add_line(shown_[i]);
  if (shown_.size() > most_lines)
    lines_->addWidget(make_label(QString("And %1 more.").arg(shown_.size() - most_lines)));
  setVisible(!shown_.empty());
}

void StrayKeyBar::add_line(const StrayKey& stray) {
  const QString key = qt(clipped(stray.key()));
  QLabel* label = make_label(QString("Unknown key %1, set to %2. The results leave it out.%3")
                                 .arg(key, qt(clipped(stray.value.brief(), 40)),
                                      stray.inherited ? " It is in a file that this one extends." : ""));
  label->setObjectName("unknown " + key);
  auto* line = new QHBoxLayout;
  lines_->addLayout(line);
  line->addWidget(label, 1);
  if (stray.inherited) return;
  const auto add_button = [&](const QString& text, const QString& name, auto mended) {
    auto* button = new QPushButton(text);
    button->setObjectName(name + " " + key);
    connect(button, &QPushButton::clicked, this, [this, stray, key, mended] {
      dialogs_.attempt([&] { draft_.replace(mended(draft_.document(), stray), "change of " + key); });
    });
    line->addWidget(button);
  };
  if (!stray.meant.empty()) add_button("Rename to " + qt(stray.meant), "rename", with_stray_renamed);
  add_button("Remove", "remove", with_stray_removed);
}

}  // namespace flopcast::gui
