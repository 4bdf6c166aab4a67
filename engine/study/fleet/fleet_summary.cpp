#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "engine/study/fleet/fleet_detail.hpp"
#include "models/base/percentile.hpp"

namespace flopcast::core {
namespace {

constexpr int history_points = 160;
constexpr int curve_points = 200, moments_per_curve_point = 120;
constexpr int size_bands = 9;
constexpr int many_jobs = 250'000, many_disturbances = 500'000;
constexpr int many_links_read = 5'000'000;

Waits waits_of(std::vector<Seconds>& waits) {
  if (waits.empty()) return {};
  const Seconds mean = std::accumulate(waits.begin(), waits.end(), Seconds{}) / count_of(waits);
  return {count_of(waits), mean, percentile_in_place(waits, 0.5), percentile_in_place(waits, 0.95),
          std::ranges::max(waits)};
}

// Of the jobs that were let in, by the group that `group_of` gives each.
template <class GroupOf>
std::vector<Waits> waits_by(const FleetLoad& workload, const FleetOutcome& outcome, int groups, GroupOf group_of) {
  std::vector<std::vector<Seconds>> grouped(groups);
  for (std::size_t i = 0; i < workload.jobs.size(); ++i) {
    const JobOutcome& job = outcome.jobs[i];
    if (job.state != JobState::too_large && job.state != JobState::unsubmitted) {
      grouped[group_of(workload.jobs[i])].push_back(job.wait);
    }
  }
  std::vector<Waits> result(groups);
  std::ranges::transform(grouped, result.begin(), waits_of);
  return result;
}

// Slices, one GPU, and then up to each power of eight.
int size_band(const FleetJob& job) {
  if (job.gpus < 1) return 0;
  const auto gpus = static_cast<unsigned>(ceil_div(parts_of(job.gpus), parts_per_gpu));
  return std::min(size_bands - 1, 1 + ceil_div(static_cast<int>(std::bit_width(gpus - 1)), 3));
}

std::vector<SizeWaits> waits_by_size(const FleetLoad& workload, const FleetOutcome& outcome) {
  const std::vector<Waits> bands = waits_by(workload, outcome, size_bands, size_band);
  std::vector<SizeWaits> result;
  for (int band = 0, least = 0, most = 0; band < size_bands; ++band, least = most + 1, most = std::max(1, 8 * most)) {
    if (bands[band].jobs > 0) result.push_back({least, most, bands[band]});
  }
  return result;
}

std::vector<TeamUse> team_uses(const FleetLoad& workload, const FleetOutcome& outcome) {
  const std::vector<Waits> waits = waits_by(workload, outcome, count_of(workload.teams),
                                            [&](const FleetJob& job) { return workload.kinds[job.kind].team; });
  std::vector<TeamUse> teams;
  teams.reserve(waits.size());
  for (std::size_t i = 0; i < waits.size(); ++i) teams.push_back({workload.teams[i].name, waits[i]});
  for (std::size_t i = 0; i < workload.kinds.size(); ++i) {
    Seconds& used = teams[workload.kinds[i].team].used += outcome.cloud_by_kind[i];
    for (const PoolAccount& pool : outcome.pools) used += pool.kinds[i].held;
  }
  for (std::size_t i = 0; i < workload.services.size(); ++i) {
    teams[workload.services[i].team].used += outcome.service_time[i];
  }
  std::erase_if(teams, [](const TeamUse& team) { return team.waits.jobs == 0 && team.used == Seconds{}; });
  Seconds all;
  for (const TeamUse& team : teams) all += team.used;
  for (TeamUse& team : teams) team.share = all > Seconds{} ? team.used / all : 0;
  std::ranges::stable_sort(teams, std::greater{}, &TeamUse::used);
  return teams;
}

void count_jobs(const FleetLoad& workload, const FleetOutcome& outcome, FleetSummary& summary) {
  const auto in_state = [&outcome](JobState state) {
    return static_cast<int>(std::ranges::count(outcome.jobs, state, &JobOutcome::state));
  };
  summary.jobs = {count_of(outcome.jobs) - in_state(JobState::unsubmitted),
                  in_state(JobState::finished),
                  in_state(JobState::burst),
                  in_state(JobState::too_large),
                  in_state(JobState::running),
                  in_state(JobState::waiting)};
  for (std::size_t i = 0; i < workload.jobs.size(); ++i) {
    const FleetJob& job = workload.jobs[i];
    const JobState state = outcome.jobs[i].state;
    if (state == JobState::unsubmitted) continue;
    const Seconds duration = job.duration / workload.kinds[job.kind].cloud_rate;
    summary.asked += job.gpus * duration;
    summary.last_submission = std::max(summary.last_submission, job.submit);
    if (state == JobState::waiting) summary.asked_by_waiting += job.gpus * duration;
    if (state == JobState::too_large) {
      summary.asked_by_too_large += job.gpus * duration;
    } else {
      summary.asked_by_size[static_cast<int>(std::ceil(job.gpus))] += job.gpus * duration;
      summary.last_end_unqueued = std::max(summary.last_end_unqueued, job.submit + duration);
    }
    summary.largest_job = std::max(summary.largest_job, job.gpus);
  }
}

Seconds held_between(const PoolRules& pool, Seconds from, Seconds to) {
  return std::max(Seconds{}, std::min(to, pool.end.value_or(to)) - std::max(from, pool.start));
}

// Adds its losses to the chain.
PoolSummary summarize_pool(const FleetLoad& workload, const PoolAccount& books, int index, HoursChain& chain) {
  PoolSummary pool{.allocated = books.services,
                   .services = books.services,
                   .allocated_by_year = books.by_year,
                   .jobs = books.jobs_started,
                   .productive = books.services};
  for (std::size_t i = 0; i < workload.kinds.size(); ++i) {
    const KindAccount& account = books.kinds[i];
    Seconds kept = account.held;
    for (std::size_t cause = 0; cause < interruption_count; ++cause) {
      chain.redone[cause] += account.lost[cause];
      kept -= account.lost[cause];
    }
    for (std::size_t cause = 0; cause < network_loss_count; ++cause) {
      chain.network[cause] += account.delayed[cause];
      kept -= account.delayed[cause];
    }
    if (const std::optional<SimulatedPace>& pace = workload.kinds[i].on[index].pace) {
      // Its MFU is that of a packed job on this fabric.
      pool.simulated_useful += pace->mfu * pace->goodput * (kept + account.delayed[index_of(NetworkLoss::fabric)]);
      chain.run_overhead += (1 - pace->goodput) * kept;
      kept *= pace->goodput;
      pool.simulated_productive += kept;
    }
    pool.allocated += account.held;
    pool.productive += kept;
  }
  return pool;
}

void summarize_pools(const FleetRules& rules, const FleetLoad& workload, const FleetOutcome& outcome,
                     FleetSummary& summary) {
  HoursChain& chain = summary.chain;
  Seconds of_jobs;
  for (int i = 0; i < count_of(rules.pools); ++i) {
    const PoolRules& own = rules.pools[i];
    PoolSummary& pool = summary.pools.emplace_back(summarize_pool(workload, outcome.pools[i], i, chain));
    pool.owned = own.layout.gpus * held_between(own, {}, summary.span);
    pool.speed = i > 0 && pool.allocated > Seconds{} ? outcome.pools[i].as_rented / pool.allocated : own.speed;
    chain.owned += pool.owned;
    of_jobs += pool.allocated - pool.services;
    summary.simulated_productive += pool.simulated_productive;
    summary.largest_pool = std::max(summary.largest_pool, own.layout.gpus);
    int beside = 0;
    for (const PoolRules& other : rules.pools)
      beside += held_between(other, own.start, own.start + units::day) > Seconds{} ? other.layout.gpus : 0;
    summary.gpus = std::max(summary.gpus, beside);
  }
  const Seconds shared = summary.network_loss() - chain.network[index_of(NetworkLoss::fabric)];
  if (shared > Seconds{}) summary.network_slowdown = of_jobs / (of_jobs - shared);
}

void follow_the_hours(const UsageLog& usage, FleetSummary& summary) {
  HoursChain& chain = summary.chain;

  chain.failed = usage.gpu_time(Use::failed);
  chain.maintenance = usage.gpu_time(Use::maintenance);
  chain.available = std::max(Seconds{}, chain.owned - chain.failed - chain.maintenance);
  chain.allocated = std::min(chain.available, usage.gpu_time(Use::jobs) + summary.services);
  chain.stranded = std::min(chain.available - chain.allocated, usage.gpu_time(Use::stranded));
  chain.unwanted = chain.available - chain.allocated - chain.stranded;
  const Seconds redone = std::accumulate(chain.redone.begin(), chain.redone.end(), Seconds{});
  chain.productive = std::max(Seconds{}, chain.allocated - redone - summary.network_loss() - chain.run_overhead);
}

std::vector<double> summed_means(const UsageLog& usage, std::initializer_list<Use> uses, int count) {
  std::vector<double> sum(count);
  for (const Use use : uses) std::ranges::transform(sum, usage.means(use, count), sum.begin(), std::plus{});
  return sum;
}

// Sorted first and thinned after, so that short peaks are not averaged away with the hours around them.
std::vector<double> demand_curve(std::vector<double> moments) {
  std::ranges::sort(moments, std::greater{});
  std::vector<double> curve(curve_points);
  for (int i = 0; i < count_of(moments); ++i) curve[i / moments_per_curve_point] += moments[i];
  for (double& gpus : curve) gpus /= moments_per_curve_point;
  return curve;
}

UsageHistory history_of(const FleetRules& rules, const UsageLog& usage) {
  std::vector<double> owned(history_points);
  const Seconds stretch = std::max(usage.span(), units::millisecond) / history_points;
  for (int i = 0; i < history_points; ++i) {
    for (const PoolRules& pool : rules.pools)
      owned[i] += pool.layout.gpus * (held_between(pool, i * stretch, (i + 1) * stretch) / stretch);
  }
  return {owned,
          summed_means(usage, {Use::jobs, Use::services}, history_points),
          usage.means(Use::services, history_points),
          usage.means(Use::cloud, history_points),
          summed_means(usage, {Use::failed, Use::maintenance}, history_points),
          usage.means(Use::waiting, history_points)};
}

}  // namespace

FleetSummary summarize_fleet(const FleetRules& rules, const FleetLoad& workload, const FleetOutcome& outcome) {
  const UsageLog& usage = outcome.usage;
  FleetSummary summary{.span = usage.span(), .cut_short = outcome.cut_short};
  count_jobs(workload, outcome, summary);
  summary.effort =
      std::max({1.0 * summary.jobs.submitted / many_jobs, static_cast<double>(outcome.disturbances) / many_disturbances,
                static_cast<double>(outcome.links_read) / many_links_read});
  summary.waits = waits_by(workload, outcome, 1, [](const FleetJob&) { return 0; }).front();
  summary.waits_by_size = waits_by_size(workload, outcome);
  summary.teams = team_uses(workload, outcome);

  summary.services = usage.gpu_time(Use::services);
  summary.unserved = usage.gpu_time(Use::unserved);
  summary.cloud = usage.gpu_time(Use::cloud);
  for (const ServiceLoad& service : workload.services) {
    summary.service_peak += service.in_cloud.gpus_for(std::max(1.0, service.profile.growth(summary.span)));
  }
  summary.services_anywhere = std::accumulate(outcome.service_time.begin(), outcome.service_time.end(), Seconds{});
  summary.cloud_by_year = outcome.cloud_by_year;
  summarize_pools(rules, workload, outcome, summary);
  follow_the_hours(usage, summary);
  summary.interruptions = outcome.interruptions;
  summary.node_failures = outcome.node_failures;
  if (outcome.multi_node_starts > 0)
    summary.scattered_share = 1.0 * outcome.scattered_starts / outcome.multi_node_starts;
  summary.history = history_of(rules, usage);
  summary.demand_history =
      summed_means(usage, {Use::jobs, Use::services, Use::cloud}, curve_points * moments_per_curve_point);
  summary.demand_curve = demand_curve(summary.demand_history);
  return summary;
}

}  // namespace flopcast::core
