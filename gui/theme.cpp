#include "gui/theme.hpp"

#include <QApplication>
#include <QLabel>
#include <QLayout>
#include <QMenu>
#include <QStyle>

namespace flopcast::gui {
namespace {

struct Colors {
  Inks inks;
  Rgb window, field, accent, tint, danger;
};

constexpr Colors light{light_inks, 0xf3f5f8, 0xffffff, 0x0068a3, 0xe4f1f9, 0xb84300};
constexpr Colors dark{dark_inks, 0x171c23, 0x1a2028, 0x56b4e9, 0x1d3446, 0xff9a62};

constexpr const char* sheet = R"css(
*[role="card"] { background: @paper; border: 1px solid @grid; border-radius: 6px; }
QPushButton[role="card"]:hover, QPushButton[role="card"]:focus { border-color: @accent; }
*[role="panel"] { background: @paper; }
*[role="help"] { background: @paper; color: @muted; border-top: 1px solid @grid; padding: 8px 10px; }
*[role="title"] { font-size: 19px; font-weight: 600; }
*[role="figure"] { font-size: 20px; font-weight: 600; }
*[role="heading"] { font-weight: 600; }
*[role="muted"] { color: @muted; }
*[role="own"] { color: @accent; font-weight: 600; }
*[role="problem"] { color: @danger; }
*[role="verdict"] { background: @tint; border-left: 4px solid @accent; padding: 10px 12px; font-size: 15px; }
*[role="note"] { background: @paper; border-left: 4px solid #8c939d; padding: 6px 10px; }
*[role="warning"] { background: @paper; border-left: 4px solid #e69f00; padding: 6px 10px; }
*[role="error"] { background: @paper; color: @danger; border-left: 4px solid #d55e00; padding: 6px 10px; }
QComboBox[role="muted"] QAbstractItemView { color: @text; }
QLineEdit { border: 1px solid #908c939d; border-radius: 3px; padding: 2px; }
QLineEdit:focus { border-color: @accent; }
QCheckBox::indicator:unchecked { border: 1px solid @muted; border-radius: 2px; }
QToolButton { border: none; border-radius: 4px; padding: 2px 4px; }
QToolButton:hover, QToolButton:focus { background: @tint; }
QToolButton::menu-indicator { image: none; }
QTabBar::tab { color: @muted; padding: 8px 12px; border: none; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: @text; }
QTabBar::tab:selected { color: @accent; border-bottom-color: @accent; }
QScrollBar { background: transparent; border: none; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: #808c939d; border-radius: 3px; margin: 2px; min-width: 24px; min-height: 24px; }
QScrollBar::handle:vertical { min-width: 0; }
QScrollBar::handle:horizontal { min-height: 0; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSplitter::handle { background: @grid; }
QMenuBar, QStatusBar { background: @paper; }
QMenuBar { border-bottom: 1px solid @grid; }
QStatusBar { color: @muted; border-top: 1px solid @grid; }
QStatusBar::item { border: none; }
QToolTip { color: @text; background: @paper; border: 1px solid @muted; padding: 4px; }
)css";

QPalette palette_of(const Colors& colors) {
  QPalette palette{QColor(colors.inks.paper), QColor(colors.window)};
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, QColor(colors.inks.text));
    palette.setColor(QPalette::Disabled, role, QColor(colors.inks.muted));
  }
  palette.setColor(QPalette::Base, QColor(colors.field));
  palette.setColor(QPalette::PlaceholderText, QColor(colors.inks.muted));
  palette.setColor(QPalette::Highlight, QColor(colors.accent));
  palette.setColor(QPalette::HighlightedText, QColor(ink_on(colors.accent)));
  palette.setColor(QPalette::Link, QColor(colors.accent));
  return palette;
}

}  // namespace

void apply_theme(Theme theme) {
  const Colors& colors = theme == Theme::dark ? dark : light;
  QString text = sheet;
  for (const auto& [name, color] : {std::pair{"@text", colors.inks.text},
                                    {"@muted", colors.inks.muted},
                                    {"@grid", colors.inks.grid},
                                    {"@paper", colors.inks.paper},
                                    {"@accent", colors.accent},
                                    {"@tint", colors.tint},
                                    {"@danger", colors.danger}}) {
    text.replace(name, QColor(color).name());
  }
  if (qApp->styleSheet().isEmpty()) QApplication::setStyle("Fusion");  // once, since it lays out everything again
  QApplication::setPalette(palette_of(colors));
  qApp->setStyleSheet(text);
}

Theme current_theme() {
  return QApplication::palette().color(QPalette::Window).lightness() < 128 ? Theme::dark : Theme::light;
}

Inks current_inks() { return current_theme() == Theme::dark ? dark_inks : light_inks; }

void set_role(QWidget* widget, const char* role) {
  if (widget->property("role").toString() == role) return;
  widget->setProperty("role", role);
  if (!widget->testAttribute(Qt::WA_WState_Polished)) return;
  widget->style()->unpolish(widget);
  widget->style()->polish(widget);
  // Padding is only worked out again on this event.
  QEvent restyled(QEvent::StyleChange);
  QApplication::sendEvent(widget, &restyled);
}

QLabel* make_label(const QString& text, const char* role) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setWordWrap(true);
  set_role(label, role);
  return label;
}

void clear_layout(QLayout* layout) {
  while (QLayoutItem* item = layout->takeAt(0)) {
    if (QWidget* widget = item->widget()) {
      widget->hide();
      widget->deleteLater();
    }
    if (item->layout() != nullptr) clear_layout(item->layout());
    delete item;
  }
}

void clear_menu(QMenu* menu) {
  menu->clear();
  qDeleteAll(menu->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
}

}  // namespace flopcast::gui
