// Small schedules, worked out on paper. Times are in seconds.
#include <map>
#include <set>

#include "engine/sim/fleet/fleet_simulation.hpp"
#include "engine/sim/fleet/occupancy.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::core {
namespace {

using namespace units;
using Times = std::vector<double>;

struct Ask {
  double submit, duration, gpus;
  int priority = 0, team = 0;
  double limit = 0;
};

struct Paper {
  FleetSetup setup;
  FleetLoad workload;
  FleetOutcome outcome;
  std::map<int, std::set<int>> nodes;  // by job

  Paper(int gpus, const std::vector<Ask>& asks) {
    setup.pools = {{{gpus, 8}}};
    workload.teams.resize(2);
    workload.kinds = {{0}, {1}};
    for (const Ask& ask : asks) {
      workload.jobs.push_back(
          {ask.submit * second, ask.duration * second, ask.limit * second, ask.gpus, ask.priority, ask.team});
    }
  }

  Times waits(SchedulerKind scheduler = SchedulerKind::backfill) {
    setup.scheduler = scheduler;
    setup.on_vacate = [this](int, const Allocation& stay, CoarseInstant) {
      if (stay.tenant != Tenant::job) return;
      for (const Grant& grant : stay.grants) nodes[stay.owner].insert(grant.node);
    };
    outcome = simulate_fleet(setup, workload, Context());
    Times times;
    for (const JobOutcome& job : outcome.jobs) times.push_back(job.wait / second);
    return times;
  }
  double span() const { return outcome.usage.span() / second; }
  double gpu_seconds(Use use) const { return outcome.usage.gpu_time(use) / second; }
  double lost(Interruption cause) const { return outcome.pools[0].kinds[0].lost[index_of(cause)] / second; }
};

TEST_CASE("FIFO lets nobody pass, and backfill only those who end by the reservation", "[fleet]") {
  Paper paper(8, {{0, 100, 6}, {10, 50, 8}, {20, 81, 2}, {30, 70, 2}});
  CHECK(paper.waits(SchedulerKind::fifo) == Times{0, 90, 130, 120});
  CHECK(paper.span() == 231);
  CHECK(paper.waits() == Times{0, 90, 130, 0});
  CHECK(paper.gpu_seconds(Use::jobs) == Approx(600 + 400 + 162 + 140));
}

TEST_CASE("A long job backfills onto GPUs that the reservation leaves over", "[fleet]") {
  Paper paper(8, {{0, 100, 4}, {1, 50, 6}, {2, 1000, 2}, {3, 1000, 2}});
  CHECK(paper.waits() == Times{0, 99, 0, 147});
}

TEST_CASE("A long job passes over the best-fitting node if that one is reserved", "[fleet]") {
  Paper paper(16, {{0, 100, 6}, {0, 900, 4}, {1, 50, 8}, {2, 500, 2}});
  CHECK(paper.waits() == Times{0, 0, 99, 0});
  CHECK(paper.nodes[3] == paper.nodes[1]);
}

TEST_CASE("Backfill trusts time limits, and a job that ends early brings the reservation forward", "[fleet]") {
  // The head is promised 1000, then 200 once the first job ends. The last job would end at 350.
  Paper paper(8, {{0, 100, 4, 0, 0, 1000}, {0, 200, 4}, {1, 10, 8}, {50, 250, 4}});
  CHECK(paper.waits() == Times{0, 0, 199, 160});
}

TEST_CASE("Free GPUs scattered over nodes are no use to a job that needs them together", "[fleet]") {
  Paper paper(16, {{0, 100, 5}, {0, 200, 5}, {0, 10, 6}});
  CHECK(paper.waits() == Times{0, 0, 100});
  CHECK(paper.gpu_seconds(Use::stranded) == Approx(600));
}

TEST_CASE("A part-filled last node, and a cluster smaller than a node, take jobs", "[fleet]") {
  CHECK(Paper(12, {{0, 10, 12}, {0, 10, 4}, {0, 10, 8}}).waits() == Times{0, 10, 10});
  CHECK(Paper(3, {{0, 10, 3}, {0, 10, 1}}).waits() == Times{0, 10});
}

TEST_CASE("Seven MIG slices share a GPU", "[fleet]") {
  CHECK(Paper(1, std::vector<Ask>(8, {0, 10, 1.0 / 7})).waits() == Times{0, 0, 0, 0, 0, 0, 0, 10});
}

TEST_CASE("A job goes whole into the tightest block of nodes that holds it", "[fleet]") {
  Paper paper(64, {{0, 100, 16}, {1, 100, 24}, {2, 100, 16}});
  paper.setup.pools[0].layout.nodes_per_block = 4;
  CHECK(paper.waits() == Times{0, 0, 0});
  CHECK(paper.nodes[1] == std::set{4, 5, 6});
  CHECK(paper.nodes[2] == std::set{2, 3});
  CHECK(paper.outcome.scattered_starts == 0);
}

TEST_CASE("A job larger than the cluster is set aside and blocks nobody", "[fleet]") {
  Paper paper(8, {{0, 100, 9}, {1, 100, 8}});
  CHECK(paper.waits(SchedulerKind::fifo)[1] == 0);
  CHECK(paper.outcome.jobs[0].state == JobState::too_large);
  CHECK(paper.outcome.jobs[1].state == JobState::finished);
}

TEST_CASE("A preempted job goes back to its last checkpoint and pays for a restart", "[fleet]") {
  Paper paper(8, {{0, 1000, 8}, {250, 100, 8, 1}});
  paper.setup.checkpoint_interval = 100 * second;
  paper.setup.restart = 30 * second;
  CHECK(paper.waits() == Times{0, 0});
  CHECK(paper.span() == 350 + 30 + 800);
  CHECK(paper.lost(Interruption::preemption) == Approx(8 * (50 + 30)));

  SECTION("but not with preemption off") { paper.setup.preemption = false; }
  SECTION("nor if it is not preemptible") { paper.workload.kinds[0].preemptible = false; }
  CHECK(paper.waits() == Times{0, 750});
}

TEST_CASE("Preemption stops nobody on a node that it cannot clear", "[fleet]") {
  Paper paper(16, {{0, 500, 8}, {1, 500, 4, 5}, {2, 500, 4}, {10, 10, 8, 1}});
  CHECK(paper.waits() == Times{0, 0, 0, 0});
  CHECK(paper.nodes[3] == paper.nodes[0]);
  CHECK(paper.outcome.interruptions[static_cast<std::size_t>(Interruption::preemption)] == 1);
}

TEST_CASE("A team borrows idle quota, and its owner takes it back", "[fleet]") {
  Paper paper(16, {{0, 1000, 8}, {1, 1000, 8}, {100, 50, 8, 0, 1}, {110, 50, 8, 0, 1}});
  paper.workload.teams = {{"a", 8}, {"b", 8}};
  // b's second job would borrow, so it stops nobody, and waits for b's first.
  CHECK(paper.waits() == Times{0, 0, 0, 40});
  CHECK(paper.span() == 200 + 1000);  // a's second job starts afresh after them

  paper.workload.teams[0].borrow_gpus = 0;
  CHECK(paper.waits() == Times{0, 999, 0, 40});
}

TEST_CASE("A job that has waited too long goes to the cloud", "[fleet]") {
  Paper paper(8, {{0, 100, 8}, {10, 500, 4}, {40, 10, 8}, {50, 20, 16}});
  paper.setup.burst_after = 60 * second;
  CHECK(paper.waits() == Times{0, 60, 60, 0});
  CHECK(paper.outcome.jobs[1].state == JobState::burst);
  CHECK(paper.outcome.jobs[2].state == JobState::finished);  // room came at its last moment
  CHECK(paper.gpu_seconds(Use::cloud) == Approx(4 * 500 + 16 * 20));
}

TEST_CASE("Maintenance takes nodes away, and jobs save before it", "[fleet]") {
  Paper paper(8, {{0, 1000, 8}});
  paper.setup.maintenance = {{400 * second, 50 * second}};
  paper.setup.restart = 30 * second;
  paper.waits();
  CHECK(paper.span() == 1080);
  CHECK(paper.gpu_seconds(Use::maintenance) == Approx(8 * 50));
  CHECK(paper.lost(Interruption::maintenance) == Approx(8 * 30));
}

TEST_CASE("A service follows its daily curve, whatever jobs want the GPUs", "[fleet]") {
  Paper paper(16, std::vector<Ask>(16, {0, 1e6, 1, 100}));
  paper.workload.services = {{{.daily_swing = 1, .peak_hour = 12}, {{12}}, 0, {12}}};
  paper.workload.horizon = day;
  paper.waits();
  double gpu_hours = 0;
  for (int h = 0; h < 24; ++h) gpu_hours += std::ceil(6 * (1 + std::cos((h - 12) * std::acos(-1) / 12)) - 1e-6);
  CHECK(paper.gpu_seconds(Use::services) == Approx(gpu_hours * 3600));
  CHECK(paper.gpu_seconds(Use::unserved) == 0);
  CHECK(paper.gpu_seconds(Use::jobs) == Approx((16 * 24 - gpu_hours) * 3600));
}

TEST_CASE("A job that a growing service will never leave room for does not block the queue", "[fleet]") {
  constexpr double days = 86400;
  Paper paper(16, {{0, 300 * days, 8}, {1, 10, 12}, {2, 10, 1}});
  paper.workload.services = {{{.growth_per_year = 1}, {{3}}, 0, {3}}};
  paper.waits(SchedulerKind::fifo);
  CHECK(paper.outcome.jobs[1].state == JobState::too_large);
  CHECK(paper.outcome.jobs[2].state == JobState::finished);
}

}  // namespace
}  // namespace flopcast::core
