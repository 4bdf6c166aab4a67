#include "engine/search/plan/plan_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

// Capex, power and cost rise with the size, and the time cannot beat the GPUs' peak: these bound the sizes worth
// screening. Between the bounds time falls with the size, in steps, since a layout may leave GPUs idle; so it can be
// bisected. A batch that grows with the cluster makes some sizes worse than smaller ones. Sizes below the answer are
// then tried too, for as long as they could win if they ran a little more efficiently than any size near them has.
namespace flopcast::core {
namespace {

// The first guess: a usual MFU, and room for four times the least that holds the model.
constexpr double usual_share_of_peak = 0.4, usual_memory_headroom = 4;
// A size may run this much more efficiently than any near it has.
constexpr double efficiency_margin = 1.02;
// A price assumes the GPUs' draw, which the step then gives.
constexpr double price_margin = 1.003;
constexpr double least_gain_from_doubling = 0.02;
// One simulation moves the next guess by at most this factor, since speed is only roughly in proportion to size.
constexpr double longest_stride = 4;
// Sizes below the answer are tried with this many leading binary digits, which puts them 2 to 3% apart.
constexpr int most_extra_sizes = 8, fine_bits = 6;
// No size divides so much better than one that needs this many times the largest that is affordable.
constexpr double hopeless_size = 1.15;
// Sizes within this factor are seldom more than a step or two apart.
constexpr double near_size = 1.05;
constexpr int guesses_before_bisecting = 4;

// How far above a refused size to look for one that the layout divides.
int furthest_above(int size) { return 4 * size + 64; }

// Sizes up to `below` are on one side of a boundary, and those from `above` on the other.
struct Bracket {
  int below, above;
  int rounds = 0;

  bool open() const { return above - below > 1; }
  // Guesses usually close in at once. If they do not, every other step bisects.
  int next(double guess) {
    if (++rounds > guesses_before_bisecting && rounds % 2 == 1)
      guess = std::min(std::sqrt((below + 1.0) * above), 2.0 * (below + 1));
    return static_cast<int>(std::clamp<double>(std::round(guess), below + 1, above - 1));
  }
};

class SizeSearch {
 public:
  SizeSearch(Trials& trials, int site, const Goal& goal, Lead& lead)
      : trials_(trials), space_(trials.space()), site_(site), goal_(goal), lead_(lead) {}

  void run() {
    const Goal bar = to_beat();
    fewest_ = std::max({space_.least_size, lead_.least_size, size_at_peak(bar)});
    const int most = affordable_size(trials_, site_, bar, fewest_, space_.most_size);
    if (most < fewest_) return;
    try_smaller_sizes(goal_.wants_small() ? find_smallest(most) : find_quickest(most));
  }

 private:
  // The goal's limits, tightened to what the lead has reached.
  Goal to_beat() const {
    Goal bar = goal_;
    if (lead_.best == nullptr) return bar;
    const Metric least = goal_.least;
    const double reached = least == Metric::cost ? price_margin * lead_.price[least] : lead_.best->metrics[least];
    bar.most[least] = std::min(bar.most[least], reached);
    return bar;
  }

  int size_at_peak(const Goal& bar) const {
    return static_cast<int>(
        std::min<double>(std::ceil(space_.time_at_size_one.base() / bar.most[Metric::time]), most_gpus + 1));
  }

  const Candidate* screen(int size) {
    const Candidate* candidate = trials_.screen(site_, size);
    if (candidate == nullptr) return nullptr;
    tried_.push_back(candidate);
    if (goal_.met_by(*candidate) && (lead_.best == nullptr || goal_.prefers(*candidate, *lead_.best))) {
      lead_.best = candidate;
      if (goal_.least == Metric::cost) lead_.price = *trials_.price(site_, size);
    }
    return candidate;
  }

  // The nearest size inside the bracket that is not refused, looking down first.
  const Candidate* screen_near(int size, const Bracket& bracket) {
    for (int near = size; near > bracket.below; --near) {
      if (const Candidate* candidate = screen(near)) return candidate;
    }
    for (int near = size + 1; near < std::min(bracket.above, furthest_above(size)); ++near) {
      if (const Candidate* candidate = screen(near)) return candidate;
    }
    return nullptr;
  }

