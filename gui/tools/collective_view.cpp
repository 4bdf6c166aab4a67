#include <QCheckBox>
#include <QComboBox>
#include <QLocale>

#include "gui/tools/tools.hpp"

namespace flopcast::gui {
namespace {

template <Choice Enum>
QStringList spellings_of() {
  QStringList words;
  for (const std::string_view word : names_of(Enum{})) words << qt(word);
  return words;
}

// `collective`: a table like nccl-tests'.
class CollectiveView : public ToolView {
 public:
  explicit CollectiveView(const Workbench& bench) : ToolView("Simulating the collective", bench) {
    QStringList labels;
    for (const Bytes size : sizes_)
      labels << QLocale::c().formattedDataSize(static_cast<qint64>(size / units::byte), 0);
    operation_ = add_picker("Operation", spellings_of<Collective>());
    algorithm_ = add_picker("Algorithm", spellings_of<Algorithm>());
    from_ = add_picker("From", labels);
    to_ = add_picker("To", labels);
    to_->setCurrentIndex(to_->count() - 1);
    exact_ = add_switch("Exact");
    exact_->setToolTip("Simulate every rank and every step. Slow; for small clusters.");
  }

 private:
  void refresh() override {
    CollectiveRequest request{.collective = static_cast<Collective>(operation_->currentIndex()),
                              .algorithm = static_cast<Algorithm>(algorithm_->currentIndex()),
                              .exact = exact_->isChecked()};
    const int first = std::min(from_->currentIndex(), to_->currentIndex()),
              end = std::max(from_->currentIndex(), to_->currentIndex()) + 1;
    // The whole range is left to the command, which takes fewer sizes when it is exact.
    if (end - first < to_->count()) request.sizes.assign(sizes_.begin() + first, sizes_.begin() + end);
    ask(study_of<CollectiveTableRequest>(bench_.scenario(), bench_.library, request));
  }

  std::vector<Bytes> sizes_ = usual_sizes(2);
  QComboBox *operation_, *algorithm_, *from_, *to_;
  QCheckBox* exact_;
};

}  // namespace

ToolView* make_collective_view(const Workbench& bench) { return new CollectiveView(bench); }

}  // namespace flopcast::gui
