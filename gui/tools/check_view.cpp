#include <QFileInfo>
#include <QPushButton>

#include "engine/io/json/json.hpp"
#include "gui/edit_target.hpp"
#include "gui/tools/tools.hpp"

namespace flopcast::gui {
namespace {

// `check`: of a log, or with none, the tests to run.
class CheckView : public ToolView {
 public:
  explicit CheckView(const Workbench& bench) : ToolView("Checking", bench) {
    add_button("Check a log...", [this] {
      const QString path =
          bench_.dialogs.file_to_open("Check a measured cluster", "Logs (*.log *.txt *.out *.json *.jsonl)");
      if (!path.isEmpty()) take_file(path);
    });
    tests_ = add_button("Show the tests to run", [this] { take_file({}); });
    faults_ = add_answer_button("Simulate these faults", [this](const Outcome& checked) {
      request_edit(this, {"Simulate these faults",
                          {{"cluster.faults", json_line(*checked.answer.data.find("cluster_faults"))}}});
    });
    faults_->setToolTip("Makes the absent, missing and slow links the scenario's cluster.faults.");
  }

  bool take_file(const QString& path) override {
    log_ = path;
    refresh();
    return true;
  }

 private:
  void refresh() override {
    tests_->setVisible(!log_.isEmpty());
    faults_->hide();
    ask(study_of<CheckRequest>(bench_.scenario(), bench_.library,
                               log_.isEmpty() ? std::nullopt : std::optional(log_.toStdString())));
    tell(log_.isEmpty()
             ? "Drop the output of nccl-tests, ibnetdiscover, a training job or a serving benchmark on this window."
             : "Log: " + QFileInfo(log_).fileName());
  }

  void answered(const Outcome& checked) override {
    const Value* found = checked.answer.data.find("cluster_faults");
    if (found == nullptr || found->items().empty()) return;
    const Value scenario = bench_.scenario().merged();
    const Value* held = scenario.at_path("cluster.faults");
    const bool applied = held != nullptr && json_line(*held) == json_line(*found);
    faults_->setVisible(!applied);
    if (applied) tell("The scenario has these faults, and the other pages show what they cost.");
  }

  QString log_;
  QPushButton *tests_, *faults_;
};

}  // namespace

ToolView* make_check_view(const Workbench& bench) { return new CheckView(bench); }

}  // namespace flopcast::gui
