#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>

#include <QDir>
#include <QImage>
#include <QLineEdit>
#include <QMenu>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "gui/gallery.hpp"
#include "gui/pages/diagram_view.hpp"
#include "gui/pages/page_view.hpp"
#include "gui/preferences.hpp"
#include "gui/screenshots.hpp"
#include "models/base/format.hpp"
#include "tests/gui/desk.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::gui {
namespace {

constexpr std::string_view design = R"(// Is one pod enough?
{
  "extends": "site.json",
  "cluster": {"gpus": 64},  // for now
  "model": "llama3-8b",
  "training": {"tokens": "100B", "global_batch": 256,
               "layout": {"tp": 2, "pp": 2, "vpp": 1, "cp": 1, "micro_batch": 1, "zero": 1, "recompute": "none"}}
}
)";

struct OpenDesign : Desk {
  OpenDesign() {
    folder.write("site.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}})");
    open(path);
  }

  // What the command line gives for the same file, with further arguments.
  std::string command_line(const std::string& command, std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {command, path, "--format", "json"});
    return run_program(FLOPCAST_PROGRAM, more).output;
  }

  std::string capex_with(const std::string& setting) const {
    const Value results = parse_json(command_line("simulate", {"--set", setting}), "");
    return readable(results.at_path("cost.capex_usd")->number() * units::usd);
  }

  std::string exported_json() {
    choose("Results as JSON", folder.path("results.json"));
    return read_text(folder.path("results.json"));
  }

  std::string path = folder.write("design.json", design);
};

}  // namespace

TEST_CASE_METHOD(Desk, "A service has its own form and pages, and its cluster follows its load", "[gui]") {
  const std::string path = folder.write("chat.json", R"({"cluster": {"gpu": "h100-sxm"}, "model": "llama3-8b",
    "serving": {"requests_per_s": 5, "max_tpot_ms": 30}})");
  open(path);
  CHECK(find("training.tokens") == nullptr);
  CHECK(contains(all_text(), "Llama 3 8B on 8 H100"));

  type("serving.requests_per_s", "1000");
  const Value printed = parse_json(
      run_program(FLOPCAST_PROGRAM, {"simulate", path, "--format", "json", "--set", "serving.requests_per_s=1000"})
          .output,
      "");
  const double gpus = printed.at_path("serving.gpus")->number();
  CHECK(gpus > 8);
  CHECK(contains(all_text(), printed.at_path("name")->text()));
  show_page("Serving");
  CHECK(contains(all_text(), "takes " + with_commas(gpus) + " GPUs"));
  CHECK(contains(all_text(), "vllm serve MODEL"));
  show_page("Token cost");
  CHECK(contains(all_text(), "output tokens a month"));
}

TEST_CASE_METHOD(OpenDesign, "Results follow an edit, its undo and its redo, and are the command line's", "[gui]") {
  const std::string before = text("Capex");
  CHECK(before == capex_with("cluster.gpus=64"));
  type("cluster.gpus", "128");
  CHECK(text("Capex") != before);
  CHECK(text("Capex") == capex_with("cluster.gpus=128"));
  CHECK(window().isWindowModified());

  QTest::keyClick(find("cluster.gpus"), Qt::Key_Z, Qt::ControlModifier);
  settle(window());
  CHECK(text("cluster.gpus") == "64");
  CHECK(text("Capex") == before);
  CHECK_FALSE(window().isWindowModified());

  choose("Redo");
  pick("cluster.fabric.transport", "roce");
  CHECK(exported_json() ==
        command_line("simulate", {"--set", "cluster.gpus=128", "--set", "cluster.fabric.transport=roce"}));
}

TEST_CASE_METHOD(OpenDesign, "Only the last of several quick edits shows its results", "[gui]") {
  for (const char* gpus : {"256", "32", "128"}) {
    begin_typing("cluster.gpus", gpus);
    QTest::keyClick(find("cluster.gpus"), Qt::Key_Return);
  }
  settle(window());
  CHECK(text("Capex") == capex_with("cluster.gpus=128"));
}

