#include "models/demand/demand.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/demand/job_stream.hpp"
#include "models/hardware/machine.hpp"
#include "models/schema/declare.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t longest_list = 256;
constexpr std::size_t most_cluster_sizes = 32;
constexpr FieldRules priority_range = {.min = -1e6, .max = 1e6};

template <class T>
Declare<T> with_profile(Declare<T>& declared) {
  return declared
      .field("daily_swing", &T::daily_swing, "How far the day's peak and trough lie from its mean, as a share of it.",
             {.max = 1})
      .field("peak_hour", &T::peak_hour, "The busiest hour of the day.", {.max = 23})
      .field("weekend", &T::weekend, "A weekend day's level over a weekday's.", {.max = 10})
      .field("growth_per_year", &T::growth_per_year, "0.3 is 30% more each year.", {.min = -0.9, .max = 10});
}

void check_length(std::string_view key, std::size_t length, std::size_t most, Reading& reading) {
  if (length > most) reading.refuse(key, fmt::format("has {} items. Give at most {}.", length, most));
}

void check_one_form(const Demand& demand, Reading& reading) {
  if (demand.utilization && demand.simulated()) {
    reading.refuse("utilization", fmt::format("{:g} is given, but the trace, jobs or services beside it decide the "
                                              "utilization. Remove one or the other.",
                                              *demand.utilization));
  }
  if (!demand.usage_files.empty() && (demand.utilization || demand.simulated())) {
    reading.refuse(demand.utilization         ? "utilization"
                   : !demand.jobs.empty()     ? "jobs"
                   : !demand.services.empty() ? "services"
                                              : "trace",
                   "cannot stand beside usage, which measures all of the demand. Remove one or the other.");
  }
  if (!demand.trace_file.empty() && !demand.jobs.empty()) {
    reading.refuse("jobs", "cannot stand beside a trace. Remove one or the other.");
  }
}

void check_teams(const Demand& demand, Reading& reading) {
  std::set<std::string> named;
  for (std::size_t i = 0; i < demand.teams.size(); ++i) {
    if (named.insert(normalized(demand.teams[i].name)).second) continue;
    reading.refuse(fmt::format("teams.{}.name", i),
                   fmt::format("\"{}\" is listed twice. Keep one.", demand.teams[i].name));
  }
}

template <class Work>
void check_pool_names(std::string_view key, const std::vector<Work>& all, const Pools& pools, Reading& reading) {
  std::vector<std::string> known;
  for (const Pool* pool : pools) known.push_back(pool->name);
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const std::string& name : all[i].pools) {
      if (std::ranges::count(known, normalized(name), normalized) > 0) continue;
      reading.refuse(fmt::format("demand.{}.{}.pools", key, i),
                     fmt::format("no pool is called \"{}\". {}", clipped(name), suggestion(name, known)));
    }
  }
}

}  // namespace

const Record& JobClass::record() {
  using T = JobClass;
  static const Record record = with_profile(
      Declare<T>()
          .field("name", &T::name, "What reports call it.")
          .field("team", &T::team, "Who submits these jobs and pays for them.")
          .field("arrivals_per_day", &T::rate, "Jobs a day at the start, as a mean over the week.",
                 {.max = 1e7, .positive = true, .required = true})
          .field("arrivals", &T::arrivals, "poisson arrives at random; regular is evenly spaced.")
          .field("gpus", &T::gpus,
                 "GPUs a job. From a list, each is equally likely. By default 1, or the least power of two that holds "
                 "the model.",
                 {.min = 1, .max = most_gpus})
          .field("mig_slices", &T::mig_slices, "Sevenths of one GPU, for a job that needs only a MIG slice.",
                 {.min = 1, .max = 7})
          .field("duration_hours", &T::duration, "The mean duration. Give this, or a model and tokens.",
                 {.max = 1e5, .positive = true})
          .field("distribution", &T::distribution, "How durations vary about their mean.")
          .field("duration_spread", &T::duration_spread, "A lognormal's standard deviation over its mean.", {.max = 20})
          .field("measured_on", &T::measured_on, "The GPU that the duration holds for; demand.measured_on by default.")
          .field("model", &T::model, "A model to train, whose simulated run gives the duration.")
          .field("tokens", &T::tokens, "Tokens that each job trains the model on.", {.min = 1, .max = 1e17})
          .field("training", &T::training,
                 "How these jobs train it, such as by LoRA. By default as the scenario's training section says, with a "
                 "batch and a layout of their own.")
          .field("rl", &T::rl,
                 "Makes them reinforcement learning, whose tokens the model first generates. Uncalibrated.",
                 {.shorthand = "mode"})
          .field("network", &T::network, "For jobs given by their duration; demand.network by default.")
          .field("pools", &T::pools, "The pools that they may use, by name; any by default.")
          .field("time_limit_hours", &T::time_limit,
                 "What backfill is told to expect. A job that runs longer, or has no limit, tells its duration.",
                 {.max = 1e5, .positive = true})
          .field("priority", &T::priority, "Higher starts first, and may preempt lower.", priority_range)
          .field("preemptible", &T::preemptible, "Whether another job may take its GPUs.")
          .field("may_burst", &T::may_burst, "Whether it may go to the cloud after demand.burst_after_hours."));
  return record;
}

