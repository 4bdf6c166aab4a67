#pragma once
#include "gui/tools/tool_view.hpp"

namespace flopcast::gui {

ToolView* make_check_view(const Workbench& bench);
ToolView* make_deploy_view(const Workbench& bench);
ToolView* make_collective_view(const Workbench& bench);
ToolView* make_exact_view(const Workbench& bench);
ToolView* make_sweep_view(const Workbench& bench);
ToolView* make_calibrate_view(const Workbench& bench);
ToolView* make_validate_view(const Workbench& bench);
ToolView* make_catalog_view(const Workbench& bench);

struct Tool {
  const char *title, *menu_item;
  ToolView* (*make)(const Workbench&);
  bool needs_scenario = true;
};

// In the order of the menu.
inline constexpr std::array all_tools{Tool{"Check", "&Check a cluster", make_check_view},
                                      Tool{"Deploy", "Order and &deploy", make_deploy_view},
                                      Tool{"Collectives", "Collective &table", make_collective_view},
                                      Tool{"Exact", "&Exact simulation", make_exact_view},
                                      Tool{"Sweep", "&Sweep a grid of designs", make_sweep_view},
                                      Tool{"Calibrate", "Cali&brate to measurements", make_calibrate_view},
                                      Tool{"Validate", "&Validate the model", make_validate_view, false},
                                      Tool{"Catalog", "Catalog of &parts", make_catalog_view, false}};

}  // namespace flopcast::gui
