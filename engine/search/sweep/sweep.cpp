#include "engine/search/sweep/sweep.hpp"

#include <algorithm>
#include <exception>

#include "engine/sim/core/parallel.hpp"
#include "models/base/random.hpp"

namespace flopcast::core {

Sweep::Sweep(Document document, Grid grid, Shard shard, const Library& library)
    : document_(std::move(document)), grid_(std::move(grid)), shard_(shard), library_(library), sample_(find_sample()) {
  grid_.check_values(sample_.library->catalog);
}

Document Sweep::document_at(int point) const { return comparable_with(document_, edited(document_, grid_.at(point))); }

Resolved Sweep::find_sample() const {
  constexpr int most_tries = 400;  // a larger grid is sampled at random
  RandomStream random(0, "sample");
  std::exception_ptr first;
  for (int tries = 0; tries < std::min(grid_.size(), most_tries); ++tries) {
    const bool in_turn = grid_.size() <= most_tries || tries == 0;
    try {
      return resolve(document_at(in_turn ? tries : random.below(grid_.size())), library_);
    } catch (const InputError&) {
      if (!first) first = std::current_exception();
    }
  }
  std::rethrow_exception(first);
}

int Sweep::size() const { return ceil_div(std::max(0, grid_.size() - first_point()), shard_.count); }

void Sweep::run(int done, const Options& options, Context& context,
                const std::function<void(const SweptDesign&)>& take) const {
  in_order(size() - done, [&](int offset) {
    const int place = done + offset, point = first_point() + place * shard_.count;
    SweptDesign swept{point + 1, grid_.at(point)};
    try {
      swept.design = simulate_design(document_at(point), library_, options, context);
    } catch (const InputError& error) {
      swept.refusal = reason_for(error);
    }
    return [&, place, swept] {
      take(swept);
      context.progress("Sweeping", (place + 1.0) / size());
    };
  });
}

}  // namespace flopcast::core