void JobClass::finish(Reading& reading) {
  const bool timed = duration > Seconds{};
  if (timed && model) reading.refuse("duration_hours", "cannot stand beside a model, which decides it. Remove one.");
  if (!timed && !model) reading.refuse("duration_hours", "missing. Give it, or a model and tokens.");
  if (model && tokens == 0) reading.refuse("tokens", "missing. Say how many each job trains on, such as \"20B\".");
  if (!model && tokens > 0) reading.refuse("model", "missing. Name the model that the tokens train.");
  if (model && network) reading.refuse("network", "cannot stand beside a model, which decides it. Remove one.");
  if (!model && (training || rl)) reading.refuse("model", "missing. Name the model that these jobs train.");
  if (training && training->gpus > 0)
    reading.refuse("training.gpus", "belongs to the job class. Move it beside model.");
  if (training && training->tokens > 0)
    reading.refuse("training.tokens", "belongs to the job class. Move it beside model.");
  if (gpus.empty() && !model) gpus = {1};
  check_length("gpus", gpus.size(), longest_list, reading);
  if (mig_slices > 0 && (model || gpus != std::vector{1})) {
    reading.refuse("mig_slices", fmt::format("{} is part of one GPU. Leave out gpus and model.", mig_slices));
  }
}

const Record& Service::record() {
  using T = Service;
  static const Record record = with_profile(
      Declare<T>()
          .field("name", &T::name, "What reports call it.")
          .field("team", &T::team, "Who pays for it.")
          .field("peak_gpus", &T::peak_gpus,
                 "GPUs in the busiest hour of the week, at the start. Give this, or a model and its peak rate.",
                 {.max = most_gpus, .positive = true})
          .field("model", &T::model, "The model that it serves, whose simulated replicas give its GPUs.")
          .field("peak_requests_per_s", &T::peak_rate, "Requests in the busiest hour of the week, at the start.",
                 {.min = 1e-5, .max = 1e9})
          .field("serving", &T::serving, "Its engine, formats, lengths and latency targets.")
          .field("pools", &T::pools, "The pools that it may use, by name; any by default.")
          .field("may_burst", &T::may_burst, "Whether it rents what its pool cannot give it."));
  return record;
}

void Service::finish(Reading& reading) {
  const bool rated = peak_rate > Frequency{};
  if (peak_gpus > 0) {
    if (model || rated || serving)
      reading.refuse("peak_gpus", "cannot stand beside a model, its rate or its serving, which decide it. Remove one.");
    return;
  }
  if (!model && !rated) return reading.refuse("peak_gpus", "missing. Give it, or a model and peak_requests_per_s.");
  if (!model) reading.refuse("model", "missing. Name the model that the requests go to.");
  if (!rated) reading.refuse("peak_requests_per_s", "missing. Give the rate in the busiest hour of the week.");
  if (!serving) reading.read(serving.emplace(), Value::object(), {});
  for (const auto& [key, given] : {std::pair{"serving.requests_per_s", serving->request_rate.has_value()},
                                   {"serving.concurrency", serving->concurrency.has_value()},
                                   {"serving.replicas", serving->replicas.has_value()}}) {
    if (given) reading.refuse(key, "follows from peak_requests_per_s. Remove it.");
  }
}

const Record& Team::record() {
  static const Record record =
      Declare<Team>()
          .field("name", &Team::name, "As the job classes or the trace name it.", {.required = true})
          .field("quota_gpus", &Team::quota_gpus, "GPUs that its jobs may always take back from borrowers.",
                 {.max = most_gpus})
          .field("borrow_gpus", &Team::borrow_gpus, "The most that it may use beyond its quota; no limit by default.",
                 {.max = most_gpus})
          .field("priority", &Team::priority, "Added to the priority of each of its jobs.", priority_range);
  return record;
}

