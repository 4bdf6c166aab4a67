#include "engine/search/plan/plan.hpp"

#include <tbb/global_control.h>
#include <algorithm>
#include <limits>
#include <ranges>

#include "engine/io/json/json.hpp"
#include "engine/present/designs/plan_answer.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using namespace units;

constexpr int most_nodes = 12;
constexpr const char* small_space = R"({
  "cluster": {"gpu": "h100-sxm", "gpus": 8, "facility": "rear-door", "fabric": {"rail_optimized": true}},
  "model": "llama3-8b", "reliability": {"spare_nodes": 0},
  "training": {"tokens": "200B", "global_batch": 240, "seq_len": 4096, "placement": "packed",
               "layout": {"micro_batch": 1, "vpp": 1, "cp": 1, "zero": 1, "recompute": "none"}},
  "plan": {"max_gpus": 96, "gpu_types": ["h100-sxm", "h200-sxm"], "transports": ["infiniband", "roce"],
           "oversubscription_ratios": 1, "storage_kinds": ["lustre", "object"]}})";

// Every design of that space, from `simulate` alone.
const std::vector<SharedDesign>& all_designs() {
  static const std::vector<SharedDesign> designs = [] {
    const Document document = resolved_of(small_space).document;
    Context context;
    std::vector<SharedDesign> all;
    for (int point = 0; point < 8 * most_nodes; ++point) {
      const Settings settings{{"cluster.storage.kind", point % 2 == 0 ? "lustre" : "object"},
                              {"cluster.fabric.transport", point / 2 % 2 == 0 ? "infiniband" : "roce"},
                              {"cluster.gpu", point / 4 % 2 == 0 ? "h100-sxm" : "h200-sxm"},
                              {"cluster.gpus", 8 * (1 + point / 8)}};
      refusal_of([&] {
        all.push_back(simulate_design(edited(document, settings), test_library(), {Depth::figures}, context));
      });
    }
    std::erase_if(all, [](const SharedDesign& design) { return !design->problem().empty(); });
    return all;
  }();
  return designs;
}

double days_of(const Report& report) { return report.run->p90 / day; }
double cost_of(const Report& report) { return report.cost.present_cost_of_owning / usd; }
double capex_of(const Report& report) { return report.cost.capex / usd; }
double kilowatts_of(const Report& report) { return report.site.peak_power / kilowatt; }
double mean_days_of(const Report& report) { return report.run->mean / day; }
using Figure = double (*)(const Report&);

double least(Figure figure, Figure limited = capex_of, double limit = 1e30) {
  double result = std::numeric_limits<double>::infinity();
  for (const SharedDesign& design : all_designs()) {
    if (limited(design->report) <= limit) result = std::min(result, figure(design->report));
  }
  return result;
}

Resolved with_limits(const Settings& limits) {
  return resolve(edited(resolved_of(small_space).document, limits), test_library());
}

Plan plan_for(const Settings& limits) {
  static Context context;
  return plan(with_limits(limits), context);
}

const Report& winner(const Plan& plan) { return plan.designs.at(0).design->report; }

}  // namespace

TEST_CASE("the pruned search finds the cheapest design that an exhaustive one finds", "[plan]") {
  const double deadline = least(days_of) * GENERATE(1.001, 1.1, 1.25, 1.5, 1.9, 2.6, 4.0, 7.0, 30.0);
  const Plan result = plan_for({{"plan.deadline_days", deadline}});
  CHECK(cost_of(winner(result)) == least(cost_of, days_of, deadline));
  CHECK(result.simulated < 8 * most_nodes);
}

