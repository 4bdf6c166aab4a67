#include "engine/study/fleet/pool_fits.hpp"

#include <fmt/format.h>
#include <bit>
#include <exception>

#include "engine/study/fleet/fleet_speed.hpp"
#include "models/base/format.hpp"
#include "models/schema/reading.hpp"

namespace flopcast::core {
namespace {

// A packed job runs alike on any size of a non-blocking fat tree. Rounding the size up lets a plan, which tries many,
// simulate a few.
Machine of_a_round_size(Machine machine) {
  const FabricSpec& fabric = machine.fabric;
  const auto nodes = static_cast<int>(std::bit_ceil(static_cast<unsigned>(machine.nodes())));
  if (fabric.topology == Shape::fat_tree && fabric.oversubscription == std::vector{1.0} && machine.nodes() > 1)
    machine.gpus = std::min(most_gpus, nodes * machine.gpus_per_node);
  return machine;
}

Bandwidth payload_rate_of_a_gpu(const Machine& machine) {
  const FabricSpec& fabric = machine.fabric;
  Bandwidth node = fabric.nics_per_node * fabric.nic_speed * fabric.transport.payload_share();
  if (fabric.transport.host_limit > Bandwidth{}) node = std::min(node, fabric.transport.host_limit);
  return node / machine.gpus_per_node;
}

Bandwidth measured_rate(const FleetInput& input) {
  if (!input.demand.measured_fabric) return payload_rate_of_a_gpu(input.pool);
  Machine machine = input.pool;
  machine.fabric = *input.demand.measured_fabric;
  Reading reading(input.library);
  machine.finish(reading);
  try {
    reading.throw_problems();
  } catch (const InputError& error) {
    throw error.moved("fabric", "demand.measured_fabric");
  }
  return payload_rate_of_a_gpu(machine);
}

Finding unworkable_class(const JobClass& job_class, int gpus) {
  return {Severity::error, "job_class_cannot_run",
          fmt::format("{} does not fit in the memory of {} GPUs, or can make no progress on them, so the fleet's "
                      "figures are hypothetical. Give that job class other gpus.",
                      job_class.model->name, with_commas(gpus))};
}

Finding rl_uncalibrated(const std::string& name) {
  return {
      Severity::warning, "rl_uncalibrated",
      fmt::format("The time of \"{}\" is uncalibrated: no measured run of reinforcement learning backs it. It leaves "
                  "out rewards, tools and moving state between the phases, so a real one is likely slower.",
                  name)};
}

}  // namespace

PoolFits::PoolFits(const FleetInput& input, Context& context)
    : input_(input), machines_{input.pool}, speeds_(pool_speeds(input, context)), measured_rate_(measured_rate(input)) {
  for (const Pool* pool : std::span(input.pools).subspan(1)) machines_.push_back(of_a_round_size(*pool));
}

std::vector<JobFit> PoolFits::stated_jobs(double rate, const std::vector<std::string>& pools,
                                          const NetworkProfile& network) const {
  std::vector<JobFit> fits;
  for (const Pool* pool : input_.pools) {
    // The rate already speeds the traffic up with the GPU, which NICs that have not kept up take back.
    const double speed = speeds_[fits.size()], stretch = speed * (measured_rate_ / payload_rate_of_a_gpu(*pool));
    fits.push_back({.rate = allows(pools, *pool) ? rate * speed : 0,
                    .nic_factor = 1 / slowdown_by_nics(network, stretch),
                    .traffic = stated_traffic(network, pool->fabric.nics_per_node * pool->fabric.nic_speed, stretch)});
  }
  return fits;
}

// On the pools that it may use, and on the first, whose GPU is the cloud's. A pool that refuses the work, as for a
// format that its GPU lacks, has nothing. If all that it may use do, that is the input's error.
template <class Simulate>
auto PoolFits::on_each_pool(const std::vector<std::string>& names, Simulate simulate) const {
  std::vector<std::optional<std::invoke_result_t<Simulate, FleetInput>>> results(machines_.size());
  std::exception_ptr refusal;
  bool any = false;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const bool allowed = allows(names, *input_.pools[i]);
    try {
      if (allowed || i == 0) results[i] = simulate(input_.on(machines_[i]));
      any = any || allowed;
    } catch (const InputError&) {
      if (allowed && !refusal) refusal = std::current_exception();
    }
  }
  if (!any) std::rethrow_exception(refusal);
  return results;
}

