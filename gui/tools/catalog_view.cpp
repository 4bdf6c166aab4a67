#include <QComboBox>

#include "engine/io/scenario/scenario_paths.hpp"
#include "gui/tools/tools.hpp"
#include "models/schema/library.hpp"

namespace flopcast::gui {
namespace {

// `catalog`, with the scenario's own parts.
class CatalogView : public ToolView {
 public:
  explicit CatalogView(const Workbench& bench) : ToolView("Reading the catalog", bench) {
    QStringList kinds{"All"};
    for (const std::string& kind : bench.library->catalog.kinds()) kinds << qt(kind);
    kind_ = add_picker("Kind", kinds);
    part_ = add_picker("Part", {"All"});
  }

 private:
  void refresh() override {
    if (std::exchange(listed_kind_, kind_->currentIndex()) != kind_->currentIndex()) fill(part_, {"All"});
    part_->setEnabled(kind_->currentIndex() > 0);
    std::vector<std::string> words;
    for (const QComboBox* picker : {kind_, part_}) {
      if (picker->currentIndex() > 0) words.push_back(picker->currentText().toStdString());
    }
    ask([library = bench_.library, scenario = bench_.scenario().merged(), words] {
      const Value* own = scenario.find("catalog");
      return CatalogRequest{library, own != nullptr ? files_named("catalog", *own) : std::vector<std::string>(), words};
    });
  }

  void answered(const Outcome& listing) override {
    if (kind_->currentIndex() == 0 || part_->currentIndex() > 0) return;
    QStringList ids{"All"};
    for (const Value& part : listing.answer.data.find("parts")->items()) ids << qt(part.find("id")->text());
    fill(part_, ids);
  }

  QComboBox *kind_, *part_;
  int listed_kind_ = 0;  // whose parts `part_` holds
};

}  // namespace

ToolView* make_catalog_view(const Workbench& bench) { return new CatalogView(bench); }

}  // namespace flopcast::gui
