#include "gui/tools/tools.hpp"

namespace flopcast::gui {
namespace {

// `simulate --exact`, which is too slow to follow each edit.
class ExactView : public ToolView {
 public:
  explicit ExactView(const Workbench& bench) : ToolView("Simulating every rank", bench) {
    add_button("Simulate exactly", [this] {
      ask(study_of<SimulateRequest>(bench_.scenario(), bench_.library, Options{.depth = Depth::charts, .exact = true}));
    });
  }

 private:
  void refresh() override {
    offer(
        "The other pages simulate one of each class of like ranks. This one simulates every rank and every step of "
        "each "
        "collective, to check them. It is slow, and for small clusters.");
  }
};

}  // namespace

ToolView* make_exact_view(const Workbench& bench) { return new ExactView(bench); }

}  // namespace flopcast::gui
