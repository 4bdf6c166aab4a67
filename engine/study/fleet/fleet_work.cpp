#include "engine/study/fleet/fleet_work.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/study/fleet/fleet_speed.hpp"
#include "engine/study/report.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/demand/job_stream.hpp"
#include "models/fabric/switch_network.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

// A job is fastest within one scale-up domain, and where that is a node, under the same leaf switches.
int nodes_per_block(const Machine& machine) {
  if (machine.scale_up_domain > machine.gpus_per_node) return machine.scale_up_domain / machine.gpus_per_node;
  try {
    const auto switches =
        machine.fabric.topology == Shape::dragonfly ? make_dragonfly(machine) : make_fat_tree(machine);
    int nodes = 1;
    while (nodes < machine.nodes() && switches->leaf_of(nodes, 0) == switches->leaf_of(0, 0)) ++nodes;
    return nodes;
  } catch (const InputError&) {
    return 1;  // another size than the scenario's, at which its fabric cannot be built
  }
}

NodeLayout layout_of(Machine machine, int gpus) {
  machine.gpus = gpus;
  return {gpus, machine.gpus_per_node, nodes_per_block(machine)};
}

// A history's durations already hold the failures that it met, so a replay adds none unless it is asked to.
bool wants_failures(const Scenario& scenario) {
  if (scenario.demand.failures) return *scenario.demand.failures;
  return !scenario.demand.trace ||
         scenario.document.merged().at_path("reliability.failures_per_1000_node_days") != nullptr;
}

FleetSetup setup_of(const Scenario& scenario) {
  const Demand& demand = scenario.demand;
  const Reliability& reliability = scenario.reliability;
  return {.scheduler = demand.scheduler,
          .preemption = demand.preemption,
          .burst_after = demand.burst_after,
          .node_failure_rate = wants_failures(scenario) ? reliability.node_failure_rate() : Frequency{},
          .repaired_share = reliability.hardware_share,
          .spare_nodes = reliability.spare_nodes.value_or(0),
          .repair = reliability.repair,
          .restart = reliability.detection + reliability.restart,
          .checkpoint_interval = demand.checkpoint_interval,
          .maintenance = demand.maintenance,
          .seed = scenario.seed};
}

Finding unworkable_class(const JobClass& job_class, int gpus) {
  return {Severity::error, "job_class_cannot_run",
          fmt::format("{} does not fit in the memory of {} GPUs, or can make no progress on them, so the fleet's "
                      "figures are hypothetical. Give that job class other gpus.",
                      job_class.model->name, with_commas(gpus))};
}

}  // namespace

FleetWork::FleetWork(const Scenario& scenario, const Report& report, Context& context)
    : scenario_(scenario),
      setup_(setup_of(scenario)),
      time_factor_(
          core::time_factor(scenario, scenario.demand.measured_on, scenario.demand.measured_power_cap, context)) {
  const Demand& demand = scenario.demand;
  frame_.kinds.clear();
  frame_.teams = demand.teams;
  for (int i = 0; i < count_of(demand.teams); ++i) team_ids_[normalized(demand.teams[i].name)] = i;
  if (demand.trace) {
    add_trace(*demand.trace);
  } else {
    frame_.horizon = scenario.finance.horizon;
  }
  for (const JobClass& job_class : demand.jobs) add_class(job_class, context);
  for (const Service& service : demand.services) {
    const int team = team_named(service.team.empty() ? service.name : service.team);
    frame_.services.push_back({service, service.peak_gpus * time_factor_, team});
  }
  if (report.run && report.run->finishes) add_training_run(run_as_job(scenario, report));
  note_unused_teams();
  key_ = work_key();
}

int FleetWork::team_named(const std::string& name) {
  const auto [entry, is_new] = team_ids_.try_emplace(normalized(name), count_of(frame_.teams));
  if (is_new) frame_.teams.push_back({name.empty() ? "(no team)" : name});
  return entry->second;
}

int FleetWork::add_kind(const JobKind& kind) {
  frame_.kinds.push_back(kind);
  return count_of(frame_.kinds) - 1;
}

// The trace's teams become the first kinds, so that its jobs keep their indices.
void FleetWork::add_trace(const JobTrace& trace) {
  frame_.start_in_week = trace.start_in_week;
  for (const std::string& team : trace.teams) add_kind({team_named(team)});
}

