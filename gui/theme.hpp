#pragma once
#include "engine/present/drawing/palette.hpp"
#include "gui/qt_text.hpp"

class QLabel;
class QLayout;
class QMenu;
class QWidget;

namespace flopcast::gui {

enum class Theme { light, dark };

void apply_theme(Theme theme);
Theme current_theme();
Inks current_inks();

// Widgets take their look from a role that the theme's style sheet names, such as "card", "heading" or "muted".
void set_role(QWidget* widget, const char* role);
// Plain text that wraps.
QLabel* make_label(const QString& text, const char* role = "");
// Deletes a layout's widgets, safely even from inside one of their own handlers.
void clear_layout(QLayout* layout);
// With its submenus, which QMenu::clear leaves behind.
void clear_menu(QMenu* menu);

}  // namespace flopcast::gui
