#include "engine/search/plan/plan_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

// Capex, power and cost rise with the size, and the time cannot beat the GPUs' peak: these bound the sizes worth
// simulating. Between the bounds time falls with the size, which allows bisection, but not smoothly, since some sizes
// divide better than others. So sizes below the answer are tried too, for as long as they could win if they ran a
// little more efficiently than any size near them has.
namespace flopcast::core {
namespace {

constexpr double usual_share_of_peak = 0.4;  // only for the first guess
constexpr double efficiency_margin = 1.02;
constexpr double price_margin = 1.003;  // a price assumes the GPUs' draw, which the step then gives
constexpr double least_gain_from_doubling = 0.02;
constexpr int most_extra_sizes = 8, fine_bits = 6;

// Sizes up to `below` are on one side of a boundary, and those from `above` on the other.
struct Bracket {
  int below, above;
  int rounds = 0;

  bool open() const { return above - below > 1; }
  // Guesses usually close in at once. If they do not, every other step bisects.
  int next(double guess) {
    if (++rounds > 4 && rounds % 2 == 1) guess = std::min(std::sqrt((below + 1.0) * above), 2.0 * (below + 1));
    return static_cast<int>(std::clamp<double>(std::round(guess), below + 1, above - 1));
  }
};

class SizeSearch {
 public:
  SizeSearch(Trials& trials, int site, const Goal& goal, Lead& lead)
      : trials_(trials), space_(trials.space()), site_(site), goal_(goal), lead_(lead) {}

  void run() {
    const Goal bar = to_beat();
    fewest_ = std::max(space_.fewest_nodes, nodes_at_peak(bar));
    const int most = affordable_nodes(trials_, site_, bar, fewest_, space_.most_nodes);
    if (most < fewest_) return;
    try_lucky_sizes(goal_.wants_small() ? find_smallest(most) : find_quickest(most));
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

  int nodes_at_peak(const Goal& bar) const {
    return static_cast<int>(
        std::min<double>(std::ceil(space_.time_on_one_node.base() / bar.most[Metric::time]), most_gpus + 1));
  }

  const Candidate* simulate(int nodes) {
    const Candidate* candidate = trials_.simulate(site_, nodes);
    if (candidate == nullptr) return nullptr;
    tried_.push_back(candidate);
    if (goal_.met_by(*candidate) && (lead_.best == nullptr || goal_.prefers(*candidate, *lead_.best))) {
      lead_ = {candidate, goal_.least == Metric::cost ? *trials_.price(site_, nodes) : Metrics()};
    }
    return candidate;
  }

  // The nearest size inside the bracket that is not refused, looking down first.
  const Candidate* simulate_near(int nodes, const Bracket& bracket) {
    for (int size = nodes; size > bracket.below; --size) {
      if (const Candidate* candidate = simulate(size)) return candidate;
    }
    for (int size = nodes + 1; size < std::min(bracket.above, 4 * nodes + 64); ++size) {
      if (const Candidate* candidate = simulate(size)) return candidate;
    }
    return nullptr;
  }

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
      return small->sound && 2 * small->nodes <= large.nodes &&
             large.metrics[Metric::time] > (1 - least_gain_from_doubling) * small->metrics[Metric::time];
    });
  }

  // Takes in what one size shows, and guesses the boundary as if speed were in proportion to size.
  double narrow(Bracket& bracket, const Candidate& candidate) const {
    const double scale = candidate.sound ? std::clamp(lateness(candidate), 0.25, 4.0) : 2;
    if (in_time(candidate)) {
      bracket.above = std::min(bracket.above, candidate.nodes);
      return std::ceil(candidate.nodes_used * scale);
    }
    bracket.below = std::max(bracket.below, candidate.nodes);
    return std::ceil(candidate.nodes * scale);
  }

  // The fewest nodes that are in time, or one more than were ruled out.
  int find_smallest(int most) {
    Bracket bracket{fewest_ - 1, most + 1};
    double guess = lead_.best != nullptr ? most : round_size(first_guess(most), 1);
    // Sizes that other sites have searched come free.
    for (const int nodes : trials_.sizes_searched()) {
      if (!bracket.open() || nodes <= bracket.below || nodes > 2 * most) continue;
      if (const Candidate* known = simulate(nodes)) guess = narrow(bracket, *known);
      if (nodes >= bracket.above) break;
    }
    while (bracket.open()) {
      const int nodes = bracket.next(guess);
      if (trials_.price(site_, nodes) == nullptr) {
        bracket.above = nodes;
        guess = nodes / 2.0;
        continue;
      }
      const Candidate* candidate = simulate_near(nodes, bracket);
      if (candidate == nullptr) break;
      if (!in_time(*candidate) && bracket.above > most && saturated(*candidate)) return candidate->nodes;
      guess = narrow(bracket, *candidate);
      if (!in_time(*candidate)) bracket.below = std::max(bracket.below, nodes);  // those between were refused
    }
    return std::min(bracket.above, most + 1);
  }