  // Time taken over time allowed: at most 1 for a size that is in time.
  double lateness(const Candidate& candidate) const {
    return goal_.constraint_ratio(candidate.metrics, falling_metrics);
  }
  bool in_time(const Candidate& candidate) const { return candidate.sound && lateness(candidate) <= 1; }

  // More nodes will not help once failures stop the run, or doubling has stopped speeding it.
  bool saturated(const Candidate& large) const {
    const Report& report = large.design->report;
    if (!report.training || !report.training->fits()) return false;
    if (!large.sound) return true;
    if (large.metrics[Metric::time] <= goal_.most[Metric::time]) return false;
    return std::ranges::any_of(tried_, [&](const Candidate* small) {
      return small->sound && 2 * small->size <= large.size &&
             large.metrics[Metric::time] > (1 - least_gain_from_doubling) * small->metrics[Metric::time];
    });
  }

  // Moves one side of the bracket to the candidate, and guesses the boundary as if speed were in proportion to size.
  // A size that cannot work is short of memory, so the guess is to double it.
  double narrow(Bracket& bracket, const Candidate& candidate) const {
    const double scale = candidate.sound ? std::clamp(lateness(candidate), 1 / longest_stride, longest_stride) : 2;
    if (in_time(candidate)) {
      bracket.above = std::min(bracket.above, candidate.size);
      // Just below a step lies the next one down, or the answer.
      if (scale > 1 / near_size) return std::min(candidate.size_used, candidate.size - 1);
      return std::ceil(candidate.size_used * scale);
    }
    bracket.below = std::max(bracket.below, candidate.size);
    const double guess = std::ceil(candidate.size * scale);
    if (guess * near_size >= bracket.above) return std::max(guess, bracket.above - 1.0);
    return candidate.size_used < candidate.size ? std::max(guess, near_size * candidate.size) : guess;
  }

  // Sizes whose layout another site has searched for cost next to nothing, so they go first. Returns the next guess.
  double narrow_by_known_sizes(Bracket& bracket, double guess, int most) {
    for (const int size : trials_.sizes_searched()) {
      const bool too_far = size > 2 * most;  // to say much about the sizes that are affordable
      if (!bracket.open() || size <= bracket.below || too_far) continue;
      if (const Candidate* known = screen(size)) guess = narrow(bracket, *known);
      if (size >= bracket.above) break;
    }
    return guess;
  }

  // The least size that is in time, or one more than were ruled out. Sizes below the bracket are late, and those
  // above it in time.
  int find_smallest(int most) {
    Bracket bracket = sizes_up_to(most);
    double guess = narrow_by_known_sizes(bracket, first_guess(most), most);
    while (bracket.open()) {
      // Only a size that is cheaper than the lead matters, and the largest of those shows at once whether any will do.
      if (lead_.best != nullptr && bracket.above > most && guess > hopeless_size * most) return most + 1;
      const int size = bracket.next(lead_.best != nullptr && bracket.above > most ? most : guess);
      const bool can_be_built = trials_.price(site_, size) != nullptr;
      if (!can_be_built) {
        bracket.above = size;
        guess = size / 2.0;
        continue;
      }
      const Candidate* candidate = screen_near(size, bracket);
      if (candidate == nullptr) break;
      const bool late = !in_time(*candidate), none_in_time = bracket.above > most;
      if (late && none_in_time && saturated(*candidate)) return candidate->size;
      guess = narrow(bracket, *candidate);
      if (late) bracket.below = std::max(bracket.below, size);  // those between were refused
    }
    return std::min(bracket.above, most + 1);
  }

  Bracket sizes_up_to(int most) const { return {fewest_ - 1, most + 1}; }

  // A power of two.
  int first_guess(int most) const {
    const double wanted =
        std::max(size_at_peak(goal_) / usual_share_of_peak, usual_memory_headroom * space_.least_size);
    return round_size(static_cast<int>(std::clamp<double>(wanted, fewest_, most)), 1);
  }

