#pragma once
#include "engine/present/page.hpp"
#include "gui/qt_text.hpp"

class QWidget;

// What the Fleet page shows while the scenario has no work to simulate.
namespace flopcast::gui {

class ListDrawer;

// A button for each way to give it some. `lists` must outlive them.
QWidget* make_demand_offers(ListDrawer& lists);
// The page less its advice on which keys to write, for which those buttons stand.
Page without_keys_to_give(Page page);

}  // namespace flopcast::gui