TEST_CASE_METHOD(OpenDesign, "A default is a placeholder, to which a setting can be reset", "[gui]") {
  const auto* nic = dynamic_cast<QLineEdit*>(find("cluster.fabric.nic_gbps"));
  CHECK(nic->text().isEmpty());
  CHECK(nic->placeholderText() == "400");
  CHECK(text("cluster.fabric.transport") == "InfiniBand (default)");
  CHECK(find("reset cluster.fabric.nic_gbps") == nullptr);
  type("cluster.fabric.nic_gbps", "25 GB/s");
  CHECK(exported_json() == command_line("simulate", {"--set", "cluster.fabric.nic_gbps=200"}));
  click("reset cluster.fabric.nic_gbps");
  CHECK(exported_json() == command_line("simulate"));
}

TEST_CASE_METHOD(OpenDesign, "An error stands beside its field until it is mended", "[gui]") {
  const std::string before = text("Capex");
  type("cluster.gpus", "plenty");
  CHECK(contains(text("problem cluster.gpus"), "plenty"));
  CHECK(contains(text("banner"), "last valid design"));
  CHECK(text("Capex") == before);
  choose("Report (HTML)", folder.path("report.html"));
  CHECK(failures.size() == 1);
  CHECK_FALSE(QFile::exists(qt(folder.path("report.html"))));

  type("cluster.gpus", "32");
  CHECK(find("problem cluster.gpus") == nullptr);
  CHECK(find("banner") == nullptr);
}

TEST_CASE_METHOD(OpenDesign, "Any setting can be reached: a part's own figures, and the items of a list", "[gui]") {
  CHECK(find("cluster.gpu.price_usd") == nullptr);
  type("search", "gpu.price");
  type("cluster.gpu.price_usd", "$1,000");
  CHECK(text("Capex") == capex_with("cluster.gpu.price_usd=1000"));

  type("search", "");
  click("show all");
  click("add cluster.faults");
  click("fold cluster.faults");
  click("fold cluster.faults.0");
  CHECK(find("banner") == nullptr);
  pick("cluster.faults.0.kind", "gpu");
  type("cluster.faults.0.node", "3");
  CHECK(*window().draft().document().own.at_path("cluster.faults") ==
        parse_json(R"([{"kind": "gpu", "speed": 0.5, "node": 3}])", ""));
  click("reset cluster.faults.0");
  CHECK(find("cluster.faults.0.node") == nullptr);
}

TEST_CASE_METHOD(Desk, "An edit keeps what a shorthand or a default part implied", "[gui]") {
  open(folder.write("short.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 64, "fabric": "roce"}})"));
  const auto fabric = [this] { return *window().draft().document().own.at_path("cluster.fabric"); };
  CHECK(text("cluster.fabric.transport") == "RoCE");
  type("cluster.fabric.nic_gbps", "200");
  CHECK(fabric() == parse_json(R"({"transport": "roce", "nic_gbps": 200})", ""));

  type("search", "fabric.switch");
  const std::string chosen = text("cluster.fabric.switch");
  type("cluster.fabric.switch.price_usd", "5");
  const Value part = *window().workspace().library()->catalog.find("switches", fabric().at_path("switch.base")->text());
  CHECK(part.find("name")->text() + " (default)" == chosen);
}

TEST_CASE_METHOD(OpenDesign, "Saving keeps comments and extends, even elsewhere, and takes text still being typed",
                 "[gui]") {
  begin_typing("cluster.gpus", "128");
  choose("Save");
  CHECK(read_text(path) == std::string(design).replace(design.find("64"), 2, "128"));
  CHECK_FALSE(window().isWindowModified());

  const std::string capex = text("Capex"), copy = folder.write("drafts/copy.json", "");
  choose("Save as", copy);
  CHECK(contains(read_text(copy), R"("extends": "../site.json")"));
  choose("New scenario");
  CHECK(text("Capex") != capex);
  open(copy);
  CHECK(text("Capex") == capex);
  CHECK(recent_files() == QStringList{qt(copy), qt(path)});
}

