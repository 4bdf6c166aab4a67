#include <QtTest/qtestmouse.h>

#include <QWheelEvent>

#include "engine/io/files/text_file.hpp"
#include "engine/present/drawing/chart_drawing.hpp"
#include "gui/pages/fabric_explorer.hpp"
#include "gui/pages/painting.hpp"
#include "gui/screenshots.hpp"
#include "models/fabric/cable_list.hpp"
#include "tests/gui/desk.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::gui {
namespace {

struct AtTheFabric : Desk {
  AtTheFabric() {
    open(path);
    show_page("Fabric");
  }

  const Chart& shown() const { return dynamic_cast<FabricExplorer*>(find("fabric explorer"))->chart(); }

  // Of the box whose tooltip starts so.
  QPoint middle_of(const std::string& tip) const {
    const QWidget* picture = find("network");
    for (const Primitive& shape : draw(shown(), {1.0 * picture->width(), 1.0 * picture->height()})) {
      if (const auto* box = std::get_if<Box>(&shape); box != nullptr && box->tip.starts_with(tip))
        return rect_of(box->area).center().toPoint();
    }
    throw std::runtime_error("the fabric shows no " + tip);
  }

  void click_box(const std::string& tip) {
    QTest::mouseClick(find("network"), Qt::LeftButton, {}, middle_of(tip));
    settle(window());
  }

  void turn_wheel(QPoint at, int angle) {
    QWheelEvent turn(at, at, {}, {0, angle}, Qt::NoButton, Qt::ControlModifier, Qt::NoScrollPhase, false);
    QApplication::sendEvent(find("network"), &turn);
    settle(window());
  }

  // In the topology that a simulation of the saved file routes over.
  std::vector<std::string> dead_cables() {
    choose("Save");
    const Cluster cluster = scenario_of(read_text(path)).cluster;
    const CableList list = cable_list(cluster, Topology(cluster));
    std::vector<std::string> dead;
    for (const Cable& cable : list.cables) {
      if (cable.speed == 0) dead.push_back(list.devices[cable.from].name + " to " + list.devices[cable.to].name);
    }
    return dead;
  }

  std::ptrdiff_t failed_links() const {
    return std::ranges::count(shown().edges, Health::failed, &NetworkEdge::health);
  }

  std::string path = folder.write("pod.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 256,
    "host_names": "gpu{node:001}", "fabric": {"switch_ports": 24}}})");
};

}  // namespace

TEST_CASE_METHOD(AtTheFabric, "A click on a port fails the cable that the simulation then has dead",
                 "[gui][pictures]") {
  click_box("leaf2-3\n");
  CHECK(text("fabric focus") == "leaf2-3");
  click_box("leaf3\n");
  click_box("leaf3 p8/1 to spine2 ");
  CHECK(text("fabric focus") == "leaf3");
  CHECK(failed_links() == 1);
  CHECK(dead_cables() == std::vector<std::string>{"leaf3 to spine2"});

  click("leaf2-3");
  CHECK(failed_links() == 1);
  click("Whole fabric");
  CHECK(failed_links() == 1);

  click_box("leaf2-3\n");
  click_box("leaf3\n");
  click_box("leaf3 p8/1 to spine2 ");
  CHECK(failed_links() == 0);
  CHECK(dead_cables().empty());
}

TEST_CASE_METHOD(AtTheFabric, "A failed switch is one step of undo, and a second click waits for it",
                 "[gui][pictures]") {
  click_box("spine0\n");
  const QPoint bar = middle_of("spine0\n");
  for (int i = 0; i < 2; ++i) QTest::mouseClick(find("network"), Qt::LeftButton, {}, bar);
  settle(window());
  CHECK(shown().nodes.front().health == Health::failed);
  choose("Undo");
  CHECK(text("fabric focus") == "spine0");
  CHECK(failed_links() == 0);
}

TEST_CASE_METHOD(AtTheFabric, "The wheel zooms to a host by its name, and another fabric starts from the top",
                 "[gui][pictures]") {
  turn_wheel(middle_of("gpu001-002\n"), 120);
  turn_wheel(middle_of("gpu002\n"), 120);
  CHECK(text("fabric focus") == "gpu002");
  CHECK(shown().edges.size() == 8);
  turn_wheel({}, -120);
  CHECK(text("fabric focus") == "gpu001-002");
  type("cluster.gpus", "16");
  CHECK(text("fabric focus") == "Whole fabric");
}

TEST_CASE_METHOD(Desk, "A plan's points are drawn before its answer", "[gui][pictures]") {
  open(folder.write("plan.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "model": "llama3-8b",
    "training": {"tokens": "10B", "global_batch": 64},
    "plan": {"deadline_days": 30, "max_gpus": 16, "gpu_types": ["h100-sxm"]}})"));
  show_page("Plan");
  struct PlotWatcher : QObject {
    std::vector<std::string> titles;
    bool eventFilter(QObject* watched, QEvent* event) override {
      if (event->type() == QEvent::Show && watched->objectName() == "plot")
        titles.push_back(watched->property("accessibleName").toString().toStdString());
      return false;
    }
  } watcher;
  qApp->installEventFilter(&watcher);
  click("find designs");
  REQUIRE(watcher.titles.size() >= 2);
  CHECK(watcher.titles.front() == "Designs tried so far");
  CHECK(watcher.titles.back() == "Cost against time");
}

}  // namespace flopcast::gui