  int first_guess(int most) const {
    return static_cast<int>(std::clamp<double>(
        std::max(nodes_at_peak(goal_) / usual_share_of_peak, 4.0 * space_.fewest_nodes), fewest_, most));
  }

  // Doubles or halves from `start` for as long as that gains, and returns the last size that did.
  int climb(const Candidate* start, double factor, int most) {
    while (true) {
      const int nodes = std::min(static_cast<int>(start->nodes * factor), most);
      if (nodes < fewest_ || nodes == start->nodes) return start->nodes;
      const Candidate* next = simulate_near(nodes, {std::max(fewest_, nodes / 2 + 1) - 1, nodes + 1});
      const double needed = (1 - least_gain_from_doubling) * start->metrics[goal_.least];
      const bool too_small = factor > 1 && !start->sound && !saturated(*start);
      if (next == nullptr || (!too_small && next->metrics[goal_.least] >= needed)) return start->nodes;
      start = next;
    }
  }

  // Where limits allow, the largest cluster is the quickest, short of the size at which failures take over.
  int find_quickest(int most) {
    const bool first = lead_.best == nullptr;
    if (most == most_gpus / space_.gpus_per_node) {
      const Candidate* start =
          simulate_near(first ? round_size(first_guess(most), 1) : lead_.best->nodes, {fewest_ - 1, most + 1});
      return start == nullptr ? fewest_ : climb(start, 2, most);
    }
    const Candidate* largest = simulate_near(most, {fewest_ - 1, most + 1});
    if (largest == nullptr) return fewest_;
    if (largest->nodes_used < largest->nodes && largest->nodes_used >= fewest_) simulate(largest->nodes_used);
    if (first) {
      const Candidate* even = simulate_near(std::max(fewest_, round_size(most, 1)), {fewest_ - 1, most + 1});
      if (even != nullptr && (!largest->metrics.has(goal_.least) || goal_.prefers(*even, *largest)))
        climb(even, 0.5, most);
    }
    return largest->nodes;
  }

  bool could_win(int nodes) const {
    const Goal bar = to_beat();
    const auto suggests = [&](const Candidate* near) {
      if (near == nullptr || !near->sound || near->nodes > 2 * nodes || 2 * near->nodes < nodes) return false;
      return bar.constraint_ratio(near->metrics, falling_metrics) * near->nodes_used <= efficiency_margin * nodes;
    };
    return suggests(lead_.best) || std::ranges::any_of(tried_, suggests);
  }

  void try_lucky_sizes(int above) {
    if (space_.time_on_one_node == Seconds{}) return;
    int left = most_extra_sizes;
    for (int nodes = round_size(above - 1, fine_bits); nodes >= fewest_ && left > 0;
         nodes = round_size(nodes - 1, fine_bits)) {
      if (!could_win(nodes)) continue;
      const Candidate* candidate = simulate(nodes);
      if (candidate == nullptr) continue;
      --left;
      if (candidate->nodes_used < nodes && candidate->nodes_used >= fewest_ && goal_.met_by(*candidate)) {
        simulate(candidate->nodes_used);
      }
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

int round_size(int nodes, int bits) {
  const int dropped = std::max(0, static_cast<int>(std::bit_width(static_cast<unsigned>(nodes))) - bits);
  return nodes >> dropped << dropped;
}

int affordable_nodes(Trials& trials, int site, const Goal& goal, int fewest, int most) {
  if (std::ranges::none_of(rising_metrics, [&](Metric metric) { return goal.most.has(metric); })) return most;
  Bracket bracket{fewest - 1, most + 1};
  for (double guess = fewest; bracket.open();) {
    const int nodes = bracket.next(guess);
    const Metrics* price = trials.price(site, nodes);
    const double constraint_ratio = price != nullptr ? goal.constraint_ratio(*price, rising_metrics) : 2;
    (constraint_ratio <= 1 ? bracket.below : bracket.above) = nodes;
    guess = std::floor(nodes / constraint_ratio);
  }
  return bracket.below;
}

void search_sizes(Trials& trials, const Goal& goal, Lead& lead) {
  for (int site = 0; site < count_of(trials.space().sites); ++site) SizeSearch(trials, site, goal, lead).run();
}

}  // namespace flopcast::core