TEST_CASE("so it does among slow, thin and hashed fabrics, with nodes handed out at random", "[plan]") {
  constexpr int sizes = 12;
  const Resolved resolved = resolved_of(R"({"model": "llama3-1b", "reliability": {"spare_nodes": 1},
    "cluster": {"gpu": "h100-sxm", "gpus": 8, "gpus_per_node": 2, "facility": "rear-door", "storage": "lustre",
                "fabric": {"nic_gbps": 50, "switch_ports": 10}},
    "training": {"tokens": "200B", "global_batch": 48, "seq_len": 2048},
    "plan": {"max_gpus": 24, "transports": ["infiniband", "roce", "tcp"], "oversubscription_ratios": [4, 1]}})");
  static const std::vector<std::pair<double, double>> costs_and_days = [&] {
    Context context;
    std::vector<std::pair<double, double>> all;
    for (int point = 0; point < 12 * sizes; ++point) {
      const Document design =
          edited(resolved.document, {{"cluster.fabric.transport", std::array{"infiniband", "roce", "tcp"}[point % 3]},
                                     {"cluster.fabric.oversubscription", point / 3 % 2 == 0 ? 1 : 4},
                                     {"cluster.fabric.rail_optimized", point / 6 % 2 == 0},
                                     {"cluster.gpus", 2 * (1 + point / 12)}});
      const auto placed = [&](const char* placement) {
        return simulate_design(edited(design, {{"training.placement", placement}}), test_library(), {Depth::figures},
                               context)
            ->report;
      };
      const Report packed = placed("packed");
      all.emplace_back(cost_of(packed), std::max(days_of(packed), days_of(placed("random"))));
    }
    std::ranges::sort(all);
    return all;
  }();
  const double deadline =
      std::ranges::min(costs_and_days | std::views::values) * GENERATE(1.02, 1.1, 1.3, 1.6, 2.2, 3.5);
  const auto cheapest = std::ranges::find_if(costs_and_days, [&](const auto& each) { return each.second <= deadline; });
  Context context;
  const Plan result =
      plan(resolve(edited(resolved.document, {{"plan.deadline_days", deadline}}), test_library()), context);
  CHECK(cost_of(winner(result)) == cheapest->first);
}

TEST_CASE("and the fastest for a budget, and the most work for a power limit", "[plan]") {
  const double scale = GENERATE(1.01, 2.4, 3.7, 5.5, 7.2, 9.0);
  const double budget = scale * least(capex_of), power = scale * least(kilowatts_of);
  const Plan fastest = plan_for({{"plan.max_capex_usd", budget}});
  CHECK(days_of(winner(fastest)) == Approx(least(days_of, capex_of, budget)).epsilon(as_quick));
  CHECK(fastest.binding == Metric::capex);
  CHECK(fastest.designs[0].size_used == fastest.designs[0].size);
  const Plan busiest = plan_for({{"plan.max_kw", power}, {"plan.objective", "most-work"}});
  CHECK(mean_days_of(winner(busiest)) == Approx(least(mean_days_of, kilowatts_of, power)).epsilon(as_quick));
}

TEST_CASE("every design meets the limits, and its scenario simulates to the same figures", "[plan]") {
  const double deadline = 3 * least(days_of), budget = 8 * least(capex_of);
  const Plan result = plan_for({{"plan.deadline_days", deadline}, {"plan.max_capex_usd", budget}});
  REQUIRE(result.designs.size() > 2);
  CHECK(result.binding == Metric::time);
  CHECK(std::ranges::is_sorted(result.designs, {}, [](const Candidate& each) { return cost_of(each.design->report); }));
  for (const Candidate& each : result.designs) {
    Context context;
    const Report again = simulate(resolved_of(json_text(each.design->document.own)), {}, context);
    CHECK(days_of(again) == days_of(each.design->report));
    CHECK(cost_of(again) == cost_of(each.design->report));
    CHECK(days_of(again) <= deadline);
    CHECK(capex_of(again) <= budget);
  }
  CHECK(std::ranges::is_sorted(result.front, std::greater{},
                               [&](int i) { return days_of(result.designs[i].design->report); }));
}

