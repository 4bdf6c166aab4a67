#pragma once

class QWidget;

// What the Fleet page shows while the scenario has no work to simulate.
namespace flopcast::gui {

class ListDrawer;

// A button for each way to give it some. `lists` must outlive them.
QWidget* make_demand_offers(ListDrawer& lists);

}  // namespace flopcast::gui
