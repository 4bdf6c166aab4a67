#include "engine/present/report/caveats.hpp"

#include <fmt/format.h>
#include <vector>

#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/report.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

// Of the work. A few jobs are always waiting when the horizon comes.
constexpr double least_shortfall_told = 0.01;

}  // namespace

std::string caveats_text(const Report& report) {
  std::vector<std::string> clauses;
  if (const auto& training = report.training) {
    if (const int idle = training->idle_gpus; idle > 0)
      clauses.push_back(idle == 1 ? "one of the job's GPUs stands idle"
                                  : with_commas(idle) + " of the job's GPUs stand idle");
    if (training->search_left) {
      clauses.push_back(fmt::format("the layout search stopped early, with up to {} left to gain",
                                    percent(*training->search_left, 0)));
    }
  }
  const FleetResult& fleet = report.fleet;
  if (fleet.detail && (fleet.shortfall >= least_shortfall_told || fleet.detail->jobs.too_large > 0)) {
    const std::string jobs = fleet.jobs_not_run == 0
                                 ? ""
                                 : fmt::format(" ({} of {} jobs are not run)", with_commas(fleet.jobs_not_run),
                                               with_commas(fleet.detail->jobs.submitted));
    clauses.push_back(fmt::format("{} of the work is not done{}", percent(fleet.shortfall), jobs));
  }
  if (fleet.detail && fleet.detail->cut_short) clauses.emplace_back("the fleet's simulation stopped early");
  return joined(clauses, ", and ");
}

}  // namespace flopcast::core