void Team::finish(Reading& reading) {
  if (borrow_gpus && !quota_gpus) reading.refuse("quota_gpus", "missing, and borrow_gpus counts from it. Give it.");
}

const Record& Maintenance::record() {
  using T = Maintenance;
  static const Record record =
      Declare<T>()
          .field("start_days", &T::start, "When the first window opens, from the start of the simulation.",
                 {.max = 1e4})
          .field("duration_hours", &T::duration, "How long it lasts.", {.max = 1e5, .positive = true, .required = true})
          .field("every_days", &T::period, "From one window to the next. Left out, there is only one.",
                 {.min = 1, .max = 1e4})
          .field("nodes", &T::nodes, "How many nodes it takes, the next ones each time; all by default.",
                 {.min = 1, .max = most_gpus});
  return record;
}

void Maintenance::finish(Reading& reading) {
  if (period > Seconds{} && duration >= period) {
    reading.refuse("duration_hours", fmt::format("{:g} lasts until the next window. Shorten it, or raise every_days.",
                                                 duration / units::hour));
  }
}

Demand::Demand() = default;
Demand::Demand(const Demand&) = default;
Demand::Demand(Demand&&) noexcept = default;
Demand& Demand::operator=(const Demand&) = default;
Demand& Demand::operator=(Demand&&) noexcept = default;
Demand::~Demand() = default;

const Record& Demand::record() {
  using T = Demand;
  static const Record record =
      Declare<T>()
          .field("utilization", &T::utilization,
                 "Allocated over owned GPU-hours, the training run included. 80% if no demand is given at all.",
                 {.max = 1, .positive = true, .primary = true})
          .field("daily_swing", &T::daily_swing,
                 "For `serving`, whose load is then the week's peak: how far the day's peak and trough lie from its "
                 "mean, as a share of it. Left out, it runs at full load for the utilization's share of the time.",
                 {.max = 1})
          .field("weekend", &T::weekend, "For `serving`: a weekend day's load over a weekday's.", {.max = 10})
          .field("jobs", &T::jobs, "Classes of jobs, simulated over finance.years.")
          .field("trace", &T::trace_file, "Your own history: sacct output, a Standard Workload Format log or a CSV.")
          .field("trace_columns", &T::trace_columns,
                 "For a trace with no header, its columns in order: \"JobID,Submit,Elapsed,AllocTRES\".")
          .field("trace_layout", &T::trace_layout,
                 "Which column of the trace is which, and its unit, where its heading does not say.")
          .field("trace_start", &T::trace_start,
                 "When the trace's window begins, as a date or in seconds on its own clock; taken from its rows by "
                 "default.")
          .field("trace_end", &T::trace_end, "When it ends. Jobs that cross either edge are clipped to it.")
          .field("trace_scale", &T::trace_scale, "Multiplies the number of the trace's jobs, over the same days.",
                 {.min = 0.001, .max = 1e4})
          .field("trace_repeat", &T::trace_repeat, "Plays the trace this many times, end to end.",
                 {.min = 1, .max = 1e4})
          .field("trace_growth_per_year", &T::trace_growth,
                 "0.3 is 30% more of its jobs each year. If it is given, the trace is played over the whole horizon.",
                 {.min = -0.9, .max = 10})
          .field("usage", &T::usage_files,
                 "Measured use, in place of jobs: DCGM metrics from Prometheus' query_range, nvidia-smi CSV or a cloud "
                 "bill in FOCUS columns.")
          .field("usage_scale", &T::usage_scale, "Multiplies the measured use.", {.min = 0.001, .max = 1e5})
          .field("usage_growth_per_year", &T::usage_growth, "0.3 is 30% more of the measured use each year.",
                 {.min = -0.9, .max = 10})
          .field("services", &T::services, "Inference services, which come before every job.")
          .field("measured_on", &T::measured_on,
                 "The GPU that durations and services were measured on; the cluster's own by default. For usage, the "
                 "one that its files name.")
          .field("measured_power_cap_w", &T::measured_power_cap,
                 "The power cap of the measured_on GPU at the time; none by default.", {.min = 1, .max = 1e5})
          .field("reference_model", &T::reference_model,
                 "The model whose simulated speed on 8 GPUs compares one GPU with another; llama3-8b by default.")
          .field("mfu", &T::mfu, "MFU of work that names no model; the reference model's by default.",
                 {.max = 1, .positive = true})
          .field("scheduler", &T::scheduler,
                 "backfill lets a job pass the queue if it cannot delay the first in line; fifo never does.")
          .field("preemption", &T::preemption, "Whether priorities and quotas may stop running jobs.")
          .field("placement", &T::placement,
                 "packed gives a job nodes under as few switches as it can, and random any idle ones. As "
                 "training.placement by default.")
          .field("network", &T::network, "How jobs that name no model use the network, when they have several nodes.")
          .field("measured_fabric", &T::measured_fabric,
                 "The fabric whose NICs their durations hold for; the cluster's own by default.",
                 {.shorthand = "transport"})
          .field("teams", &T::teams, "Quotas and priorities of teams.")
          .field("burst_after_hours", &T::burst_after,
                 "A job that has waited this long goes to the cloud. Left out, none does.", {.max = 1e5})
          .field("failures", &T::failures,
                 "Whether nodes fail. By default they do, except in a replay whose scenario gives no failure rate.")
          .field("job_checkpoint_interval_s", &T::checkpoint_interval,
                 "How often jobs save. One that is stopped loses the work since.", {.min = 1, .max = 1e9})
          .field("maintenance", &T::maintenance, "Windows that take nodes away.")
          .field("cluster_sizes", &T::cluster_sizes,
                 "GPU counts at which to show utilization, waits and cost. By default, a range about the mean demand.",
                 {.min = 1, .max = most_gpus})
          .field("target_wait_hours", &T::target_wait, "The p95 wait that a large enough cluster keeps to.",
                 {.max = 1e5});
  return record;
}

