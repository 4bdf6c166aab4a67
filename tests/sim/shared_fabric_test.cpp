#include "engine/sim/fleet/shared_fabric.hpp"
#include <deque>
#include <numeric>
#include "engine/sim/fleet/fleet_simulation.hpp"
#include "engine/sim/step/step_executor.hpp"
#include "engine/sim/step/step_program.hpp"
#include "engine/sim/step/step_traffic.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using namespace units;
using Nodes = std::vector<int>;

// Twelve nodes of two GPUs, two nodes to a leaf. A leaf's uplinks carry half of what one node sends.
constexpr auto thin_uplinks = R"({"cluster": {"gpu": "h100-sxm", "gpus": 24, "gpus_per_node": 2, "fabric": {
  "nic_gbps": 100, "switch_ports": 6, "rail_optimized": false, "oversubscription": [4, 1]}},
  "model": {"base": "llama3-8b", "layers": 4, "vocab": 8000}, "training": {"seq_len": 2048, "global_batch": 24}})";

struct Placed {
  Nodes nodes;
  int micro_batches;
  int zero = 1, pp = 1;
  bool moe = false;
};

// A job, with all that its steps refer to.
struct OnFabric {
  OnFabric(const Scenario& given, const Placed& placed, Context& context)
      : scenario(with_batch(given, placed)),
        job(scenario.cluster, *scenario.model, scenario.training, layout_of(placed)),
        routes(routes_of(job, 1, Fidelity::exact, context, placed.nodes)),
        programs(step_program(job, routes)),
        ranks(map_ranks(routes, context)),
        traffic(traffic_of(job, 1, context)),
        alone(execute(programs, ranks, job.micro_batches(), false, context).time) {}

  static Layout layout_of(const Placed& placed) {
    Layout layout;
    layout.pp = placed.pp;
    layout.dp = 2 * count_of(placed.nodes) / placed.pp;
    layout.ep = placed.moe ? layout.dp : 1;
    layout.zero = placed.zero;
    return layout;
  }

  static Scenario with_batch(Scenario scenario, const Placed& placed) {
    if (placed.moe)
      scenario.model = scenario_of(thin_uplinks, {R"(model={"base": "mixtral-8x7b", "layers": 2})"}).model;
    scenario.training.gpus = 2 * count_of(placed.nodes);
    scenario.training.global_batch = layout_of(placed).dp * placed.micro_batches;
    return scenario;
  }

  Scenario scenario;
  TrainingJob job;
  CommunicatorRoutes routes;
  StepProgram programs;
  RankMap ranks;
  JobTraffic traffic;
  Seconds alone;
};

// Jobs that keep step meet in the same way for ever, so this is a mean over when they start.
std::vector<double> stepped_slowdowns(const std::deque<OnFabric>& jobs, const Context& context) {
  constexpr int starts = 6, steps = 12;
  RandomStream random(1, "starts");
  const Seconds longest = std::ranges::max_element(jobs, {}, &OnFabric::alone)->alone;
  std::vector<double> slowdowns(jobs.size());
  for (int draw = 0; draw < starts; ++draw) {
    std::vector<RepeatedStep> repeated;
    repeated.reserve(jobs.size());
    for (const OnFabric& each : jobs)
      repeated.push_back({each.programs, each.ranks, each.job.micro_batches(), random.uniform() * each.alone});
    const std::vector<Seconds> times = execute_together(repeated, steps * longest, context);
    for (std::size_t i = 0; i < jobs.size(); ++i) slowdowns[i] += times[i] / jobs[i].alone / starts;
  }
  return slowdowns;
}

std::vector<double> fleet_slowdowns(const Machine& machine, const std::deque<OnFabric>& jobs,
                                    const std::vector<Placed>& placed) {
  const UplinkTiers tiers = uplink_tiers(machine);
  SharedFabric fabric(tiers, {1, "phases"});
  for (int i = 0; i < count_of(jobs); ++i) fabric.add(i, placed[i].nodes, jobs[i].traffic);
  fabric.settle();
  std::vector<double> slowdowns(jobs.size());
  for (int i = 0; i < count_of(jobs); ++i) slowdowns[i] = fabric.slowdown(i).shared / fabric.slowdown(i).alone;
  return slowdowns;
}

