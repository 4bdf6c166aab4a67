#include <QFile>
#include <QTabBar>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "gui/design_name.hpp"
#include "gui/screenshots.hpp"
#include "tests/gui/desk.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::gui {
namespace {

struct Picking : Desk {
  void start(std::string_view scenario) { open(path = folder.write("picked.json", scenario)); }
  std::string own(std::string_view key) {
    const Value* value = window().draft().document().own.at_path(key);
    return value != nullptr ? value->brief() : "";
  }
  void check_export(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {path, "--format", "json"});
    choose("Results as JSON", folder.path("results.json"));
    CHECK(read_text(folder.path("results.json")) == run_program(FLOPCAST_PROGRAM, arguments).output);
  }

  std::string path;
};

}  // namespace

TEST_CASE_METHOD(Picking, "Compare picks settings by label, and values by name or with units", "[gui]") {
  start(R"({"cluster": {"gpu": "h100-sxm", "gpus": 64}})");
  show_page("Compare");
  follow("Vary a setting", {"GPU"});
  CHECK(text("values of cluster.gpu") == "H100, H100 PCIe");
  tick("values of cluster.gpu", "H100 PCIe");
  tick("values of cluster.gpu", "B200");
  follow("Vary a setting", {"Cluster", "Fabric", "NIC (Gb/s)"});
  type("value 2 of cluster.fabric.nic_gbps", "25 GB/s");
  check_export({"compare", "--vary", "cluster.gpu=h100-sxm,b200", "--vary", "cluster.fabric.nic_gbps=400,25 GB/s"});

  click("stop varying cluster.gpu");
  click("stop varying cluster.fabric.nic_gbps");
  follow("Vary a setting", {"GPUs"});
  click("another cluster.gpus");
  type("value 3 of cluster.gpus", "1,024");
  check_export({"compare", "--vary", R"(cluster.gpus=64,128,"1,024")"});
}

TEST_CASE_METHOD(Picking, "A new row of any table simulates, whatever the scenario", "[gui]") {
  folder.write("base.json", R"({"demand": 0.5})");
  const std::string_view scenario =
      GENERATE(R"({"extends": "base.json", "cluster": {"gpu": "rtx-4090", "gpus": 1}, "finance": {"years": 0.25}})",
               R"({"cluster": {"gpu": "gb200", "gpus": 144}, "demand": 0.5, "finance": {"years": 0.25}})",
               R"({"cluster": {"gpu": "h100-sxm"}, "model": "llama3-8b", "finance": {"years": 0.25},
                   "serving": {"concurrency": 2, "requests": 8, "layout": {"tp": 1}}, "demand": {"daily_swing": 0.5}})");
  start(scenario);
  for (const QString list : {"Faults", "Pools", "Jobs", "Services", "Teams"}) {
    click(list + " table");
    click("add row");
    CAPTURE(scenario, list.toStdString(), all_text());
    CHECK(contains(text(list + " table"), "(1)"));
    CHECK(find("banner") == nullptr);
  }
}

TEST_CASE_METHOD(Picking, "An empty Fleet page offers jobs, whose pools, team and model are picked", "[gui]") {
  start(R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "pools": [{"name": "old", "gpu": "l40s", "gpus": 8}],
    "demand": {"utilization": 0.5, "teams": [{"name": "vision"}]}, "finance": {"years": 0.25}})");
  show_page("Fleet");
  CHECK_FALSE(contains(all_text(), "demand.jobs"));
  CHECK(contains(all_text(), "Utilization is 50%, as given."));
  click("Add jobs");
  CHECK(find("Add jobs") == nullptr);
  tick("demand.jobs.0.pools", "h100-sxm");
  pick("demand.jobs.0.team", "vision");
  follow("more columns", {"Priority"});
  type("demand.jobs.0.priority", "2");
  CHECK(own("demand.jobs.0.pools") == R"(["h100-sxm"])");
  CHECK(own("demand.jobs.0.team") == R"("vision")");

  pick("demand.jobs.0.model", "llama3-8b");
  CHECK(own("demand.jobs.0.duration_hours").empty());
  CHECK(find("banner") == nullptr);
  type("demand.jobs.0.duration_hours", "90 min");
  CHECK(own("demand.jobs.0.model").empty());
  choose("Save");
  check_export({"simulate"});

  click("reset demand.jobs.0");
  path_to_give = folder.write("jobs.csv", "submit,duration,gpus\n0,3600,8\n600,7200,8\n");
  click("Import a job trace...");
  CHECK(contains(own("demand.trace"), "jobs.csv"));
}

TEST_CASE_METHOD(Picking, "Jobs and services follow a pool or a team that is renamed", "[gui]") {
  start(R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "pools": [{"name": "old", "gpu": "l40s", "gpus": 8}],
    "finance": {"years": 0.25}, "demand": {"teams": [{"name": "old"}], "services": [{"peak_gpus": 2, "pools": "old"}],
    "jobs": [{"arrivals_per_day": 1, "duration_hours": 1, "pools": ["h100-sxm", "old"], "team": "old"}]}})");
  click("Pools table");
  type("pools.0.name", "inference");
  CHECK(own("demand.jobs.0.pools") == R"(["h100-sxm", "inference"])");
  CHECK(own("demand.services.0.pools") == R"("inference")");
  CHECK(own("demand.jobs.0.team") == R"("old")");
  click("Teams table");
  type("demand.teams.0.name", "vision");
  CHECK(own("demand.jobs.0.team") == R"("vision")");
  CHECK(find("banner") == nullptr);
}