// `usable` comes with the pools where the work goes well, and leaves with those that it is given: such of them as it
// may use, or failing any the first on which it was simulated. Returns the pool that stands for the cloud.
int PoolFits::choose_usable(const std::vector<std::string>& names, std::vector<bool>& usable,
                            const std::vector<bool>& simulated) const {
  const bool works_on_first = usable.front();
  int fallback = -1;
  for (int i = count_of(usable) - 1; i >= 0; --i) {
    const bool allowed = allows(names, *input_.pools[i]);
    usable[i] = usable[i] && allowed;
    if (allowed && simulated[i]) fallback = i;
  }
  if (std::ranges::count(usable, true) == 0) usable[fallback] = true;
  return works_on_first ? 0 : static_cast<int>(std::ranges::find(usable, true) - usable.begin());
}

std::vector<FittedJobs> PoolFits::modelled_jobs(const JobClass& job_class, const std::string& name, Context& context) {
  if (job_class.rl) findings.push_back(rl_uncalibrated(name));
  const Method method = job_class.training.value_or(input_.training).method;
  std::vector<FittedJobs> sizes;
  for (const int gpus : job_class.gpus.empty() ? std::vector{0} : job_class.gpus) {
    const auto runs = on_each_pool(job_class.pools, [&](const FleetInput& there) {
      return gpus > 0 ? run_as_job(there, job_class, gpus, context) : smallest_job(there, job_class, 1, context);
    });
    std::vector<bool> usable, simulated;
    for (const std::optional<RunAsJob>& run : runs) {
      simulated.push_back(run.has_value());
      usable.push_back(run && run->workable);
    }
    const int base = choose_usable(job_class.pools, usable, simulated);
    FittedJobs& size = sizes.emplace_back(FittedJobs{runs[base]->gpus, runs[base]->duration, {}, 1 / speeds_[base]});
    size.on.resize(runs.size(), {.rate = 0});
    for (int i = 0; i < count_of(runs); ++i) {
      if (!runs[i] || !allows(job_class.pools, *input_.pools[i])) continue;
      const RunAsJob& run = *runs[i];
      modelled.jobs.push_back({name, job_class.model->name, method, run, i});
      if (usable[i] && !run.workable) findings.push_back(unworkable_class(job_class, run.gpus));
      if (usable[i])
        size.on[i] = {.rate = size.duration / run.duration, .gpus = run.gpus, .pace = run.pace, .traffic = run.traffic};
    }
  }
  return sizes;
}

std::vector<JobFit> PoolFits::training_run(const RunAsJob& run, Context& context) const {
  std::vector<JobFit> fits(machines_.size(), {.rate = 0});
  fits.front() = {.pace = run.pace};
  if (run.workable && input_.model != nullptr)
    fits.front().traffic = job_traffic(input_.pool, *input_.model, input_.training, run.layout, input_.seed, context);
  return fits;
}

ServiceLoad PoolFits::service(const Service& service, double factor, Context& context) {
  ServiceLoad load{
      service, std::vector<ServiceSize>(machines_.size()), 0, {service.peak_gpus * factor}, service.may_burst};
  if (!service.model) {
    for (std::size_t i = 0; i < load.on.size(); ++i) {
      if (allows(service.pools, *input_.pools[i])) load.on[i] = {load.in_cloud.peak_gpus / speeds_[i]};
    }
    return load;
  }
  const auto sized =
      on_each_pool(service.pools, [&](const FleetInput& there) { return size_service(there, service, context); });
  std::vector<bool> usable, simulated;
  for (const std::optional<SizedService>& each : sized) {
    simulated.push_back(each.has_value());
    usable.push_back(each && each->works());
  }
  const int base = choose_usable(service.pools, usable, simulated);
  load.in_cloud = {sized[base]->size.peak_gpus * speeds_[base], sized[base]->size.replica_gpus};
  for (int i = 0; i < count_of(sized); ++i) {
    if (!sized[i] || !allows(service.pools, *input_.pools[i])) continue;
    modelled.services.emplace_back(*sized[i]).pool = i;
    if (!usable[i]) continue;
    load.on[i] = sized[i]->size;
    std::ranges::copy(sized[i]->findings, std::back_inserter(findings));
  }
  return load;
}

}  // namespace flopcast::core
