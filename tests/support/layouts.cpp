#include "tests/support/layouts.hpp"

namespace flopcast::core {

std::vector<Layout> all_layouts(const LayoutSpace& space) {
  std::vector<Layout> all;
  for (const Layout& layer_split : space.layer_splits()) {
    for (const Layout& widest : space.pipelines(layer_split)) {
      for (std::optional<Layout> pipeline = widest; pipeline; pipeline = space.narrower(*pipeline)) {
        for (const Layout& split : space.batchings(*pipeline)) {
          if (space.accepts(split)) std::ranges::copy(space.variants(split), std::back_inserter(all));
        }
      }
    }
  }
  return all;
}

}  // namespace flopcast::core
