#pragma once
#include <functional>

#include "engine/present/chart.hpp"
#include "gui/qt_text.hpp"

class QWidget;

namespace flopcast::gui {

// Takes the `row` of a point that was clicked.
using OnPick = std::function<void(int row)>;

// Lines, points or bars, drawn by Qt Charts, with the ticks and marks that reports have.
QWidget* make_plot_view(const Chart& chart, const OnPick& on_pick);

}  // namespace flopcast::gui
