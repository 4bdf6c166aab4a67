#include "gui/forms/tick_list.hpp"

#include <QKeyEvent>
#include <QMenu>
#include <QStyleOptionComboBox>
#include <QStylePainter>

#include "gui/theme.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::gui {
namespace {

class LingeringMenu : public QMenu {
 public:
  using QMenu::QMenu;

 private:
  void mouseReleaseEvent(QMouseEvent* event) override {
    QAction* action = actionAt(event->position().toPoint());
    action != nullptr ? action->trigger() : QMenu::mouseReleaseEvent(event);
  }
  void keyPressEvent(QKeyEvent* event) override {
    event->key() == Qt::Key_Space&& activeAction() != nullptr ? activeAction() -> trigger()
                                                              : QMenu::keyPressEvent(event);
  }
};

}  // namespace

TickList::TickList() {
  setMenu(new LingeringMenu(this));
  setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

void TickList::show_ticks(Ids choices, Ids ticked, const std::function<QString(const std::string&)>& name_of,
                          const QString& blank) {
  for (std::string& id : ticked) {
    const auto known = std::ranges::find(choices, normalized(id), normalized);
    if (known == choices.end()) {
      choices.push_back(id);
    } else {
      id = *known;
    }
  }
  ticked_ = std::move(ticked);
  if (choices != choices_) {
    choices_ = std::move(choices);
    // Later, since one of them may have caused this.
    for (QAction* action : menu()->actions()) {
      menu()->removeAction(action);
      action->deleteLater();
    }
    for (const std::string& id : choices_) {
      QAction* action = menu()->addAction(name_of(id).replace('&', "&&"), this, [this, id] { toggle(id); });
      action->setCheckable(true);
      action->setData(qt(id));
    }
  }
  QStringList names;
  for (QAction* action : menu()->actions()) {
    action->setChecked(std::ranges::count(ticked_, action->data().toString().toStdString()) > 0);
    if (action->isChecked()) names << action->text();
  }
  setText(names.isEmpty() ? blank : names.join(", "));
  set_role(this, names.isEmpty() ? "muted" : "");
}

void TickList::toggle(const std::string& id) {
  Ids ticked = ticked_;
  if (std::erase(ticked, id) == 0) ticked.push_back(id);
  on_tick(ticked);
}

// It looks like the lists beside it, and shortens its text to fit.
void TickList::paintEvent(QPaintEvent* /*event*/) {
  QStylePainter painter(this);
  QStyleOptionComboBox box;
  box.initFrom(this);
  painter.drawComplexControl(QStyle::CC_ComboBox, box);
  const QRect room = rect().adjusted(5, 0, -20, 0);
  painter.setPen(property("role") == "muted" ? QColor(current_inks().muted) : QColor(current_inks().text));
  painter.drawText(room, Qt::AlignVCenter,
                   fontMetrics().elidedText(text().replace("&&", "&"), Qt::ElideRight, room.width()));
}

}  // namespace flopcast::gui
