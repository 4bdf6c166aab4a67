#pragma once
#include <QPushButton>
#include <functional>

#include "gui/qt_text.hpp"

namespace flopcast::gui {

// A button that names what is ticked, over a menu that stays open while several are.
class TickList : public QPushButton {
 public:
  TickList();

  using Ids = std::vector<std::string>;
  std::function<void(const Ids& ticked)> on_tick;

  // Whatever is ticked is listed too, so that it can be unticked. `blank` stands for none.
  void show_ticks(Ids choices, Ids ticked, const std::function<QString(const std::string&)>& name_of,
                  const QString& blank);
  QSize minimumSizeHint() const override { return {60, QPushButton::minimumSizeHint().height()}; }
  QSize sizeHint() const override { return {130, QPushButton::sizeHint().height()}; }

 private:
  void paintEvent(QPaintEvent* event) override;
  void toggle(const std::string& id);

  Ids choices_, ticked_;
};

}  // namespace flopcast::gui