  // Multiplies the size by `factor` for as long as that gains, and returns the last size that did.
  int climb(const Candidate* start, double factor, int most) {
    while (true) {
      const int size = std::min(static_cast<int>(start->size * factor), most);
      if (size < fewest_ || size == start->size) return start->size;
      const Bracket down_to_half{std::max(fewest_ - 1, size / 2), size + 1};
      const Candidate* next = screen_near(size, down_to_half);
      if (next == nullptr) return start->size;
      const bool gains = next->metrics[goal_.least] < (1 - least_gain_from_doubling) * start->metrics[goal_.least];
      const bool still_too_small = factor > 1 && !start->sound && !saturated(*start);
      if (!gains && !still_too_small) return start->size;
      start = next;
    }
  }

  // Where limits allow, the largest cluster is the quickest, short of the size at which failures take over.
  int find_quickest(int most) {
    const Bracket sizes = sizes_up_to(most);
    const bool first = lead_.best == nullptr, any_size = most == most_gpus / space_.gpus_per_unit;
    if (any_size) {
      const Candidate* start = screen_near(first ? first_guess(most) : lead_.best->size, sizes);
      return start == nullptr ? fewest_ : climb(start, 2, most);
    }
    const Candidate* largest = screen_near(most, sizes);
    if (largest == nullptr) return fewest_;
    try_without_idle_nodes(*largest);
    if (first) {
      // If the power of two below does better, failures have taken over already, and smaller may be better still.
      const Candidate* even = screen_near(std::max(fewest_, round_size(most, 1)), sizes);
      const bool past_the_peak =
          even != nullptr && (!largest->metrics.has(goal_.least) || goal_.prefers(*even, *largest));
      if (past_the_peak) climb(even, 0.5, most);
    }
    return largest->size;
  }

  void try_without_idle_nodes(const Candidate& candidate) {
    if (candidate.size_used < candidate.size && candidate.size_used >= fewest_) screen(candidate.size_used);
  }

  // Whether `size` would be in time at a little over the efficiency of a size within a factor of two of it.
  bool could_win(int size) const {
    const Goal bar = to_beat();
    const auto suggests = [&](const Candidate* near) {
      if (near == nullptr || !near->sound || near->size > 2 * size || 2 * near->size < size) return false;
      const double size_needed = bar.constraint_ratio(near->metrics, falling_metrics) * near->size_used;
      return size_needed <= efficiency_margin * size;
    };
    return tried_.empty() ? suggests(lead_.best) : std::ranges::any_of(tried_, suggests);
  }

  void try_smaller_sizes(int above) {
    if (space_.time_at_size_one == Seconds{} || !space_.batch_grows) return;
    int left = most_extra_sizes;
    for (int size = round_size(above - 1, fine_bits); size >= fewest_ && left > 0;
         size = round_size(size - 1, fine_bits)) {
      if (!could_win(size)) continue;
      const Candidate* candidate = screen(size);
      if (candidate == nullptr) continue;
      --left;
      if (goal_.met_by(*candidate)) try_without_idle_nodes(*candidate);
    }
  }

  Trials& trials_;
  const PlanSpace& space_;
  int site_;
  const Goal& goal_;
  Lead& lead_;
  int fewest_ = 1;
  std::vector<const Candidate*> tried_;
};

}  // namespace

int round_size(int size, int bits) {
  const int dropped = std::max(0, static_cast<int>(std::bit_width(static_cast<unsigned>(size))) - bits);
  return size >> dropped << dropped;
}

int affordable_size(Trials& trials, int site, const Goal& goal, int fewest, int most) {
  const bool limited = std::ranges::any_of(rising_metrics, [&](Metric metric) { return goal.most.has(metric); });
  if (most < fewest || (!limited && trials.price(site, most) != nullptr)) return most;
  Bracket bracket{fewest - 1, most + 1};
  for (double guess = fewest; bracket.open();) {
    const int size = bracket.next(guess);
    const Metrics* price = trials.price(site, size);
    // Prices are about in proportion to size. A size that cannot be built is halved.
    const double ratio = price != nullptr ? goal.constraint_ratio(*price, rising_metrics) : 2;
    (ratio <= 1 ? bracket.below : bracket.above) = size;
    guess = ratio > 0 ? std::floor(size / ratio) : 2.0 * size;
  }
  return bracket.below;
}

void search_sizes(Trials& trials, const Goal& goal, Lead& lead) {
  for (int site = 0; site < count_of(trials.space().sites); ++site) SizeSearch(trials, site, goal, lead).run();
}

}  // namespace flopcast::core