void Demand::finish(Reading& reading) {
  std::erase(usage_files, FilePath{});
  check_one_form(*this, reading);
  check_teams(*this, reading);
  check_length("jobs", jobs.size(), longest_list, reading);
  check_length("services", services.size(), longest_list, reading);
  check_length("teams", teams.size(), longest_list, reading);
  check_length("maintenance", maintenance.size(), longest_list, reading);
  check_length("cluster_sizes", cluster_sizes.size(), most_cluster_sizes, reading);
  if (trace_file.empty()) return;
  if (!reading.library().read_job_trace) return reading.refuse("trace", "cannot be read without a trace reader.");
  try {
    trace = reading.library().read_job_trace(trace_file, Value::object({{"columns", trace_columns},
                                                                        {"layout", to_value(trace_layout)},
                                                                        {"start", trace_start},
                                                                        {"end", trace_end}}));
  } catch (const InputError& error) {
    throw error.at("trace");
  }
}

void Demand::fit_to(const Pools& pools, Seconds horizon, Reading& reading) {
  check_pool_names("jobs", jobs, pools, reading);
  check_pool_names("services", services, pools, reading);
  if (!cluster_sizes.empty() && (pools.size() > 1 || pools.front()->dated()))
    reading.refuse("demand.cluster_sizes",
                   "is for one pool that is kept throughout. Remove it, and use plan or sweep.");
  const auto comes_or_goes = [&](const Pool* pool) { return pool->held_between({}, horizon) < horizon - units::day; };
  trace_fills_horizon = trace && (trace_growth || std::ranges::any_of(pools, comes_or_goes));
  double count = 0;
  if (trace) {
    const double rounds =
        replays() ? trace_repeat
                  : horizon / period_of(*trace) * mean_growth({.growth_per_year = trace_growth.value_or(0)}, horizon);
    count = static_cast<double>(trace->jobs.size()) * trace_scale * rounds;
  }
  for (const JobClass& job_class : jobs) count += expected_jobs(job_class, horizon);
  if (count <= most_jobs) return;
  reading.refuse(trace ? "demand.trace" : "demand.jobs", fmt::format("makes {} jobs, and the limit is {}. Lower {}.",
                                                                     with_commas(count), with_commas(most_jobs),
                                                                     replays() ? "trace_scale or trace_repeat"
                                                                     : trace   ? "trace_scale or finance.years"
                                                                               : "arrivals_per_day or finance.years"));
}

bool allows(const std::vector<std::string>& names, const Pool& pool) {
  return names.empty() || std::ranges::count(names, normalized(pool.name), normalized) > 0;
}

}  // namespace flopcast::core
