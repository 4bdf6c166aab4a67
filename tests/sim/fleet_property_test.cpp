#include <algorithm>
#include <map>
#include <numeric>

#include "engine/sim/fleet/fleet_simulation.hpp"
#include "engine/sim/fleet/occupancy.hpp"
#include "models/demand/job_stream.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::core {
namespace {

using namespace units;

// Whole seconds, so that events often coincide.
FleetLoad random_jobs(RandomStream& random, int gpus, bool slices) {
  FleetLoad workload;
  const int gap = 1 + random.below(60);
  Seconds submit;
  for (int i = 0; i < 200; ++i) {
    submit += random.below(gap) * second;
    const Seconds duration = (1 + random.below(200)) * second;
    double size = 1 + random.below(random.below(4) == 0 ? gpus : std::min(gpus, 6));
    if (slices && random.below(6) == 0) size = share_of_gpu(1 + random.below(3));
    workload.jobs.push_back({submit, duration, duration * random.below(4), size});
  }
  return workload;
}

FleetSetup random_cluster(RandomStream& random) {
  return {{.pools = {{{1 + random.below(96), 1 + random.below(8), 1 + random.below(4)}}}, .seed = random.next()}};
}

void add_every_complication(RandomStream& random, FleetSetup& setup, FleetLoad& workload) {
  const int gpus = setup.pools[0].layout.gpus;
  setup.scheduler = random.below(3) == 0 ? SchedulerKind::fifo : SchedulerKind::backfill;
  setup.node_failure_rate = 1 / (setup.pools[0].layout.nodes() * 500 * second);
  setup.repaired_share = 0.7;
  setup.repair = 100 * second;
  setup.restart = 5 * second;
  setup.checkpoint_interval = 20 * second;
  setup.maintenance = {{300 * second, 60 * second, 1000 * second, random.below(3)}};
  if (random.below(2) == 0) setup.burst_after = random.below(500) * second;
  workload.teams = {{}, {"a", gpus / 2}, {"b", gpus / 4, gpus / 2}};
  workload.kinds = {{0}, {1}, {2}, {1, false, false}};
  if (random.below(2) == 0)
    workload.services = {{{.daily_swing = 0.8, .peak_hour = 2}, {{gpus / 4.0}}, 0, {gpus / 4.0}}};
  for (FleetJob& job : workload.jobs) {
    job.kind = random.below(4);
    job.priority = random.below(3) - 1;
  }
}

// EASY as the textbooks give it, on interchangeable GPUs, rescanning everything at each second.
std::vector<double> textbook_waits(const std::vector<FleetJob>& jobs, int gpus) {
  std::vector<double> starts(jobs.size(), -1), waits(jobs.size());
  const auto limit = [&](std::size_t i) { return std::max(jobs[i].limit, jobs[i].duration) / second; };
  for (double now = 0; std::ranges::count(starts, -1) > 0; ++now) {
    std::map<double, double> freed;  // GPUs, by expected end
    double free = gpus, extra = 0;
    const auto hold = [&](std::size_t i) {
      free -= jobs[i].gpus;
      freed[starts[i] + limit(i)] += jobs[i].gpus;
    };
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if (starts[i] >= 0 && starts[i] + jobs[i].duration / second > now) hold(i);
    }
    std::optional<double> shadow;
    for (std::size_t i = 0; i < jobs.size() && jobs[i].submit / second <= now; ++i) {
      if (starts[i] >= 0) continue;
      const bool outlasts = shadow && now + limit(i) > *shadow;
      if (jobs[i].gpus <= free && (!outlasts || jobs[i].gpus <= extra)) {
        starts[i] = now;
        waits[i] = now - jobs[i].submit / second;
        hold(i);
        if (outlasts) extra -= jobs[i].gpus;
      } else if (!shadow) {
        extra = free - jobs[i].gpus;
        for (auto end = freed.begin(); extra < 0; extra += (end++)->second) shadow = end->first;
      }
    }
  }
  return waits;
}

double erlang_c(int servers, double load) {
  double blocking = 1;
  for (int n = 1; n <= servers; ++n) blocking = load * blocking / (n + load * blocking);
  return blocking / (1 - load / servers * (1 - blocking));
}

