#include "gui/questions.hpp"

#include <QTabBar>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "tests/gui/desk.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::gui {
namespace {

struct Asker : Desk {
  std::string page_on_show() {
    const auto* tabs = dynamic_cast<QTabBar*>(find("pages"));
    return tabs->tabText(tabs->currentIndex()).toStdString();
  }

  // The scenario is written out here, so that the window has no part in what is expected of it.
  void check_export(const std::string& command, std::string_view scenario, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {command, folder.write("asked.json", scenario), "--format", "json"});
    const ProgramRun printed = run_program(FLOPCAST_PROGRAM, more);
    REQUIRE(printed.status == 0);
    choose("Results as JSON", folder.path("answer.json"));
    CHECK(read_text(folder.path("answer.json")) == printed.output);
  }
};

}  // namespace

TEST_CASE_METHOD(Asker, "Size for training ends in the command line's plan", "[gui]") {
  pick("Size for training/model", "llama3-8b");
  type("Size for training/training.tokens", "20B");
  tick("Size for training/plan.gpu_types", "H100");
  click("ask Size for training");
  CHECK(page_on_show() == "Plan");
  check_export("plan", R"({"cluster": {"gpu": "h100-sxm", "gpus": 256}, "model": "llama3-8b",
    "training": {"tokens": "20B"}, "plan": {"deadline_days": 30, "gpu_types": ["b200"]}})");
}

TEST_CASE_METHOD(Asker, "Size for serving ends on the Serving page, with the command line's figures", "[gui]") {
  pick("Size for serving/model", "llama3-8b");
  type("Size for serving/serving.requests_per_s", "5");
  click("ask Size for serving");
  CHECK(page_on_show() == "Serving");
  CHECK(find("training.tokens") == nullptr);
  check_export("simulate", R"({"cluster": {"gpu": "h200-sxm"}, "model": "llama3-8b",
    "serving": {"weights": "fp8", "requests_per_s": 5, "max_ttft_ms": 2000, "max_tpot_ms": 50}})");
}

TEST_CASE_METHOD(Asker, "InfiniBand or RoCE ends in the command line's comparison", "[gui]") {
  pick("InfiniBand or RoCE/model", "llama3-8b");
  type("InfiniBand or RoCE/cluster.gpus", "16");
  click("ask InfiniBand or RoCE");
  CHECK(page_on_show() == "Compare");
  check_export("compare",
               R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "model": "llama3-8b", "training": {"tokens": "1T"}})",
               {"--vary", "cluster.fabric.transport=infiniband,roce"});
}

TEST_CASE_METHOD(Asker, "Buy or rent waits for valid fields, and ends on the Cost page", "[gui]") {
  type("Buy or rent/demand.utilization", "150%");
  click("ask Buy or rent");
  CHECK(contains(text("Buy or rent/problem demand.utilization"), "out of range"));
  begin_typing("Buy or rent/demand.utilization", "60%");
  click("ask Buy or rent");
  CHECK(page_on_show() == "Cost");
  check_export("simulate", R"({"cluster": {"gpu": "h100-sxm", "gpus": 256}, "demand": {"utilization": 0.6}})");
}

TEST_CASE_METHOD(Asker, "Extend what we have ends in the command line's growth plan", "[gui]") {
  type("Extend what we have/cluster.gpus", "32");
  type("Extend what we have/demand.utilization", "90%");
  tick("Extend what we have/plan.gpu_types", "H200");
  click("ask Extend what we have");
  CHECK(page_on_show() == "Plan");
  check_export("plan", R"({"cluster": {"gpu": "h100-sxm", "gpus": 32, "age_months": 18},
    "demand": {"utilization": 0.9}, "plan": {"growth_per_year": 0.4, "gpu_types": ["b200"]}})");
}

TEST_CASE("Every example stands under one of the questions, and has no unknown key", "[gui]") {
  for (const Example& example : examples_in(FLOPCAST_SOURCE_DIR "/scenarios")) {
    CAPTURE(example.path.toStdString());
    CHECK(std::ranges::count(questions(), example.topic, &Question::title) == 1);
    Draft draft;
    draft.open(example.path.toStdString());
    CHECK(draft.stray_keys().empty());
  }
}

}  // namespace flopcast::gui
