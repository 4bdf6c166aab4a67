#pragma once
#include "gui/main_window.hpp"

namespace flopcast::gui {

// Handles events for as long as the condition holds.
void wait_while(const std::function<bool()>& condition);
// Handles events until every result has arrived and is laid out.
void settle(MainWindow& window);

// Saves each page of the open scenario, if there is one, and the gallery, as PNG files named after them. Compare shows
// InfiniBand against RoCE, and Plan a search if the scenario has limits. Throws std::system_error.
void save_screenshots(MainWindow& window, const QString& folder);

}  // namespace flopcast::gui