TEST_CASE("Jobs on binding uplinks lose what their steps lose when they are simulated together", "[fleet][fabric]") {
  const auto [name, placed] = GENERATE(table<std::string, std::vector<Placed>>({
      {"two alike", {{{0, 2}, 8}, {{1, 3}, 8}}},
      {"two with other periods", {{{0, 2}, 5}, {{1, 3}, 16}}},
      {"two that seldom send", {{{0, 2}, 64}, {{1, 3}, 50}}},
      {"two that share one leaf", {{{0, 1, 2}, 8}, {{3, 4, 5}, 11}}},
      {"sharded weights beside a pipeline", {{{0, 2, 4}, 2, 3}, {{1, 3}, 12, 1, 2}}},
      {"a long pipeline beside a ring", {{{0, 2, 4, 6}, 16, 1, 4}, {{3, 5}, 6}}},
      {"experts beside a dense model", {{{0, 2}, 4, 1, 1, true}, {{1, 3}, 9}}},
      {"three in a row", {{{0, 2}, 6}, {{3, 4}, 9}, {{5, 6}, 13}}},
      {"three in a triangle", {{{0, 2}, 7}, {{3, 4}, 10}, {{5, 1}, 15}}},
      {"three of different kinds", {{{0, 2, 4}, 2, 3}, {{1, 6}, 3, 1, 1, true}, {{3, 7, 5}, 10}}},
  }));
  Context context;
  const Scenario scenario = scenario_of(thin_uplinks);
  std::deque<OnFabric> jobs;
  for (const Placed& each : placed) jobs.emplace_back(scenario, each, context);
  const std::vector<double> stepped = stepped_slowdowns(jobs, context),
                            fleet = fleet_slowdowns(scenario.cluster, jobs, placed);
  // The fleet's figure is over all its jobs, by their GPUs.
  double lost = 0, predicted = 0, nodes = 0;
  for (std::size_t i = 0; i < placed.size(); ++i) {
    lost += count_of(placed[i].nodes) * (stepped[i] - 1);
    predicted += count_of(placed[i].nodes) * (fleet[i] - 1);
    nodes += count_of(placed[i].nodes);
  }
  CAPTURE(name, stepped, fleet);
  CHECK(lost / nodes > 0.01);
  CHECK(predicted / nodes == Approx(lost / nodes).margin(std::max(0.02, lost / nodes / 4)));
}

TEST_CASE("A scattered job alone loses what its step does", "[fleet][fabric]") {
  const auto [packed, scattered] = GENERATE(table<Placed, Nodes>({{{{0, 1}, 8}, {0, 2}},
                                                                  {{{0, 1}, 2, 3}, {0, 2}},
                                                                  {{{0, 1, 2, 3}, 8}, {0, 2, 1, 3}},
                                                                  {{{0, 1}, 8, 1, 2}, {0, 2}},
                                                                  {{{0, 1, 2, 3}, 16, 1, 4}, {0, 2, 4, 6}},
                                                                  {{{0, 1}, 4, 1, 1, true}, {0, 4}}}));
  Context context;
  const Scenario scenario = scenario_of(thin_uplinks);
  Placed moved = packed;
  moved.nodes = scattered;
  const OnFabric near(scenario, packed, context), far(scenario, moved, context);
  const UplinkTiers tiers = uplink_tiers(scenario.cluster);
  SharedFabric fabric(tiers, {1, "phases"});
  fabric.add(0, scattered, far.traffic);
  const double lost = far.alone / near.alone - 1;
  CHECK(lost > 0.02);
  // The delays of a long pipeline's links are added up, though in part the slowest hides the others.
  const double margin = packed.pp > 2 ? lost : std::max(0.03, lost / 4);
  CHECK(fabric.slowdown(0).alone / fabric.slowdown(0).packed - 1 == Approx(lost).margin(margin));
}

