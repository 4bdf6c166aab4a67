#include <QComboBox>

#include "gui/tools/tools.hpp"
#include "models/base/format.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::gui {
namespace {

// `deploy`: what to order and install, and its files.
class DeployView : public ToolView {
 public:
  explicit DeployView(const Workbench& bench)
      : ToolView("Laying out the order", bench), pool_(add_picker("Pool", {first_bought})) {
    add_answer_button("Write the files...", [this](const Outcome& order) { write(order); });
  }

 private:
  static constexpr const char* first_bought = "The first that is bought";

  void refresh() override {
    const auto pool = pool_->currentIndex() == 0 ? std::nullopt : std::optional(pool_->currentText().toStdString());
    ask(study_of<DeployRequest>(bench_.scenario(), bench_.library, pool));
  }

  void answered(const Outcome& order) override {
    QStringList names{first_bought};
    for (const Pool* pool : order.scenario->scenario.pools()) names << qt(pool->name);
    fill(pool_, names);
  }

  void write(const Outcome& order) {
    const std::string folder = bench_.dialogs.folder_to_fill("Write the order's files in").toStdString();
    if (folder.empty()) return;
    bench_.dialogs.attempt([&] {
      const std::vector<std::string> differing = files_in_the_way(folder, order);
      if (!differing.empty() &&
          !bench_.dialogs.confirm(qt(folder + " already has a different " + joined(differing) +
                                     ". Replace what is there, with any prices or changes in it?")))
        return;
      write_order(folder, order);
      tell(QString("Wrote %1 files in %2").arg(order.order_files.size()).arg(qt(folder)));
    });
  }

  QComboBox* pool_;
};

}  // namespace

ToolView* make_deploy_view(const Workbench& bench) { return new DeployView(bench); }

}  // namespace flopcast::gui
