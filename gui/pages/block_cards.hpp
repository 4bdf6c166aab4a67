#pragma once
#include "engine/present/page.hpp"
#include "gui/dialogs.hpp"
#include "gui/pages/fabric_explorer.hpp"
#include "gui/pages/plot_view.hpp"

namespace flopcast::gui {

// A block as a widget. Tables and charts come with a menu that exports them; `dialogs` and `zoom` must outlive it.
QWidget* make_card(const Block& block, const Dialogs& dialogs, const OnPick& on_pick, FabricZoom& zoom);

}  // namespace flopcast::gui