TEST_CASE_METHOD(OpenDesign, "Unsaved work survives a cancelled close, a failed save and a bad file", "[gui]") {
  type("cluster.gpus", "128");
  CHECK_FALSE(window().close());
  choose("Save as", folder.path("missing/copy.json"));
  about_unsaved_work = Unsaved::discard;
  open(folder.write("broken.json", "{\"cluster\": "));
  CHECK(failures.size() == 2);
  CHECK(text("cluster.gpus") == "128");
  CHECK(window().isWindowModified());

  about_unsaved_work = Unsaved::save;
  CHECK(window().close());
  CHECK(contains(read_text(path), "128"));
}

TEST_CASE_METHOD(OpenDesign, "A duplicate stays as it was, beside the design that changes", "[gui]") {
  show_page("Compare");
  click("Duplicate this design");
  type("cluster.gpus", "128");
  CHECK(contains(all_text(), capex_with("cluster.gpus=64")));
  CHECK(contains(all_text(), capex_with("cluster.gpus=128")));

  choose("Undo");
  click("remove Duplicate 1");
  click("InfiniBand against RoCE");
  CHECK(exported_json() == command_line("compare", {"--vary", "cluster.fabric.transport=infiniband,roce"}));
}

TEST_CASE_METHOD(OpenDesign, "Too many variations to compare are a sweep", "[gui]") {
  const std::string years = "finance.years=1,2,3,4,5,6",
                    prices = "finance.electricity_usd_per_kwh=0.1,0.2,0.3,0.4,0.5,0.6";
  show_page("Compare");
  window().workspace().answer({"sweep", qt(years + "; " + prices)});
  settle(window());
  CHECK(exported_json() == command_line("sweep", {"--vary", years, "--vary", prices}));
}

TEST_CASE_METHOD(OpenDesign, "A click on a planned design opens it", "[gui]") {
  show_page("Plan");
  type("plan.deadline_days", "30");
  tick("plan.gpu_types", "H100");
  tick("plan.gpu_types", "B200");
  CHECK(text("plan.gpu_types") == "H100, B200");
  click("find designs");
  const Value designs = *parse_json(exported_json(), "").find("designs");
  REQUIRE_FALSE(designs.items().empty());

  // Sweep the chart as a pointer would, until a click lands near a point.
  QWidget* plot = dynamic_cast<QAbstractScrollArea*>(find("plot"))->viewport();
  for (int x = 0; x < plot->width() && plot->isVisible(); x += 20) {
    for (int y = 0; y < plot->height() && plot->isVisible(); y += 20)
      QTest::mouseClick(plot, Qt::LeftButton, {}, {x, y});
  }
  settle(window());
  const auto is_on_show = [this](const Value& row) {
    return readable(row.find("capex_usd")->number() * units::usd) == text("Capex") &&
           row.at_path("scenario.cluster.gpus")->brief() == text("cluster.gpus");
  };
  CHECK(std::ranges::any_of(designs.items(), is_on_show));
  choose("Undo");
  CHECK(text("cluster.gpus") == "64");
}

TEST_CASE_METHOD(OpenDesign, "Imported files become part of the scenario", "[gui]") {
  choose("Job trace", folder.write("jobs.csv", "submit,duration,gpus\n0,3600,8\n600,7200,16\n"));
  choose("Vendor quote", folder.write("quote.csv", "item,quantity,unit price\nHGX H100 server,8,250000\n"));
  choose("Hugging Face config", folder.write("config.json", R"({"model_type": "llama", "hidden_size": 1024,
      "intermediate_size": 4096, "num_hidden_layers": 8, "num_attention_heads": 16, "vocab_size": 32000})"));
  CHECK(find("banner") == nullptr);
  choose("Save");
  for (const char* file : {"\"jobs.csv\"", "\"quote.csv\"", "\"config.json\""}) CHECK(contains(read_text(path), file));
  CHECK(exported_json() == command_line("simulate"));
}