void FleetWork::add_class(const JobClass& job_class, Context& context) {
  const double factor =
      job_class.measured_on ? core::time_factor(scenario_, job_class.measured_on, {}, context) : time_factor_;
  JobKind kind{team_named(job_class.team.empty() ? job_class.name : job_class.team), job_class.preemptible,
               job_class.may_burst};
  const int priority = job_class.priority + frame_.teams[kind.team].priority;
  std::vector<FleetJob>& shapes = shapes_.emplace_back();
  for (const int gpus : job_class.gpus) {
    FleetJob shape{.duration = job_class.duration * factor,
                   .limit = job_class.time_limit * factor,
                   .gpus = job_class.mig_slices > 0 ? share_of_gpu(job_class.mig_slices) : gpus,
                   .priority = priority};
    if (job_class.model) {
      const RunAsJob run = run_as_job(scenario_, job_class, gpus, context);
      if (!run.workable) findings_.push_back(unworkable_class(job_class, gpus));
      shape.duration = run.duration;
      kind.pace = run.pace;
    }
    shape.kind = add_kind(kind);
    shapes.push_back(shape);
  }
}

void FleetWork::add_training_run(const RunAsJob& run) {
  const int kind =
      add_kind({.team = team_named("training run"), .preemptible = false, .may_burst = false, .pace = run.pace});
  training_run_ = {.duration = run.duration,
                   .gpus = static_cast<double>(scenario_.training.gpus),
                   .priority = 2 * most_priority,
                   .kind = kind};
}

void FleetWork::note_unused_teams() {
  std::vector<bool> used(frame_.teams.size());
  for (const JobKind& kind : frame_.kinds) used[kind.team] = true;
  for (const ServiceLoad& service : frame_.services) used[service.team] = true;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (used[i]) names.push_back(frame_.teams[i].name);
  }
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (used[i]) continue;
    const std::string& name = frame_.teams[i].name;
    findings_.push_back({Severity::warning, "team_has_no_jobs",
                         fmt::format("No job belongs to the team \"{}\", so its settings do nothing. {}", name,
                                     suggestion(name, names))});
  }
}

FleetLoad FleetWork::workload() const {
  const Demand& demand = scenario_.demand;
  FleetLoad workload = frame_;
  std::vector<FleetJob>& jobs = workload.jobs;
  if (demand.trace) {
    jobs = replayed_jobs(*demand.trace, demand.trace_scale, demand.trace_repeat, {scenario_.seed, "trace scale"});
    for (FleetJob& job : jobs) {
      job.duration *= time_factor_;
      job.limit *= time_factor_;
      job.priority += frame_.teams[frame_.kinds[job.kind].team].priority;
    }
  }
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    const std::vector<FleetJob> drawn =
        draw_jobs(demand.jobs[i], shapes_[i], *frame_.horizon, {scenario_.seed, "jobs", i});
    jobs.insert(jobs.end(), drawn.begin(), drawn.end());
  }
  if (training_run_) jobs.insert(jobs.begin(), *training_run_);
  sort_by_submission(jobs);
  return workload;
}

std::string FleetWork::work_key() const {
  const Demand& demand = scenario_.demand;
  Value inputs =
      Value::list({to_value(demand), to_value(scenario_.reliability), nodes_fail(), scenario_.seed, time_factor_,
                   demand.trace ? Value(std::to_string(demand.trace->fingerprint)) : frame_.horizon->base()});
  const auto add = [&](const FleetJob& job) {
    const SimulatedPace pace = frame_.kinds[job.kind].pace.value_or(SimulatedPace{});
    inputs.push(Value::list({job.duration.base(), job.limit.base(), job.gpus, pace.goodput, pace.mfu}));
  };
  for (const std::vector<FleetJob>& shapes : shapes_) std::ranges::for_each(shapes, add);
  if (training_run_) add(*training_run_);
  return inputs.brief();
}

std::shared_ptr<const FleetSummary> FleetWork::summary_on(int gpus, Context& context) const {
  const NodeLayout layout = layout_of(scenario_.cluster, gpus);
  const std::string key = fmt::format("fleet on {} {} {} {}", gpus, layout.gpus_per_node, layout.nodes_per_block, key_);
  return context.cached<FleetSummary>(key, [&] {
    FleetSetup setup = setup_;
    setup.layout = layout;
    const FleetLoad work = workload();
    return summarize_fleet(work, simulate_fleet(setup, work, context), gpus);
  });
}

}  // namespace flopcast::core