TEST_CASE_METHOD(Picking, "Ticking a GPU keeps the figures that the scenario changes in another", "[gui]") {
  start(R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "plan": {"gpu_types": {"base": "b200", "price_usd": 1}}})");
  show_page("Plan");
  tick("plan.gpu_types", "H200");
  CHECK(parse_json(own("plan.gpu_types"), "") == parse_json(R"([{"base": "b200", "price_usd": 1}, "h200-sxm"])", ""));
}

TEST_CASE_METHOD(Picking, "What does not apply, or does not fit, stays out of the way", "[gui]") {
  start(R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}})");
  const auto* tabs = dynamic_cast<QTabBar*>(find("pages"));
  const auto has_tab = [&](const QString& title) {
    return tabs->isTabVisible(static_cast<int>(window().workspace().page_titles().indexOf(title)));
  };
  CHECK(find("training.tokens") == nullptr);
  CHECK(find("cluster.fabric.transport") == nullptr);
  CHECK_FALSE(has_tab("Fabric"));
  CHECK(contains(text("cluster.storage.kind"), "NVMe"));
  type("cluster.gpus", "16");
  CHECK(find("cluster.fabric.transport") != nullptr);
  CHECK(has_tab("Fabric"));

  window().resize(700, 600);
  settle(window());
  CHECK_FALSE(has_tab("Assumptions"));
  show_page("Assumptions");
  CHECK(has_tab("Assumptions"));
  CHECK(tabs->sizeHint().width() <= tabs->width());
}

TEST_CASE_METHOD(Picking, "The title follows the design, even past a slip, and undo brings it back", "[gui]") {
  start(R"({"name": "512 H100s: buy or rent", "cluster": {"gpu": "h100-sxm", "gpus": 512}})");
  type("cluster.gpus", "plenty");
  type("cluster.gpus", "256");
  pick("cluster.gpu", "b200");
  CHECK(contains(all_text(), "256 B200s: buy or rent"));
  CHECK(window().windowTitle().startsWith("256 B200s: buy or rent - picked.json"));
  choose("Undo");
  CHECK(window().windowTitle().startsWith("256 H100s: buy or rent"));
}

TEST_CASE_METHOD(Picking, "A name is rewritten, dropped or kept by what it says of the change", "[gui]") {
  const auto after = [this](const char* name, const char* key, const char* text) {
    Document document = parse_document(R"({"cluster": {"gpu": "h100-sxm", "gpus": 1024}, "model": "llama3-70b"})", "");
    document.set("name", name);
    const Catalog& catalog = window().workspace().library()->catalog;
    const FormState before{settings_of(document, nullptr, catalog), catalog};
    apply_setting(document, key, text);
    follow_design_in_name(document, before);
    return document.own.find("name") != nullptr ? document.own.find("name")->text() : "";
  };
  CHECK(after("Llama 3 70B on 1,024 H100", "cluster.gpus", "2048") == "Llama 3 70B on 2,048 H100");
  CHECK(after("Llama 3 70B on 1024 GPUs", "model", "llama3-8b") == "Llama 3 8B on 1024 GPUs");
  CHECK(after("H100 on InfiniBand", "cluster.fabric.transport", "roce") == "H100 on RoCE");
  CHECK(after("128 H100 nodes", "cluster.gpus", "64").empty());
  CHECK(after("1,024 H100", "pools.0", R"({"gpu": "b200", "gpus": 8})").empty());
  CHECK(after("Our 70B run", "model", "llama3-8b").empty());
  CHECK(after("Project 1024", "cluster.gpus", "64") == "Project 1024");
  CHECK(after("1,024 H100", "finance.years", "5") == "1,024 H100");
}

TEST_CASE_METHOD(Picking, "A file with unknown keys opens with them marked, and keeps them until mended", "[gui]") {
  start(R"({"cluster": {"gpu": "h100-sxm", "gpus": 64, "colour": "red"}, "finance": {"yeers": 5}, "pue": 1.5})");
  CHECK(find("Capex") != nullptr);
  CHECK(contains(text("unknown cluster.colour"), "red"));
  type("cluster.gpus", "32");
  choose("Save");
  CHECK(contains(read_text(path), R"("yeers": 5)"));

  CHECK(text("rename finance.yeers") == "Rename to finance.years");
  click("rename finance.yeers");
  click("rename pue");
  click("remove cluster.colour");
  CHECK(find("unknown cluster.colour") == nullptr);
  path = folder.write("meant.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 32, "facility": {"pue": 1.5}},
    "finance": {"years": 5}})");
  check_export({"simulate"});
  choose("Undo");
  CHECK(find("unknown cluster.colour") != nullptr);
}

TEST_CASE_METHOD(Picking, "Screenshots have the serving, pools and racks pages", "[gui]") {
  start(R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "pools": [{"gpu": "b200", "gpus": 8}], "model": "llama3-8b",
    "serving": {"concurrency": 2, "requests": 8, "layout": {"tp": 1}}})");
  save_screenshots(window(), qt(folder.path("pictures")));
  for (const std::string page : {"serving", "pools", "racks", "gallery"})
    CHECK(QFile::exists(qt(folder.path("pictures/" + page + ".png"))));
}

}  // namespace flopcast::gui
