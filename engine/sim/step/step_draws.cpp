#include "engine/sim/step/step_draws.hpp"

#include <cmath>

#include "engine/sim/step/step_program.hpp"
#include "models/base/random.hpp"

namespace flopcast::core {
namespace {

// Unless the scenario gives their number, draws go on until their mean is known to this share, or their effort is
// spent.
// The first few are allowed more, since without them there is no spread.
constexpr double wanted_standard_error = 0.005, most_drawing_effort = 3e7, most_effort_for_fewest = 5e7;
constexpr int fewest_draws = 3, most_draws = 64;
// One draw is enough where less of the step than this waits behind uplinks.
constexpr double least_share_drawn = 0.02;

// Hashing may crowd an uplink that is half full. Adaptive routing leaves only the placement to chance.
bool draw_matters(const TrainingJob& job, const Execution& execution, CommunicatorRoutes& routes) {
  const bool hashes = routes.topology().hashes();
  if (routes.topology().switches().levels().empty() || (!hashes && job.mesh.placement == Placement::packed))
    return false;
  return job.training.neighbours != Neighbours::none ||
         share_behind_uplinks(execution, routes, hashes ? 0.5 : above_a_nic) >= least_share_drawn;
}

}  // namespace

void Draws::add(const Execution& draw) {
  times_.push_back(draw.time);
  sum_.time += draw.time;
  sum_.effort += draw.effort;
  for (std::size_t i = 0; i < activity_count; ++i) sum_.breakdown[i] += draw.breakdown[i];
}

Execution Draws::mean() const {
  Execution result{sum_.time / count(), sum_.breakdown};
  for (Seconds& part : result.breakdown) part /= count();
  return result;
}

double Draws::spread() const {
  double squares = 0;
  for (const Seconds time : times_) squares += std::pow(time * count() / sum_.time - 1, 2);
  return count() > 1 ? std::sqrt(squares / (count() - 1)) : 0;
}

Draws draws_of(const TrainingJob& job, const Execution& first, CommunicatorRoutes& routes, Context& context) {
  Draws draws(first);
  if (!draw_matters(job, first, routes)) return draws;
  const int asked = job.training.draws;
  for (int draw = 1; draw < (asked > 0 ? asked : most_draws); ++draw) {
    const bool known = draws.spread() <= wanted_standard_error * std::sqrt(draw);
    const double effort = draws.effort() + draw * routing_effort(job);
    const bool enough = draw < fewest_draws ? effort > most_effort_for_fewest : known || effort > most_drawing_effort;
    if (asked == 0 && enough) break;
    try {
      CommunicatorRoutes other = routes_of(job, hash_of(routes.placed().seed, draw), Fidelity::folded, context);
      draws.add(fold_step(job, step_program(job, other), other, context).execution);
    } catch (const Partitioned&) {
      continue;  // no scheduler would hand out nodes that faults have cut off
    }
  }
  return draws;
}

}  // namespace flopcast::core
