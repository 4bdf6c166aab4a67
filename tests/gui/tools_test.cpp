#include <QComboBox>
#include <QDir>
#include <QDropEvent>
#include <QMimeData>
#include <QTabBar>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "gui/drops.hpp"
#include "gui/screenshots.hpp"
#include "tests/gui/desk.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::gui {
namespace {

struct ToolDesk : Desk {
  ToolDesk() { open(path); }

  static std::string printed(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--format", "json"});
    const ProgramRun result = run_program(FLOPCAST_PROGRAM, arguments);
    CAPTURE(result.errors);
    REQUIRE_FALSE(result.output.empty());
    return result.output;
  }

  // Each to a new file, so that a failed export cannot pass for the last.
  std::string exported(const QString& menu_item = "Results as JSON") {
    const std::string file = folder.path("export-" + std::to_string(++exports));
    choose(menu_item, file);
    CAPTURE(failures.join('\n').toStdString());
    REQUIRE(QFile::exists(qt(file)));
    return read_text(file);
  }

  void drop(const std::string& file) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(qt(file))});
    QDragEnterEvent enter({500, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window(), &enter);
    REQUIRE(enter.isAccepted());
    QDropEvent release({500, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window(), &release);
    settle(window());
  }

  std::string slow_all_reduce() const {
    std::string log = "# Collective test starting: all_reduce_perf\n# Using devices\n";
    for (int rank = 0; rank < 8; ++rank)
      log += "#  Rank " + std::to_string(rank) + " Group 0 Pid 1 on node-a device " + std::to_string(rank) +
             " [0x1] H100\n";
    return folder.write("slow.log",
                        log +
                            "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
                            "# (B) (elements) (us) (GB/s) (GB/s) (us) (GB/s) (GB/s)\n"
                            "1073741824 268435456 float sum -1 4295 250.00 437.50 0 4295 250.00 437.50 0\n");
  }

  std::string path = folder.write("design.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "model": "llama3-1b",
    "training": {"tokens": "10B", "global_batch": 32,
                 "layout": {"tp": 2, "pp": 1, "vpp": 1, "cp": 1, "micro_batch": 1, "zero": 1, "recompute": "none"}}})");
  int exports = 0;
};

}  // namespace

TEST_CASE_METHOD(ToolDesk, "A finding's button applies its remedy, and undo takes it back", "[tools]") {
  const std::string file = folder.write("air.json", R"({"cluster": {"gpu": "gb200", "gpus": 72, "facility": "air"}})");
  const Value results = parse_json(printed({"simulate", file}), "");
  CHECK(results.at_path("findings.0.remedies.0.label")->text() == "Use liquid cooling");
  drop(file);
  REQUIRE(contains(all_text(), "need liquid"));
  click("Use liquid cooling");
  CHECK_FALSE(contains(all_text(), "need liquid"));
  CHECK(exported() ==
        printed({"simulate", file, "--set", results.at_path("findings.0.remedies.0.settings.0")->text()}));
  choose("Undo");
  CHECK(find("Use liquid cooling") != nullptr);
  CHECK_FALSE(window().isWindowModified());
}

TEST_CASE_METHOD(ToolDesk, "Check lists the tests, takes a dropped log, follows edits and closes", "[tools]") {
  choose("Check a cluster");
  CHECK(exported() == printed({"check", path}));
  drop(folder.write("notes.txt", "nothing to see\n"));
  CHECK(contains(all_text(), "Error: "));
  const std::string log = slow_all_reduce();
  drop(log);
  CHECK(exported() == printed({"check", path, log}));
  window().workspace().apply({"", {{"cluster.gpu", "h200-sxm"}}});
  settle(window());
  CHECK(exported() == printed({"check", path, log, "--set", "cluster.gpu=h200-sxm"}));
  click("close Check");
  CHECK_FALSE(window().workspace().page_titles().contains("Check"));
  CHECK(find("Check a log...") == nullptr);
}