TEST_CASE_METHOD(OpenDesign, "An nccl-tests log is checked against the scenario", "[gui]") {
  std::string log = "# Collective test starting: all_reduce_perf\n# Using devices\n";
  for (int rank = 0; rank < 8; ++rank) {
    log +=
        "#  Rank " + std::to_string(rank) + " Group 0 Pid 1 on node-a device " + std::to_string(rank) + " [0x1] H100\n";
  }
  log +=
      "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
      "# (B) (elements) (us) (GB/s) (GB/s) (us) (GB/s) (GB/s)\n"
      "1073741824 268435456 float sum -1 107374 10.00 17.50 0 107374 10.00 17.50 0\n";
  const std::string log_path = folder.write("slow.log", log);
  choose("nccl-tests log or serving benchmark", log_path);
  REQUIRE(window().workspace().study_outcome() != nullptr);
  CHECK_FALSE(window().workspace().study_outcome()->answer.workable);
  CHECK(exported_json() == command_line("check", {log_path}));
}

TEST_CASE_METHOD(OpenDesign, "The report and the workbook are the command line's, byte for byte", "[gui]") {
  const auto bytes = [this](const char* name) {
    QFile file(qt(folder.path(name)));
    REQUIRE(file.open(QFile::ReadOnly));
    return file.readAll();
  };
  command_line("simulate", {"--report", folder.path("theirs.html"), "--workbook", folder.path("theirs.xlsx")});
  choose("Report (HTML)", folder.path("ours.html"));
  choose("Workbook (Excel)", folder.path("ours.xlsx"));
  CHECK((bytes("ours.html") == bytes("theirs.html")));
  CHECK((bytes("ours.xlsx") == bytes("theirs.xlsx")));
}

TEST_CASE_METHOD(Desk, "A chart exports its numbers and its picture, and a timeline zooms", "[gui]") {
  Chart timeline{"Step", ChartKind::timeline, {"Time", NumberStyle::seconds}, {}, {"Stage 1"}, {{"Forward"}}};
  timeline.spans = {{0, 0, 0, 8, "=1+1"}};
  const Dialogs dialogs{.file_to_save = [this](const auto&...) { return qt(path_to_give); }};
  PageView page(dialogs);
  page.setParent(&window());
  page.resize(800, 600);
  page.show();
  page.show_page({"", {timeline}});

  choose("Save as CSV...", folder.path("chart.csv"));
  CHECK(read_text(path_to_give) == "Row,Kind,Label,Start (s),End (s)\nStage 1,Forward,'=1+1,0,8\n");
  choose("Save as PNG...", folder.path("chart.png"));
  const QImage picture(qt(path_to_give));
  CHECK(picture.pixelColor(picture.width() * 3 / 4, picture.height() / 3) == QColor(series_color(0)));

  click("Zoom in");
  CHECK(dynamic_cast<DiagramView*>(find("timeline"))->shown().low == Approx(2));
  CHECK(dynamic_cast<DiagramView*>(find("timeline"))->shown().high == Approx(6));
}

TEST_CASE_METHOD(Desk, "The window opens on the gallery, whose examples are never saved over", "[gui]") {
  const QStringList examples = QDir(examples_folder()).entryList({"*.json"}, QDir::Files);
  REQUIRE_FALSE(examples.isEmpty());
  click("busy-88-a100.json");
  CHECK(find("Capex") != nullptr);
  choose("Save", folder.path("mine.json"));
  CHECK(read_text(folder.path("mine.json")).starts_with("//"));
  show_page("Plan");
  choose("Dark theme");
  CHECK(preferred_theme() == Theme::dark);
  CHECK(contains(all_text(), "Set a deadline"));
  choose("Examples");
  choose("Dark theme");
  choose("Scenario");
  CHECK(contains(all_text(), "Set a deadline"));
}

