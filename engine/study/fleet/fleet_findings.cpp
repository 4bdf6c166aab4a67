#include "engine/study/fleet/fleet_findings.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <iterator>

#include "engine/study/remedies.hpp"
#include "models/base/format.hpp"
#include "models/base/numbers.hpp"

namespace flopcast::core {
namespace {

constexpr double noticeable_share = 0.01;
constexpr double backlog_share = 0.05;  // of the jobs, or of the span
constexpr double low_utilization = 0.4, noticeable_points = 0.05;

std::string gpu_hours(Seconds gpu_time) { return rounded(gpu_time / units::hour) + " GPU-hours"; }

std::string counted(int count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::vector<ScenarioEdit> burst_to_cloud(const Demand& demand) {
  return remedy_if(!demand.burst_after,
                   remedy_setting(fmt::format("Send jobs to the cloud after {}", readable(demand.target_wait)),
                                  "demand.burst_after_hours", demand.target_wait / units::hour));
}

ScenarioEdit repeated_trace(const FleetInput& input, Seconds period) {
  constexpr double most_repeats = 10'000;
  const double times =
      std::min(most_repeats, std::ceil(std::max(2.0, input.horizon / period) * input.demand.trace_repeat));
  return remedy_setting(fmt::format("Play the trace {} times", with_commas(times)), "demand.trace_repeat", times);
}

// In whole nodes.
std::vector<ScenarioEdit> run_beside(const FleetInput& input, double serving_gpus) {
  const int node = input.pool.gpus_per_node, left = static_cast<int>(input.pool.gpus - serving_gpus) / node * node;
  return remedy_if(left > 0, {fmt::format("Train on {} GPUs", with_commas(left)),
                              {{"training.gpus", std::to_string(left)}, {"training.layout", "null"}}});
}

// Work follows the week, and a few jobs say little of the next ones.
void note_short_trace(const JobTrace& trace, Seconds horizon, Findings& findings) {
  constexpr Seconds shortest_sample = 7 * units::day;
  constexpr int fewest_jobs = 30;
  if (trace.span >= shortest_sample && count_of(trace.jobs) >= fewest_jobs) return;
  findings.push_back({Severity::warning, "trace_too_short",
                      fmt::format("The trace is too short a sample to stand for {}: {} over {}. Export at least a few "
                                  "weeks of work, or give demand.utilization in its place.",
                                  readable(horizon), counted(count_of(trace.jobs), "job"), readable(trace.span))});
}

void note_trace(const JobTrace& trace, Seconds horizon, Findings& findings) {
  findings.insert(findings.end(), trace.findings.begin(), trace.findings.end());
  note_short_trace(trace, horizon, findings);
  int rows = 0;
  bool routine = true;
  for (const SkippedRows& skipped : trace.skipped) {
    rows += skipped.count;
    routine = routine && skipped.routine;
  }
  if (rows == 0) return;
  findings.push_back({routine ? Severity::note : Severity::warning, "trace_rows_skipped",
                      fmt::format("Skipped {} of the trace: {}.{}", counted(rows, "row"), described(trace.skipped),
                                  routine ? "" : " Mend those that are jobs, or demand is understated.")});
}

void note_too_large(const FleetInput& input, const FleetSummary& fleet, Findings& findings) {
  if (fleet.jobs.too_large == 0) return;
  const std::string obstacle =
      fleet.largest_job > fleet.largest_pool
          ? fmt::format("the {} has {}", input.pools.size() > 1 ? "largest pool" : "cluster",
                        with_commas(fleet.largest_pool))
      : input.has_pools() ? "no pool that they may use has room, when they come or after theirs is sold"
                          : "less is left by services, quotas or nodes under repair with no reliability.spare_nodes";
  const bool nothing_runs = fleet.jobs.too_large == fleet.jobs.submitted && input.demand.services.empty();
  findings.push_back({nothing_runs ? Severity::error : Severity::warning, "job_too_large",
                      fmt::format("{} ({}) can never start, being too large: the largest job asks for {} GPUs, and {}. "
                                  "Add GPUs, or set demand.burst_after_hours to send such jobs to the cloud.",
                                  counted(fleet.jobs.too_large, "job"), gpu_hours(fleet.asked_by_too_large),
                                  with_commas(fleet.largest_job), obstacle),
                      burst_to_cloud(input.demand)});
}

void note_training_run(const FleetInput& input, const RunAsJob& run, const FleetSummary& fleet, Findings& findings) {
  const Seconds hours = run.gpus * run.duration;
  if (run.gpus + fleet.service_peak > fleet.gpus && input.pools.size() == 1) {
    findings.push_back({Severity::warning, "run_does_not_fit_beside_services",
                        fmt::format("The training run takes {} GPUs and services up to {}, of {}. Lower training.gpus.",
                                    with_commas(run.gpus), with_commas(fleet.service_peak), with_commas(fleet.gpus)),
                        run_beside(input, fleet.service_peak)});
  } else if (input.demand.replays() && fleet.span < input.horizon / 2 && hours > 0.1 * fleet.asked) {
    findings.push_back({Severity::note, "run_recurs",
                        fmt::format("The training run is {} of the replay's hours. The replay stands for the whole "
                                    "horizon, so costs assume such a run every {}. To count it once, raise "
                                    "demand.trace_repeat until the replay covers the horizon.",
                                    percent(hours / fleet.asked, 0), readable(fleet.span))});
  }
}

// Long jobs near the end of a trace leave the cluster all but idle while they finish. Says whether it matters.
bool note_drain(const FleetInput& input, const FleetSummary& fleet, Findings& findings) {
  if (!input.demand.replays() || fleet.last_submission < units::day) return false;
  const Seconds period = (std::floor(fleet.last_submission / units::day) + 1) * units::day;  // as it repeats
  const double steady = std::min(1.0, fleet.utilization() * (fleet.span / period));
  if (steady < fleet.utilization() + noticeable_points) return false;
  const ScenarioEdit repeat = repeated_trace(input, period);
  findings.push_back(
      {Severity::warning,
       "trace_drains",
       fmt::format(
           "The trace's jobs are submitted over {} and end after {}, so costs assume a utilization of {}. If work kept "
           "coming at that rate it would be about {}: set demand.trace_repeat to {} to play it over the whole horizon.",
           readable(period), readable(fleet.span), percent(fleet.utilization(), 0), percent(steady, 0),
           repeat.settings.front().second),
       {repeat}});
  return true;
}

void note_load(const FleetInput& input, const FleetSummary& fleet, Findings& findings) {
  const bool drains = note_drain(input, fleet, findings);
  const Seconds target = input.demand.target_wait;
  if (fleet.jobs.waiting > backlog_share * fleet.jobs.submitted && fleet.jobs.waiting > 1) {
    findings.push_back({Severity::warning, "cluster_overloaded",
                        fmt::format("{} of {} are still waiting at the end, so waits are understated: the work needs "
                                    "{} GPUs on average. Add GPUs, or set demand.burst_after_hours.",
                                    counted(fleet.jobs.waiting, "job"), with_commas(fleet.jobs.submitted),
                                    rounded((fleet.asked + fleet.services) / fleet.span)),
                        burst_to_cloud(input.demand)});
  } else if (fleet.waits.p95 > target && fleet.waits.p95 > input.demand.burst_after.value_or(Seconds{})) {
    findings.push_back({Severity::warning, "long_waits",
                        fmt::format("One job in twenty waits over {}, against a target of {}. Add GPUs, or set "
                                    "demand.burst_after_hours.",
                                    readable(fleet.waits.p95), readable(target)),
                        burst_to_cloud(input.demand)});
  } else if (!drains && fleet.utilization() < low_utilization && fleet.jobs.too_large == 0 &&
             fleet.cloud == Seconds{}) {
    findings.push_back({Severity::note, "low_utilization",
                        fmt::format("The work keeps {} of {} GPUs busy on average. A smaller cluster may do.",
                                    rounded(fleet.chain.allocated / std::max(fleet.span, units::millisecond)),
                                    with_commas(fleet.gpus))});
  }
}

void note_network(const FleetSummary& fleet, Findings& findings) {
  constexpr double notable_share = 0.05;
  const Seconds lost = fleet.network_loss();
  if (lost <= notable_share * fleet.chain.allocated) return;
  const auto share = [&](NetworkLoss cause) {
    return percent(fleet.chain.network[index_of(cause)] / fleet.chain.allocated);
  };
  findings.push_back(
      {Severity::warning, "network_slows_jobs",
       fmt::format("The network costs {} of the allocated GPU-hours: {} to the fabric itself, {} to scattered "
                   "nodes and {} to other jobs' traffic. Try less oversubscription, or adaptive routing.",
                   percent(lost / fleet.chain.allocated), share(NetworkLoss::fabric), share(NetworkLoss::scattering),
                   share(NetworkLoss::contention))});
}

void note_idle_pools(const FleetInput& input, const FleetSummary& fleet, Findings& findings) {
  constexpr double all_but_idle = 0.1;
  for (std::size_t i = 0; i < fleet.pools.size() && fleet.pools.size() > 1; ++i) {
    const PoolSummary& pool = fleet.pools[i];
    if (pool.allocated >= all_but_idle * pool.owned) continue;
    findings.push_back({Severity::note, "pool_idle",
                        fmt::format("The pool \"{}\" is only {} used. Ask plan whether it is worth keeping.",
                                    input.pools[i]->name, percent(pool.allocated / pool.owned, 0))});
  }
}

Findings service_findings(const FleetInput& input) {
  if (!input.service) return {};
  const int held = input.service->gpus_held, gpus = input.pool.gpus;
  if (input.demand.simulated()) {
    return {
        {Severity::note, "service_apart",
         fmt::format("The fleet's jobs are simulated without the {} GPUs that `serving` holds. To have it take them "
                     "from the jobs, list it in demand.services.",
                     with_commas(held))}};
  }
  if (input.run && input.run->gpus + held > gpus) {
    return {{Severity::note, "trains_then_serves",
             fmt::format("The run takes {} GPUs and the service {}, of {}, so they take turns. To run both at once, "
                         "lower training.gpus.",
                         with_commas(input.run->gpus), with_commas(held), with_commas(gpus)),
             run_beside(input, held)}};
  }
  if (input.run || held == gpus) return {};
  return {{Severity::note, "cluster_exceeds_service",
           fmt::format("The service holds {} of the {} GPUs, and its tokens pay only for those. Power, capex and buy "
                       "against rent are for them all: set cluster.gpus to auto for the service alone.",
                       with_commas(held), with_commas(gpus)),
           remedy_if(!input.has_pools() && !input.demand.measured,
                     remedy_setting("Size the cluster to the service", "cluster.gpus", "auto"))}};
}

}  // namespace

Findings plain_demand_findings(const FleetInput& input, double utilization) {
  Findings findings = service_findings(input);
  if (!input.run) return findings;
  const double needed = input.run->gpus * input.run->duration / (input.pool.gpus * input.horizon);
  if (needed <= utilization) return findings;
  const double enough = std::ceil(100 * needed) / 100;
  findings.push_back(
      {Severity::warning, "run_exceeds_utilization",
       fmt::format("The training run alone needs {} of the horizon's GPU-hours, but costs assume a utilization of "
                   "{}, the run included. Raise {}.",
                   percent(needed, 0), percent(utilization, 0),
                   needed > 1              ? "finance.years or cluster.gpus"
                   : input.demand.measured ? "demand.usage_scale"
                                           : "demand.utilization"),
       remedy_if(needed <= 1 && !input.demand.measured,
                 remedy_setting("Assume a utilization of " + percent(enough, 0), "demand.utilization", enough))});
  return findings;
}

Findings fleet_findings(const FleetInput& input, const FleetWork& work, const FleetSummary& fleet) {
  Findings findings = work.findings();
  std::ranges::move(service_findings(input), std::back_inserter(findings));
  if (input.demand.trace) note_trace(*input.demand.trace, input.horizon, findings);
  note_too_large(input, fleet, findings);
  if (input.run) note_training_run(input, *input.run, fleet, findings);
  note_load(input, fleet, findings);
  note_network(fleet, findings);
  note_idle_pools(input, fleet, findings);
  if (fleet.unserved > noticeable_share * fleet.services) {
    const bool outgrown = fleet.service_peak > fleet.largest_pool;
    // A service that names its model has a rate to keep up with.
    const bool overloaded = outgrown && std::ranges::any_of(input.demand.services,
                                                            [](const Service& each) { return each.model.has_value(); });
    const double enough = std::ceil(fleet.service_peak / input.pool.gpus_per_node) * input.pool.gpus_per_node;
    findings.push_back(
        {overloaded ? Severity::error : Severity::warning, "services_short",
         fmt::format("Services go without {} of the GPU-hours that they want: they peak at {} GPUs, of "
                     "{}. Add GPUs{}.",
                     percent(fleet.unserved / (fleet.unserved + fleet.services)), with_commas(fleet.service_peak),
                     with_commas(fleet.largest_pool), outgrown ? "" : ", or take fewer nodes for maintenance at once"),
         remedy_if(outgrown && input.pools.size() == 1,
                   remedy_setting(fmt::format("Use {} GPUs", with_commas(enough)), "cluster.gpus", enough))});
  }
  if (fleet.cut_short) {
    findings.push_back({Severity::warning, "fleet_cut_short",
                        fmt::format("The simulation stopped after {}, at its limit on failures, stops and changes of "
                                    "service. Lower the failure rate, or give the work a cluster that can finish it.",
                                    readable(fleet.span))});
  }
  return findings;
}

}  // namespace flopcast::core
