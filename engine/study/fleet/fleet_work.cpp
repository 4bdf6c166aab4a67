#include "engine/study/fleet/fleet_work.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "engine/study/fleet/fleet_speed.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/demand/job_stream.hpp"
#include "models/fabric/switch_network.hpp"

namespace flopcast::core {
namespace {

constexpr int summaries_kept = 256;

// A job is fastest within one scale-up domain, and where that is a node, under the same leaf switches.
int nodes_per_block(const Machine& machine) {
  if (machine.scale_up_domain > machine.gpus_per_node) return machine.scale_up_domain / machine.gpus_per_node;
  const auto switches = make_switch_network(topology_spec(machine));
  int nodes = 1;
  while (nodes < machine.nodes() && switches->leaf_of(nodes, 0) == switches->leaf_of(0, 0)) ++nodes;
  return nodes;
}

PoolRules rules_of_pool(const FleetInput& input, Pool pool, int gpus) {
  pool.gpus = gpus;
  PoolRules rules{.layout = {gpus, pool.gpus_per_node}, .start = pool.start_month * units::month};
  if (pool.end_month && *pool.end_month * units::month < input.horizon - units::day)
    rules.end = *pool.end_month * units::month;
  // Schedulers hand out a rack of NVLink as a block, whatever they do with other nodes.
  rules.layout.at_random = input.demand.placement.value_or(input.training.placement) == Placement::random &&
                           pool.scale_up_domain <= pool.gpus_per_node;
  try {
    rules.layout.nodes_per_block = nodes_per_block(pool);
    rules.uplinks = uplink_tiers(pool);
  } catch (const InputError&) {
    rules.uplinks = {};  // another size than the scenario's, at which its fabric cannot be built
  }
  return rules;
}

// A history's durations already hold the failures that it met, so a replay adds none unless it is asked to.
bool wants_failures(const FleetInput& input) {
  return input.demand.failures.value_or(!input.demand.trace || input.reliability.rate_given);
}

FleetRules rules_of(const FleetInput& input) {
  const Demand& demand = input.demand;
  const Reliability& reliability = input.reliability;
  return {.scheduler = demand.scheduler,
          .preemption = demand.preemption,
          .burst_after = demand.burst_after,
          .node_failure_rate = wants_failures(input) ? reliability.node_failure_rate() : Frequency{},
          .repaired_share = reliability.hardware_share,

          .repair = reliability.repair,
          .restart = reliability.detection + reliability.restart,
          .checkpoint_interval = demand.checkpoint_interval,
          .maintenance = demand.maintenance,
          .seed = input.seed};
}

FleetLoad with_jobs(const FleetCase& fleet) {
  FleetLoad load = fleet.load;
  std::vector<FleetJob>& jobs = load.jobs;
  const std::uint64_t seed = fleet.rules.seed;
  if (fleet.trace) {
    jobs = replayed_jobs(*fleet.trace, fleet.replay, {seed, "trace scale"});
    for (FleetJob& job : jobs) job.priority += load.teams[load.kinds[job.kind].team].priority;
  }
  for (std::size_t i = 0; i < fleet.shapes.size(); ++i) {
    const std::vector<FleetJob> drawn = draw_jobs(fleet.classes[i], fleet.shapes[i], *load.horizon, {seed, "jobs", i});
    const auto first_drawn = jobs.insert(jobs.end(), drawn.begin(), drawn.end());
    std::ranges::inplace_merge(jobs, first_drawn, {}, &FleetJob::submit);
  }
  if (fleet.training_run) jobs.insert(jobs.begin(), *fleet.training_run);
  sort_by_submission(jobs);
  return load;
}

}  // namespace

FleetWork::FleetWork(const FleetInput& input, Context& context)
    : input_(input),
      case_{rules_of(input),
            {},
            input.demand.trace,
            {input.demand.trace_scale, input.demand.trace_growth.value_or(0), input.demand.trace_repeat},
            input.demand.jobs},
      time_factor_(core::time_factor(input, input.demand.measured_on, input.demand.measured_power_cap, context)),
      fits_(input, context) {
  const Demand& demand = input.demand;
  case_.load.kinds.clear();
  case_.load.teams = demand.teams;
  for (int i = 0; i < count_of(demand.teams); ++i) team_ids_[normalized(demand.teams[i].name)] = i;
  if (demand.trace) add_trace(*demand.trace);
  if (!demand.replays()) case_.load.horizon = case_.replay.horizon = input.horizon;
  for (const JobClass& job_class : demand.jobs) add_class(job_class, context);
  for (const Service& service : demand.services) add_service(service, context);
  if (input.run) add_training_run(*input.run, context);
  note_unused_teams();
}

int FleetWork::team_named(const std::string& name) {
  const auto [entry, is_new] = team_ids_.try_emplace(normalized(name), count_of(case_.load.teams));
  if (is_new) case_.load.teams.push_back({name.empty() ? "(no team)" : name});
  return entry->second;
}

int FleetWork::add_kind(const JobKind& kind) {
  case_.load.kinds.push_back(kind);
  return count_of(case_.load.kinds) - 1;
}

// The trace's teams become the first kinds, so that its jobs keep their indices.
void FleetWork::add_trace(const JobTrace& trace) {
  case_.load.start_in_week = trace.start_in_week;
  const std::vector<JobFit> fits = fits_.stated_jobs(1 / time_factor_, {}, input_.demand.network);
  for (const std::string& team : trace.teams)
    add_kind({.team = team_named(team), .on = fits, .cloud_rate = 1 / time_factor_});
}

void FleetWork::add_class(const JobClass& job_class, Context& context) {
  const double factor =
      job_class.measured_on ? core::time_factor(input_, job_class.measured_on, {}, context) : time_factor_;
  JobKind kind{team_named(job_class.team.empty() ? job_class.name : job_class.team), job_class.preemptible,
               job_class.may_burst};

  const int priority = job_class.priority + case_.load.teams[kind.team].priority;
  std::vector<FleetJob>& shapes = case_.shapes.emplace_back();
  const auto add_shape = [&](Seconds duration, Seconds limit, double gpus) {
    shapes.push_back(
        {.duration = duration, .limit = limit, .gpus = gpus, .priority = priority, .kind = add_kind(kind)});
  };
  if (!job_class.model) {
    kind.cloud_rate = 1 / factor;
    kind.on = fits_.stated_jobs(1 / factor, job_class.pools, job_class.network.value_or(input_.demand.network));
    for (const int gpus : job_class.gpus)
      add_shape(job_class.duration, job_class.time_limit,
                job_class.mig_slices > 0 ? share_of_gpu(job_class.mig_slices) : gpus);
    return;
  }
  const std::string name = job_class.name.empty() ? case_.load.teams[kind.team].name : job_class.name;
  for (const FittedJobs& size : fits_.modelled_jobs(job_class, name, context)) {
    kind.on = size.on;
    kind.cloud_rate = size.cloud_rate;
    add_shape(size.duration, job_class.time_limit * factor, size.gpus);
  }
}

void FleetWork::add_service(const Service& service, Context& context) {
  case_.load.services.push_back(fits_.service(service, time_factor_, context));
  case_.load.services.back().team = team_named(service.team.empty() ? service.name : service.team);
}

void FleetWork::add_training_run(const RunAsJob& run, Context& context) {
  const int kind = add_kind({.team = team_named("training run"),
                             .preemptible = false,
                             .may_burst = false,
                             .on = fits_.training_run(run, context)});
  case_.training_run = {.submit = input_.pools.front()->start_month * units::month,
                        .duration = run.duration,
                        .gpus = static_cast<double>(run.gpus),
                        .priority = 2 * most_priority,
                        .kind = kind};
}

void FleetWork::note_unused_teams() {
  std::vector<bool> used(case_.load.teams.size());
  for (const JobKind& kind : case_.load.kinds) used[kind.team] = true;
  for (const ServiceLoad& service : case_.load.services) used[service.team] = true;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (used[i]) names.push_back(case_.load.teams[i].name);
  }
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (used[i]) continue;
    const std::string& name = case_.load.teams[i].name;
    fits_.findings.push_back({Severity::warning, "team_has_no_jobs",
                              fmt::format("No job belongs to the team \"{}\", so its settings do nothing. {}", name,
                                          suggestion(name, names))});
  }
}

std::shared_ptr<const FleetSummary> FleetWork::summary_on(int gpus, Context& context) const {
  FleetCase sized = case_;
  std::vector<PoolRules>& pools = sized.rules.pools = {};
  for (const Pool* pool : input_.pools) {
    pools.push_back(rules_of_pool(input_, *pool, pools.empty() ? gpus : pool->gpus));
    pools.back().speed = speeds()[pools.size() - 1];
  }
  pools.front().spare_nodes = input_.reliability.spare_nodes.value_or(0);
  return context.cached(sized, summaries_kept, [&] {
    const FleetLoad load = with_jobs(sized);
    return summarize_fleet(sized.rules, load, simulate_fleet({sized.rules}, load, context));
  });
}

}  // namespace flopcast::core
