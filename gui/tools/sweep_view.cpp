#include <QBoxLayout>
#include <QFileInfo>
#include <QMenu>
#include <QPushButton>

#include "engine/io/files/text_file.hpp"
#include "engine/io/scenario/variation_reader.hpp"
#include "engine/io/writers/answer_writer.hpp"
#include "gui/pages/variation_list.hpp"
#include "gui/theme.hpp"
#include "gui/tools/tools.hpp"

namespace flopcast::gui {
namespace {

// By the name's ending.
void save_swept_rows(const QString& path, const Outcome& rows) {
  const QString suffix = QFileInfo(path).suffix().toLower();
  if (suffix == "xlsx") return write_workbook(path.toStdString(), rows);
  write_file(path.toStdString(), written(rows.answer, suffix == "json" ? Format::json : Format::csv));
}

// `sweep --output`: a grid of any size, saved as it goes.
class SweepView : public ToolView {
 public:
  explicit SweepView(const Workbench& bench)
      : ToolView("Sweeping", bench, true), variations_(new VariationList(bench.form)), more_(new QPushButton) {
    add_button("Sweep to a file...", [this] { sweep(); });
    row_->insertWidget(0, variations_->make_button());
    more_->setObjectName("further columns");
    more_->setToolTip("Further figures of the results, beside the usual ones.");
    more_->setMenu(new QMenu(more_));
    connect(more_->menu(), &QMenu::aboutToShow, this, [this] {
      clear_menu(more_->menu());
      offer_figures(more_->menu(), bench_.results, "");
    });
    row_->insertWidget(1, more_);
    count_columns();
    controls_->addWidget(variations_);
  }

  // A long sweep goes on, for the scenario as it was.
  void scenario_changed() override {
    if (busy() || outcome()) tell("The scenario has changed since this sweep began.");
  }

 private:
  void refresh() override {
    offer(
        "Vary one setting or more, and every combination becomes a row of a CSV, JSON or Excel file. A stopped sweep "
        "goes on when it is sent to the same file.");
  }

  void offer_figures(QMenu* menu, const Value& group, const std::string& prefix) {
    for (const Member& member : group.members()) {
      const std::string key = prefix + member.key;
      const QString label = qt(member.key).replace('_', ' ').replace('&', "&&");
      if (member.value.is(Value::Type::object)) {
        QMenu* below = menu->addMenu(label);
        offer_figures(below, member.value, key + ".");
        below->menuAction()->setVisible(!below->isEmpty());
      } else if (member.value.is(Value::Type::number)) {
        QAction* action = menu->addAction(label, this, [this, key] {
          if (std::erase(columns_, key) == 0) columns_.push_back(key);
          count_columns();
        });
        action->setCheckable(true);
        action->setChecked(std::ranges::count(columns_, key) > 0);
      }
    }
  }

  void count_columns() {
    more_->setText(columns_.empty() ? "More columns" : QString("More columns (%1)").arg(columns_.size()));
  }

  void sweep() {
    SweepRequest request{.library = bench_.library, .document = bench_.scenario()};
    request.columns = columns_;
    const bool understood = bench_.dialogs.attempt([&] {
      std::ranges::transform(variations_->variations(), std::back_inserter(request.variations), parse_variation);
    });
    if (!understood) return;
    if (request.variations.empty())
      return bench_.dialogs.failure("Vary a setting first, and give it the values to try.");
    const QString path = bench_.dialogs.file_to_save("Save the sweep", "Rows (*.csv *.json *.xlsx)", "sweep.csv");
    if (path.isEmpty()) return;
    path_ = path;
    request.journal = path_.toStdString() + ".partial";
    request.save = [path](const Outcome& rows) { save_swept_rows(path, rows); };
    ask([request] { return request; });
  }

  void answered(const Outcome& rows) override {
    tell(rows.interrupted ? "Stopped. The rows so far are kept: sweep to " + path_ + " again to go on."
                          : "Wrote " + path_);
  }

  VariationList* variations_;
  QPushButton* more_;
  std::vector<std::string> columns_;
  QString path_;
};

}  // namespace

ToolView* make_sweep_view(const Workbench& bench) { return new SweepView(bench); }

}  // namespace flopcast::gui