TEST_CASE_METHOD(ToolDesk, "The faults that a cabling check finds become the scenario's", "[tools]") {
  const std::string log = FLOPCAST_SOURCE_DIR "/fuzz/inputs/ibnetdiscover/two-rails.txt";
  const Value faults = *parse_json(printed({"check", path, log}), "").find("cluster_faults");
  REQUIRE_FALSE(faults.items().empty());
  drop(log);
  click("Simulate these faults");
  CHECK(*window().draft().document().own.at_path("cluster.faults") == faults);
  CHECK(window().workspace().problems().empty());
  CHECK(find("Simulate these faults") == nullptr);
}

TEST_CASE_METHOD(ToolDesk, "Deploy shows each page of a pool's order, and asks before replacing its files", "[tools]") {
  const std::string file = folder.write("pools.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 8},
    "pools": [{"name": "next", "gpu": "b200", "gpus": 8}]})");
  open(file);
  choose("Order and deploy");
  pick("Pool", "next");
  CHECK(exported() == printed({"deploy", file, "--pool", "next", "--output", folder.path("theirs")}));
  CHECK(contains(all_text(), "Bill of materials"));
  auto* sections = dynamic_cast<QTabBar*>(find("sections"));
  sections->setCurrentIndex(sections->count() - 1);
  CHECK(contains(all_text(), "Tests, in order"));

  const std::string priced = folder.write("ours/bom.csv", "priced by a vendor\n");
  path_to_give = folder.path("ours");
  click("Write the files...");
  CHECK(questions.size() == 1);
  CHECK(read_text(priced) == "priced by a vendor\n");
  confirms = true;
  click("Write the files...");
  const QStringList names = QDir(qt(folder.path("theirs"))).entryList(QDir::Files);
  REQUIRE(names.contains("bom.csv"));
  for (const QString& name : names)
    CHECK(read_text(folder.path("ours/" + name.toStdString())) ==
          read_text(folder.path("theirs/" + name.toStdString())));
}

TEST_CASE_METHOD(ToolDesk, "The collective table follows its pickers", "[tools]") {
  choose("Collective table");
  CHECK(exported() == printed({"collective", path, "--op", "all_reduce"}));
  pick("Operation", "all_gather");
  pick("Algorithm", "ring");
  pick("From", "1 MiB");
  pick("To", "4 MiB");
  click("Exact");
  CHECK(exported() ==
        printed({"collective", path, "--op", "all_gather", "--algorithm", "ring", "--bytes", "1M,2M,4M", "--exact"}));
}

TEST_CASE_METHOD(ToolDesk, "An exact simulation is the command line's, and goes with its scenario", "[tools]") {
  choose("Exact simulation");
  click("Simulate exactly");
  CHECK(exported() == printed({"simulate", path, "--exact", "--timeline", folder.path("step.json")}));
  CHECK(exported("Step timeline (Chrome trace)") == read_text(folder.path("step.json")));
  window().workspace().apply({"", {{"cluster.gpus", "8"}}});
  CHECK(window().workspace().study_outcome() == nullptr);
}

TEST_CASE_METHOD(ToolDesk, "The fabric's exports are the command line's", "[tools]") {
  for (const auto& [item, option] : {std::pair{"Cable list (CSV)", "--cables"},
                                     {"Slurm topology", "--slurm"},
                                     {"Fabric as GraphML", "--graphml"},
                                     {"Fabric for Graphviz", "--dot"}}) {
    printed({"fabric", path, option, folder.path("theirs")});
    CHECK(exported(item) == read_text(folder.path("theirs")));
  }
}