TEST_CASE("with no design, each limit is relaxed just as far as it must be", "[plan]") {
  const double deadline = 1.5 * least(days_of), budget = 3 * least(capex_of);
  const Settings limits{{"plan.deadline_days", deadline}, {"plan.max_capex_usd", budget}};
  const Plan result = plan_for(limits);
  REQUIRE(result.designs.empty());
  REQUIRE(result.relaxations.size() == 2);
  CHECK(days_of(result.relaxations[0].candidate.design->report) ==
        Approx(least(days_of, capex_of, budget)).epsilon(as_quick));
  CHECK(capex_of(result.relaxations[1].candidate.design->report) == least(capex_of, days_of, deadline));
  CHECK_FALSE(present(with_limits(limits), result).workable);
}

TEST_CASE("a fixed layout allows only the sizes that it divides", "[plan]") {
  // tp 8 leaves dp to divide a batch of 240, which 11 nodes do not.
  const Plan result = plan_for({{"training.layout.tp", 8}, {"training.layout.pp", 1}, {"plan.max_gpus", 88}});
  CHECK(result.designs.at(0).size == 10);
}

TEST_CASE("the plan is the same on one thread", "[plan]") {
  const Resolved resolved = with_limits({{"plan.deadline_days", 2 * least(days_of)},
                                         {"training.placement", {}},
                                         {"cluster.fabric", {}},
                                         {"plan.oversubscription_ratios", {}}});
  const auto answer = [&](int threads) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    Context context;
    return json_text(present(resolved, plan(resolved, context)).data);
  };
  CHECK(answer(1) == answer(8));
}

TEST_CASE("an interrupted plan gives the best so far", "[plan]") {
  const double deadline = 2 * least(days_of);
  Context context;
  context.on_progress = [&](std::string_view task, double) {
    if (task == "Planning") context.cancel();
  };
  const Plan result = plan(with_limits({{"plan.deadline_days", deadline}}), context);
  CHECK(result.interrupted);
  CHECK(days_of(winner(result)) <= deadline);
}

TEST_CASE("the plan keeps what the scenario sets, and fills the site without a model", "[plan]") {
  Context context;
  const Resolved resolved = resolved_of(R"({"cluster": {"gpu": "b200", "gpus": 8, "fabric": "roce", "storage": "nfs",
    "facility": {"cooling": "air", "site_kw": 1000}}})");
  const Plan result = plan(resolved, context);
  const Scenario& best = result.designs.at(0).design->scenario;
  CHECK(best.cluster.fabric.transport.id == "roce");
  CHECK(best.cluster.storage.kind->id == "nfs");
  CHECK(best.cluster.facility.cooling->id == "air");
  CHECK(kilowatts_of(winner(result)) <= 1000);
  const Document larger = edited(result.designs.at(0).design->document, {{"cluster.gpus", best.cluster.gpus + 8}});
  CHECK(kilowatts_of(simulate_design(larger, test_library(), {}, context)->report) > 1000);
}

TEST_CASE("a limit on waits sizes a cluster for its jobs", "[plan]") {
  // An 8-GPU job of 4.5 hours arrives each hour, so five nodes are the fewest on which none waits.
  Context context;
  const Resolved resolved = resolved_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "finance": {"years": 1},
    "plan": {"max_wait_hours": 0.1}, "demand": {"failures": false, "jobs": [{"arrivals_per_day": 24, "gpus": 8,
    "arrivals": "regular", "duration_hours": 4.5, "distribution": "fixed"}]}})");
  const Plan result = plan(resolved, context);
  CHECK(result.designs.at(0).size == 5);
  CHECK(result.binding == Metric::wait);
}

TEST_CASE("a plan that asks nothing is refused, and a GPU that cannot run the job is named", "[plan]") {
  CHECK(contains(refusal_of([] { plan_for({{"plan.max_gpus", {}}}); }), "sets no limit"));
  CHECK(contains(refusal_of([] { plan_for({{"plan.deadline_days", 9}, {"model", {}}}); }), "model: missing"));
  const Plan result =
      plan_for({{"plan.gpu_types.1", "a100-sxm-80gb"}, {"training.precision", "fp8"}, {"plan.max_gpus", 16}});
  CHECK(contains(result.findings.at(0).message, "not supported by A100"));
}

}  // namespace flopcast::core