TEST_CASE("Waits match Erlang C for an M/M/c queue", "[fleet]") {
  const auto [servers, load] = GENERATE(table<int, double>({{1, 0.6}, {8, 6.0}, {16, 13.0}}));
  JobClass job_class;
  job_class.rate = load / hour;
  job_class.distribution = Distribution::exponential;
  const FleetLoad workload{draw_jobs(job_class, {{.duration = hour}}, 500'000 / job_class.rate, {1, "jobs"})};
  const FleetOutcome outcome = simulate_fleet({{.pools = {{{servers, 8}}}}}, workload, Context());
  double waited = 0, hours = 0;
  for (const JobOutcome& job : outcome.jobs) {
    waited += job.wait > Seconds{} ? 1 : 0;
    hours += job.wait / hour;
  }
  const int jobs = count_of(outcome.jobs);
  CHECK(waited / jobs == Approx(erlang_c(servers, load)).epsilon(0.03));
  CHECK(hours / jobs == Approx(erlang_c(servers, load) / (servers - load)).epsilon(0.06));
}

TEST_CASE("Backfill starts every job when textbook EASY does, where placement cannot matter", "[fleet]") {
  RandomStream random(GENERATE(range(0, 8)), "textbook");
  const int gpus = 4 + random.below(28);
  FleetLoad workload = random_jobs(random, gpus, false);
  workload.jobs.resize(80);
  const int gpus_per_node = random.below(2) == 0 ? 1 : gpus;
  const FleetOutcome outcome = simulate_fleet({{.pools = {{{gpus, gpus_per_node}}}}}, workload, Context());
  std::vector<double> waits;
  waits.reserve(outcome.jobs.size());
  for (const JobOutcome& job : outcome.jobs) waits.push_back(job.wait / second);
  CHECK(waits == textbook_waits(workload.jobs, gpus));
}

TEST_CASE("The job at the head never starts after its reservation", "[fleet]") {
  RandomStream random(GENERATE(range(0, 200)), "reservations");
  FleetSetup setup = random_cluster(random);
  const FleetLoad workload = random_jobs(random, setup.pools[0].layout.gpus, true);
  std::map<int, CoarseInstant> earliest_promise;
  int broken = 0;
  setup.on_reserve = [&](int job, CoarseInstant start) {
    CoarseInstant& promise = earliest_promise.try_emplace(job, start).first->second;
    promise = std::min(promise, start);
  };
  setup.on_vacate = [&](int, const Allocation& stay, CoarseInstant) {
    broken += earliest_promise.contains(stay.owner) && stay.start > earliest_promise[stay.owner] ? 1 : 0;
  };
  simulate_fleet(setup, workload, Context());
  CHECK(!earliest_promise.empty());
  CHECK(broken == 0);
}

TEST_CASE("No GPU is given out twice and no job is lost, whatever happens", "[fleet]") {
  RandomStream random(GENERATE(range(0, 200)), "conservation");
  FleetSetup setup = random_cluster(random);
  FleetLoad workload = random_jobs(random, setup.pools[0].layout.gpus, true);
  add_every_complication(random, setup, workload);
  std::vector<std::map<std::int64_t, int>> changes(setup.pools[0].layout.nodes());  // in parts held, by node and tick
  std::vector<Seconds> ran(workload.jobs.size());
  int short_changed = 0;
  setup.on_vacate = [&](int, const Allocation& stay, CoarseInstant end) {
    int parts = 0;
    for (const Grant& grant : stay.grants) {
      changes[grant.node][stay.start.ticks] += grant.parts;
      changes[grant.node][end.ticks] -= grant.parts;
      parts += grant.parts;
    }
    if (stay.tenant != Tenant::job) return;
    ran[stay.owner] += end - stay.start;
    short_changed += parts != parts_of(workload.jobs[stay.owner].gpus) ? 1 : 0;
  };
  const FleetOutcome outcome = simulate_fleet(setup, workload, Context());

  int overbooked = 0, lost_jobs = 0;
  for (int node = 0; node < setup.pools[0].layout.nodes(); ++node) {
    const int gpus = std::min(setup.pools[0].layout.gpus_per_node,
                              setup.pools[0].layout.gpus - node * setup.pools[0].layout.gpus_per_node);
    int held = 0;
    for (const auto& [tick, change] : changes[node]) overbooked += (held += change) > gpus * parts_per_gpu ? 1 : 0;
  }
  for (std::size_t i = 0; i < workload.jobs.size(); ++i) {
    const JobState state = outcome.jobs[i].state;
    const bool done = state == JobState::finished && ran[i] + microsecond >= workload.jobs[i].duration;
    lost_jobs += done || state == JobState::burst || state == JobState::too_large ? 0 : 1;
  }
  CHECK(overbooked == 0);
  CHECK(short_changed == 0);
  CHECK(lost_jobs == 0);
  CHECK(!outcome.cut_short);
}

TEST_CASE("The time that jobs hold, less what they lose, is the work that they came with", "[fleet]") {
  RandomStream random(GENERATE(range(0, 50)), "books");
  FleetSetup setup = random_cluster(random);
  FleetLoad workload = random_jobs(random, setup.pools[0].layout.gpus, true);
  add_every_complication(random, setup, workload);
  workload.services.clear();  // they may strand a job halfway
  const FleetOutcome outcome = simulate_fleet(setup, workload, Context());
  Seconds asked, done = std::accumulate(outcome.cloud_by_kind.begin(), outcome.cloud_by_kind.end(), Seconds{});
  for (std::size_t i = 0; i < workload.jobs.size(); ++i) {
    if (outcome.jobs[i].state != JobState::too_large) asked += workload.jobs[i].gpus * workload.jobs[i].duration;
  }
  for (const KindAccount& kind : outcome.pools[0].kinds) {
    done += kind.held - std::accumulate(kind.lost.begin(), kind.lost.end(), Seconds{});
  }
  CHECK(done / second == Approx(asked / second).epsilon(1e-9));
}

TEST_CASE("Nodes are down for the share of the time that failures and repairs imply", "[fleet]") {
  FleetSetup setup{{.pools = {{{8192, 8}}}, .node_failure_rate = 0.01 / day, .repaired_share = 0.5, .repair = 4 * day}};
  const FleetOutcome outcome = simulate_fleet(setup, {.horizon = 3 * year}, Context());
  CHECK(outcome.usage.gpu_time(Use::failed) / (8192 * 3 * year) == Approx(0.02 / 1.02).epsilon(0.05));
  setup.pools[0].spare_nodes = 60;  // about 20 are under repair at a time
  CHECK(simulate_fleet(setup, {.horizon = 3 * year}, Context()).usage.gpu_time(Use::failed) == Seconds{});
}

TEST_CASE("A cancelled context stops the fleet", "[fleet]") {
  Context context;
  context.cancel();
  CHECK_THROWS_AS(simulate_fleet({}, {.horizon = year}, context), Cancelled);
}

}  // namespace
}  // namespace flopcast::core
