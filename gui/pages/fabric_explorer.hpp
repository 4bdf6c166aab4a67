#pragma once
#include <QWidget>

#include "engine/present/fabric_view.hpp"
#include "gui/qt_text.hpp"

class QHBoxLayout;
class QLabel;

namespace flopcast::gui {

// How far the reader has zoomed into a fabric. It outlives the widget, which new results replace.
struct FabricZoom {
  struct Step {
    FabricFocus focus;
    std::string name;
  };
  std::vector<Step> path;
  std::shared_ptr<const FabricMap> map;  // that the path is through
  // A click has changed the scenario since that map was made, so its faults are out of date.
  bool edited = false;
};

// A network that zooms from its tiers to one device's ports, where a click fails or repairs a cable or the switch.
class FabricExplorer : public QWidget {
 public:
  // The chart must have a fabric, and `zoom` must outlive the widget.
  FabricExplorer(const Chart& chart, FabricZoom& zoom);

  const Chart& chart() const { return view_.chart; }
  QWidget* picture() const;

 private:
  class Picture;

  void click(int node);
  void zoom_in(int node);
  void zoom_out_to(std::size_t depth);
  void show_focus();

  std::string title_;
  FabricZoom& zoom_;
  FabricView view_;
  QHBoxLayout* trail_;
  QLabel* hint_;
  Picture* picture_;
};

}  // namespace flopcast::gui