TEST_CASE_METHOD(ToolDesk, "A calibration is the command line's, and the scenario can use it", "[tools]") {
  const std::string log = slow_all_reduce(), theirs = folder.path("theirs.json");
  choose("Calibrate to measurements");
  drop(log);
  CHECK(exported() == printed({"calibrate", log, "--scenario", path, "--output", theirs}));
  choose("Report (HTML)", folder.path("report.html"));
  CHECK(failures.size() == 1);

  const std::string ours = path_to_give = folder.path("ours.json");
  click("Save and use...");
  click("Save and use...");
  CHECK(read_text(ours) == read_text(theirs));
  CHECK(*window().draft().document().own.find("catalog") == Value::list({ours}));
  show_page("Overview");
  CHECK(exported() == printed({"simulate", path, "--set", "catalog=" + ours}));
}

TEST_CASE_METHOD(ToolDesk, "Validation and the catalog are the command line's", "[tools]") {
  choose("Validate the model");
  pick("Show", "Fitted constants");
  CHECK(exported() == printed({"validate", "--constants"}));
  const std::string log = path_to_give = slow_all_reduce();
  click("Add measurements...");
  CHECK(exported() == printed({"validate", log, "--scenario", path}));

  choose("Catalog of parts");
  CHECK(exported() == printed({"catalog"}));
  pick("Kind", "gpus");
  pick("Part", "b200");
  CHECK(exported() == printed({"catalog", "gpus", "b200"}));
  pick("Kind", "cooling");
  CHECK(exported() == printed({"catalog", "cooling"}));
  choose("Close this tool");
  CHECK(window().workspace().page_titles().back() == "Validate");
}

TEST_CASE_METHOD(ToolDesk, "A sweep is saved as the command line saves it", "[tools]") {
  choose("Sweep a grid of designs");
  click("Sweep to a file...");
  CHECK(failures.size() == 1);
  follow("Vary a setting", {"GPUs"});
  type("value 1 of cluster.gpus", "8");
  type("value 2 of cluster.gpus", "16");
  follow("Vary a setting", {"GPU"});
  tick("values of cluster.gpu", "H100 PCIe");
  tick("values of cluster.gpu", "B200");
  follow("further columns", {"step", "breakdown s", "bubble"});
  path_to_give = folder.path("ours.csv");
  click("Sweep to a file...");
  run_program(FLOPCAST_PROGRAM, {"sweep", path, "--vary", "cluster.gpus=8,16", "--vary", "cluster.gpu=h100-sxm,b200",
                                 "--column", "step.breakdown_s.bubble", "--output", folder.path("theirs.csv")});
  CHECK(read_text(folder.path("ours.csv")) == read_text(folder.path("theirs.csv")));
  CHECK_FALSE(QFile::exists(qt(folder.path("ours.csv.partial"))));
}

TEST_CASE_METHOD(ToolDesk, "The PDF has a sheet of A4 after another, with fonts and no bitmap", "[tools]") {
  choose("Report (PDF)", folder.path("report.pdf"));
  QFile file(qt(folder.path("report.pdf")));
  REQUIRE(file.open(QIODevice::ReadOnly));
  const QByteArray bytes = file.readAll();
  CHECK(bytes.startsWith("%PDF"));
  CHECK(bytes.trimmed().endsWith("%%EOF"));
  CHECK(bytes.count("/MediaBox [0 0 595") >= 5);
  CHECK(bytes.contains("/FontFile"));
  CHECK_FALSE(bytes.contains("/Subtype /Image"));
}

TEST_CASE_METHOD(Desk, "The catalog opens from the first screen", "[tools]") {
  choose("Catalog of parts");
  CHECK(find("Catalog/Kind") != nullptr);
}

TEST_CASE_METHOD(Desk, "Only a file with a scenario's words is taken for one", "[tools]") {
  CHECK(looks_like_scenario(qt(folder.write("broken.json", R"({"cluster": {"gpus": )"))));
  CHECK_FALSE(looks_like_scenario(qt(folder.write("bench.json", R"({"text": "a \"cluster\": b"})"))));
  CHECK_FALSE(looks_like_scenario(qt(folder.path("absent.json"))));
}

}  // namespace flopcast::gui