TEST_CASE("Hashing costs a scattered job what it costs its step on average", "[fleet][fabric]") {
  const int queue_pairs = GENERATE(1, 4);
  const Placed placed = GENERATE(Placed{{0, 4, 1, 5, 2, 6, 3, 7}, 8}, Placed{{0, 1, 4, 5}, 8});
  const std::initializer_list<std::string> wide = {"cluster.fabric.switch_ports=16",
                                                   "cluster.fabric.oversubscription=1"};
  Context context;
  const OnFabric adaptive(scenario_of(thin_uplinks, wide), placed, context);
  Machine hashed = adaptive.scenario.cluster;
  hashed.fabric.routing = Routing::ecmp;
  hashed.fabric.queue_pairs = queue_pairs;
  const TrainingJob job(hashed, adaptive.job.model, adaptive.job.training, adaptive.job.layout);
  constexpr int draws = 40;
  double lost = -1;
  for (int seed = 0; seed < draws; ++seed) {
    CommunicatorRoutes routes = routes_of(job, seed, Fidelity::exact, context, placed.nodes);
    const StepProgram programs = step_program(job, routes);
    lost += execute(programs, map_ranks(routes, context), job.micro_batches(), false, context).time / adaptive.alone /
            draws;
  }
  const UplinkTiers tiers = uplink_tiers(hashed);
  SharedFabric fabric(tiers, {1, "phases"});
  fabric.add(0, placed.nodes, adaptive.traffic);
  CAPTURE(queue_pairs, placed.nodes);
  CHECK(fabric.slowdown(0).alone - 1 == Approx(lost).margin(std::max(0.05, lost / 4)));
}

TEST_CASE("Jobs under separate leaves do not affect each other", "[fleet][fabric]") {
  const std::vector<Placed> placed = {{{0, 1}, 8}, {{2, 4}, 8}, {{6, 7, 8, 9}, 5}};
  Context context;
  const Scenario scenario = scenario_of(thin_uplinks, {"cluster.fabric.topology=leaf-spine"});
  std::deque<OnFabric> jobs;
  for (const Placed& each : placed) jobs.emplace_back(scenario, each, context);
  CHECK(fleet_slowdowns(scenario.cluster, jobs, placed) == std::vector{1.0, 1.0, 1.0});
  for (const double slowdown : stepped_slowdowns(jobs, context)) CHECK(slowdown == Approx(1).margin(1e-6));
}

TEST_CASE("A job's pace is worked out again when a neighbour starts and ends", "[fleet][fabric]") {
  // Two jobs of three nodes share the middle leaf, whose uplinks carry one ring. Each sends for half of its time.
  const Machine machine = scenario_of(thin_uplinks, {"cluster.gpus=12", "cluster.fabric.oversubscription=2"}).cluster;
  const UplinkTiers tiers = uplink_tiers(machine);
  FleetLoad load{{{0 * second, 1000 * second, {}, 6}, {100 * second, 200 * second, {}, 6}}};
  load.kinds[0].on[0].traffic = stated_traffic({0.5, 0}, tiers.node_rate, 1);
  const FleetOutcome outcome = simulate_fleet({{.pools = {{{12, 2, 2}, 0, tiers}}}}, load, Context());
  // Half of its sending meets the other's and takes twice as long, so for 250 s each does 200 s of work.
  CHECK(outcome.usage.span() / second == Approx(1050).margin(0.01));
  CHECK(outcome.pools[0].kinds[0].delayed[index_of(NetworkLoss::contention)] / second ==
        Approx(2 * 6 * 50).margin(0.1));
}

TEST_CASE("Many jobs on one uplink get no more through it than it carries", "[fleet][fabric]") {
  constexpr int jobs = 20;
  UplinkTiers tiers{{{std::vector<int>(2 * jobs), 100 * gbps}}, 1, 1, 100 * gbps};
  std::fill_n(tiers.tiers[0].block_of.begin() + jobs, jobs, 1);
  const JobTraffic traffic = stated_traffic({0.2, 0}, tiers.node_rate, 1);
  SharedFabric fabric(tiers, {1, "phases"});
  for (int job = 0; job < jobs; ++job) fabric.add(job, Nodes{job, jobs + job}, traffic);
  fabric.settle();
  double carried = 0;
  for (int job = 0; job < jobs; ++job) carried += 0.2 / fabric.slowdown(job).shared;
  CHECK(carried == Approx(1).margin(0.05));  // they offer four times that
}

}  // namespace

}  // namespace flopcast::core
