#include "engine/sim/run/run_simulation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/catch.hpp"

namespace flopcast::core {
namespace {

using namespace units;

RunSpec run_of(int nodes, double failures_per_1000_node_days, Seconds save, Seconds interval, Seconds work = 50 * day) {
  return {{.reliability = {.failures_per_1000_node_days = failures_per_1000_node_days,
                           .restart = 600 * second,
                           .hardware_share = 0.78,
                           .repair = 2 * day,
                           .preemption_notice = 120 * second,
                           .reacquire = 300 * second},
           .nodes = nodes,
           .checkpoint = {.stall = save}},
          work,
          interval};
}

RunOutcomes outcomes_of(const RunSpec& spec, int replicas = 400, std::uint64_t seed = 1) {
  return simulate_run(spec, seed, replicas, Context());
}

double goodput_of(const RunSpec& spec) { return spec.work / outcomes_of(spec).mean; }

// Daly, "A higher order estimate of the optimum checkpoint interval for restart dumps" (2006).
double daly_goodput(Seconds mtbf, Seconds restart, Seconds save, Seconds interval) {
  return interval / (mtbf * std::exp(restart / mtbf) * (std::exp((interval + save) / mtbf) - 1));
}

}  // namespace

TEST_CASE("a run that nothing stops takes its work and its checkpoints", "[run]") {
  const RunOutcomes outcomes = outcomes_of(run_of(64, 0, minute, hour, 10.5 * hour));
  CHECK(outcomes.percentile(0.1) / second == Approx(10.5 * 3600 + 11 * 60));
  CHECK(outcomes.percentile(0.9) == outcomes.percentile(0.1));
  CHECK(outcomes.interruptions() == 0);
}

TEST_CASE("goodput is within 1% of Daly's formula", "[run]") {
  const int nodes = GENERATE(64, 2048, 16384);
  const Seconds save = GENERATE(20, 300) * second, interval = GENERATE(10, 45) * minute;
  const RunSpec spec = run_of(nodes, 3.8, save, interval);
  const double daly = daly_goodput(1000 * day / (3.8 * nodes), 600 * second, save, interval);
  CHECK(goodput_of(spec) == Approx(daly).epsilon(0.01));
  CHECK(expected_goodput(spec.job, interval) == Approx(daly));
}

TEST_CASE("Llama 3's 54 days on 2,048 nodes see about 419 interruptions", "[run]") {
  RunSpec spec = run_of(2048, 3.79, 10 * second, 8 * minute);
  spec.work = 54 * day * daly_goodput(3.09 * hour, 600 * second, 10 * second, spec.interval);
  const RunOutcomes outcomes = outcomes_of(spec);
  CHECK(outcomes.mean / day == Approx(54).epsilon(0.005));
  CHECK(outcomes.interruptions() == Approx(419).epsilon(0.01));
}

TEST_CASE("the best interval is Daly's", "[run]") {
  const Seconds save = GENERATE(5, 60, 400) * second, mtbf = 1000 * day / (6.5 * 2048);
  const double ratio = save / (2 * mtbf);
  const double daly = std::sqrt(2 * save.base() * mtbf.base()) * (1 + std::sqrt(ratio) / 3 + ratio / 9) - save.base();
  CHECK(best_interval(run_of(2048, 6.5, save, {}).job, second, year) / second == Approx(daly).epsilon(0.002));
}

TEST_CASE("the events agree with the closed form beyond Daly's case, and the phases add up", "[run]") {
  RunSpec spec = run_of(512, 20, 30 * second, 20 * minute, 200 * day);
  Reliability& reliability = spec.job.reliability;
  spec.job.checkpoint.restore = 40 * second;
  SECTION("asynchronous checkpoints") { spec.job.checkpoint = {.stall = second, .lag = 10 * minute}; }
  SECTION("slow detection") { reliability.detection = 30 * minute; }
  SECTION("preemptions with notice") { reliability.preemptions_per_node_hour = 0.003; }
  SECTION("preemptions without it") {
    reliability.preemptions_per_node_hour = 0.003;
    reliability.preemption_notice = 10 * second;
  }
  SECTION("too few spares") {
    spec.job.spares = 10;
    reliability.restart = {};  // a wait for a node could overlap it
  }
  const RunOutcomes outcomes = outcomes_of(spec, 100);
  CHECK(spec.work / outcomes.mean == Approx(expected_goodput(spec.job, spec.interval)).epsilon(0.012));
  CHECK(std::accumulate(outcomes.phases.begin(), outcomes.phases.end(), Seconds{}) / outcomes.mean == Approx(1));
  CHECK(outcomes.phases.of(RunPhase::kept) / spec.work == Approx(1));
}

TEST_CASE("a preemption loses no work if a checkpoint fits in its notice", "[run]") {
  RunSpec spec = run_of(16, 0, 60 * second, hour);
  spec.job.reliability.preemptions_per_node_hour = 0.05;
  CHECK(outcomes_of(spec).phases.of(RunPhase::lost_work) == Seconds{});
  spec.job.reliability.preemption_notice = 30 * second;
  CHECK(outcomes_of(spec).phases.of(RunPhase::lost_work) > 0.2 * spec.work);
}

TEST_CASE("with no spare, each hardware failure waits out the repair", "[run]") {
  RunSpec spec = run_of(64, 4, second, 10 * minute);
  spec.job.spares = 0;
  spec.job.reliability.hardware_share = 1;
  const RunOutcomes outcomes = outcomes_of(spec);
  CHECK(outcomes.phases.of(RunPhase::waiting) / (2 * day) == Approx(outcomes.failures));
}

TEST_CASE("the spares that pay are those that make work cheapest", "[run]") {
  const FailureModel job = run_of(2048, 3.8, minute, hour).job;
  const double load = 2048 * 3.8e-3 * 0.78 * 2;
  const auto cost_of_work = [&](int spares) {
    double all = 0, term = 0;
    for (int away = 0; away <= spares + 1; ++away) all += term = std::pow(load, away) / std::tgamma(away + 1);
    return (2048 + spares) / (1 - term / all);
  };
  const int paying = paying_spares(job);
  CHECK(cost_of_work(paying) < cost_of_work(paying - 1));
  CHECK(cost_of_work(paying) < cost_of_work(paying + 1));
  CHECK(paying_spares(run_of(1, 3.8, minute, hour).job) == 0);
}

TEST_CASE("a run too long to simulate whole keeps its mean and its spread", "[run]") {
  const RunSpec whole = run_of(2048, 6.5, minute, 15 * minute, 100 * day);
  RunSpec longer = whole;
  longer.work *= 400;
  const RunOutcomes few = outcomes_of(whole, 1000), many = outcomes_of(longer, 1000);
  const auto spread = [](const RunOutcomes& run) { return run.percentile(0.9) - run.percentile(0.1); };
  CHECK(many.mean / few.mean == Approx(400).epsilon(0.002));
  CHECK(spread(many) / spread(few) == Approx(20).epsilon(0.15));
}

TEST_CASE("the seed decides the draws", "[run]") {
  const RunSpec spec = run_of(256, 3.8, minute, hour);
  const RunOutcomes outcomes = outcomes_of(spec);
  CHECK(outcomes.times == outcomes_of(spec).times);
  CHECK(outcomes.times != outcomes_of(spec, 400, 2).times);
}

TEST_CASE("the trace is the first replica's, and falls back at failures", "[run]") {
  const RunSpec spec = run_of(256, 3.8, minute, hour);
  const std::vector<Progress> trace = trace_run(spec, 1, 1000);
  CHECK(trace.back().time == outcomes_of(spec, 1).mean);
  CHECK(trace.back().done / spec.work == Approx(1));
  CHECK(std::ranges::is_sorted(trace, {}, &Progress::time));
  CHECK_FALSE(std::ranges::is_sorted(trace, {}, &Progress::done));
}

}  // namespace flopcast::core