TEST_CASE_METHOD(OpenDesign, "The program saves every page as a picture, and refuses bad input", "[gui]") {
  CHECK(run_program(FLOPCAST_GUI_PROGRAM, {path, "--screenshots", folder.path("pictures")}).status == 0);
  for (const std::string page :
       {"overview", "step", "fabric", "racks", "gallery", "run-and-facility", "fleet", "cost", "compare", "plan"}) {
    CHECK(QImage(qt(folder.path("pictures/" + page + ".png"))).size() == QSize(1366, 768));
  }
  const std::string bad = folder.write("bad.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": -1}})");
  const ProgramRun refused = run_program(FLOPCAST_GUI_PROGRAM, {bad, "--screenshots", folder.path("none")});
  CHECK(refused.status == 2);
  CHECK(contains(refused.errors, "cluster.gpus"));
  CHECK(run_program(FLOPCAST_GUI_PROGRAM, {"--size", "big"}).status == 2);
}

TEST_CASE_METHOD(Desk, "A new job cancels the last, which is not heard from again", "[gui]") {
  Worker worker;
  std::string heard;
  std::atomic<bool> started = false;
  worker.on_failure = [&heard](const auto& problems) { heard += problems.front().message; };
  worker.start([&](Context& context, const Worker::Deliver& deliver) {
    deliver([&heard] { heard += "stale"; });
    started = true;
    while (true) context.throw_if_cancelled();
  });
  while (!started) std::this_thread::yield();
  worker.start([&heard](Context& context, const Worker::Deliver& deliver) {
    context.throw_if_cancelled();
    deliver([&heard] { heard += "fresh"; });
  });
  wait_while([&worker] { return worker.busy(); });
  CHECK(heard == "fresh");
}

TEST_CASE_METHOD(OpenDesign, "Saving asks before it overwrites another program's changes, which Reload reads",
                 "[gui]") {
  type("cluster.gpus", "128");
  const std::string theirs = std::string(design).replace(design.find("64"), 2, "32");
  folder.write("design.json", theirs);
  choose("Save");
  CHECK(questions.size() == 1);
  CHECK(read_text(path) == theirs);
  about_unsaved_work = Unsaved::discard;
  choose("Reload");
  CHECK(text("cluster.gpus") == "32");
}

TEST_CASE_METHOD(OpenDesign, "A planned design replaces neither later edits nor the file without asking", "[gui]") {
  show_page("Plan");
  type("plan.deadline_days", "30");
  click("find designs");
  type("finance.electricity_usd_per_kwh", "0.22");
  click("open the winner");
  CHECK(questions.size() == 1);
  CHECK(text("finance.electricity_usd_per_kwh") == "0.22");

  confirms = true;
  click("open the winner");
  choose("Save", folder.path("planned.json"));
  CHECK(read_text(path) == design);
  CHECK(contains(read_text(folder.path("planned.json")), "deadline_days"));
}

TEST_CASE_METHOD(OpenDesign, "A comparison with no answer is not exported, and ends with its scenario", "[gui]") {
  show_page("Compare");
  click("Duplicate this design");
  follow("Vary a setting", {"GPUs"});
  type("value 2 of cluster.gpus", "plenty");
  choose("Report (HTML)", folder.path("report.html"));
  CHECK(failures.size() == 1);
  CHECK_FALSE(QFile::exists(qt(folder.path("report.html"))));

  choose("New scenario");
  show_page("Compare");
  CHECK(find("value 1 of cluster.gpus") == nullptr);
  CHECK(find("remove Duplicate 1") == nullptr);
}

TEST_CASE_METHOD(Desk, "An example opens on the answer to its question", "[gui]") {
  click("infiniband-or-roce-64.json");
  CHECK(text("values of cluster.fabric.transport") == "InfiniBand, RoCE");
  CHECK(contains(all_text(), "The answer would flip"));
}

}  // namespace flopcast::gui
