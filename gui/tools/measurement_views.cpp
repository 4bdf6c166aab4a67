// `calibrate` and `validate`, which take the same files.
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFileInfo>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "engine/io/scenario/scenario_paths.hpp"
#include "gui/edit_target.hpp"
#include "gui/theme.hpp"
#include "gui/tools/tools.hpp"

namespace flopcast::gui {
namespace {

class MeasurementView : public ToolView {
 public:
  MeasurementView(const QString& activity, const Workbench& bench)
      : ToolView(activity, bench), list_(make_label("", "muted")) {
    add_button("Add measurements...", [this] {
      const QString path = bench_.dialogs.file_to_open("Add measurements",
                                                       "Runs and logs (*.csv *.tsv *.log *.txt *.out *.json *.jsonl)");
      if (!path.isEmpty()) take_file(path);
    });
    clear_ = add_button("Clear", [this] {
      paths_.clear();
      refresh();
    });
    of_scenario_ = add_switch("Measured on this scenario", true);
    of_scenario_->setToolTip("Logs need it. For a table of runs, it gives whatever the columns leave out.");
    controls_->insertWidget(1, list_);
  }

  bool take_file(const QString& path) override {
    if (!paths_.contains(path)) paths_ << path;
    refresh();
    return true;
  }

 protected:
  // Returns whether there are any.
  bool list_files() {
    QStringList names;
    for (const QString& path : paths_) names << QFileInfo(path).fileName();
    list_->setText(names.join(", "));
    for (QWidget* widget : std::initializer_list<QWidget*>{list_, clear_, of_scenario_})
      widget->setVisible(!paths_.isEmpty());
    return !paths_.isEmpty();
  }

  bool rests_on_scenario() const { return !paths_.isEmpty() && of_scenario_->isChecked(); }

  MeasuredFiles own_files() {
    MeasuredFiles files{.describes_cluster = rests_on_scenario(), .notify = listener()};
    for (const QString& path : paths_) files.paths.push_back(path.toStdString());
    if (files.describes_cluster) files.base = bench_.scenario();
    return files;
  }

 private:
  QStringList paths_;
  QLabel* list_;
  QPushButton* clear_;
  QCheckBox* of_scenario_;
};

class CalibrateView : public MeasurementView {
 public:
  explicit CalibrateView(const Workbench& bench) : MeasurementView("Fitting", bench), date_(new QLineEdit) {
    date_->setObjectName("date measured");
    date_->setPlaceholderText("Date measured");
    date_->setToolTip("To record beside each constant.");
    date_->setMaximumWidth(120);
    row_->insertWidget(row_->count() - 1, date_);
    connect(date_, &QLineEdit::editingFinished, this, [this] {
      if (date_->isModified()) refresh();
    });
    again_ = add_button("Fit again", [this] { refresh(); });
    add_answer_button("Save and use...", [this](const Outcome& fit) {
      save_and_use(fit);
    })->setToolTip("Saves the constants as a catalog file, which the scenario then names.");
  }

  // Using the fit is itself an edit, and fitting again on top of it would count the measurements twice.
  void scenario_changed() override {
    if (rests_on_scenario() && !std::exchange(using_fit_, false))
      tell("The scenario has changed since this fit began.");
  }

 private:
  void refresh() override {
    date_->setModified(false);
    const bool any = list_files();
    date_->setVisible(any);
    again_->setVisible(any);
    if (!any) {
      return offer(
          "Fit the model's constants to your own cluster. Add or drop a table of runs (.csv or .tsv), or the output of "
          "nccl-tests, Megatron-LM, torchtitan or vllm bench serve.");
    }
    const std::string date = date_->text().trimmed().toStdString();
    ask([request = CalibrateRequest{bench_.library, own_files(), true,
                                    date.empty() ? std::nullopt : std::optional(date)}] { return request; });
  }

  void save_and_use(const Outcome& fit) {
    const QString path =
        bench_.dialogs.file_to_save("Save the fitted constants", "Catalogs (*.json)", "calibrated.json");
    if (path.isEmpty() || !bench_.dialogs.attempt([&] { write_file(path.toStdString(), fit.fitted_catalog); })) return;
    const Value scenario = bench_.scenario().merged();
    const Value* held = scenario.find("catalog");
    const std::vector<std::string> files = held != nullptr ? files_named("catalog", *held) : std::vector<std::string>();
    using_fit_ = true;
    if (std::ranges::any_of(files, [&](const std::string& file) { return QFileInfo(qt(file)) == QFileInfo(path); })) {
      bench_.draft.on_change();  // the scenario is the same, but what it reads is not
    } else {
      request_edit(this, {"Use the fitted constants",
                          {{"catalog." + std::to_string(files.size()), json_line(path.toStdString())}}});
    }
    tell("The scenario now uses the constants in " + path);
  }

  QLineEdit* date_;
  QPushButton* again_;
  bool using_fit_ = false;
};

class ValidateView : public MeasurementView {
 public:
  explicit ValidateView(const Workbench& bench) : MeasurementView("Validating", bench) {
    subject_ = add_picker("Show", {"All measurements", "Serving only", "Fitted constants"});
    hold_out_ = add_switch("Hold each source out");
    hold_out_->setToolTip(
        "Fits again without each source in turn, which shows the error to expect on a new cluster. Slow.");
    add_button("Validate", [this] { start_validating(); });
  }

  void scenario_changed() override {
    if (rests_on_scenario()) ToolView::scenario_changed();
  }

 private:
  enum class Subject { all, serving, constants };
  Subject subject() const { return static_cast<Subject>(subject_->currentIndex()); }

  void refresh() override {
    const bool own = list_files();
    subject_->setEnabled(!own);
    hold_out_->setVisible(!own && subject() != Subject::constants);
    if (own || subject() == Subject::constants) return start_validating();
    offer(
        "Validate gives the model's error against the published measurements that ship with it. Add or drop your own "
        "runs "
        "and logs to see its error on those.");
  }

  void start_validating() {
    MeasuredFiles files = own_files();
    if (files.paths.empty() && subject() == Subject::constants)
      return ask([library = bench_.library] { return ConstantsRequest{library}; });
    files.only_serving = files.paths.empty() && subject() == Subject::serving;
    ask([request = ValidateRequest{bench_.library, files, hold_out_->isChecked()}] { return request; });
  }

  QComboBox* subject_;
  QCheckBox* hold_out_;
};

}  // namespace

ToolView* make_calibrate_view(const Workbench& bench) { return new CalibrateView(bench); }
ToolView* make_validate_view(const Workbench& bench) { return new ValidateView(bench); }

}  // namespace flopcast::gui
