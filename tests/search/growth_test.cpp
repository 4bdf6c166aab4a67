#include <tbb/global_control.h>
#include "engine/io/json/json.hpp"
#include "engine/present/designs/growth_answer.hpp"
#include "engine/search/plan/growth_plan.hpp"
#include "engine/study/fleet/fleet_detail.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

constexpr auto growing_site =
    R"({"cluster": {"name": "old", "gpu": "h100-sxm", "gpus": 32, "age_months": 12, "facility": "rear-door"},
  "demand": {"failures": false, "burst_after_hours": 4,
             "jobs": [{"arrivals_per_day": 3, "gpus": [4, 8], "duration_hours": 48, "growth_per_year": 0.6}]},
  "finance": {"on_demand_usd_per_gpu_hour": 5, "tax_rate": 0.21},
  "plan": {"gpu_types": "b200", "purchase_months": [0, 12, 24], "max_gpus": 48}})";

GrowthPlan growth_of(std::initializer_list<std::string> edits = {}) {
  Context context;
  return plan_growth(resolved_of(growing_site, edits), context);
}

// Of every plan with at most two purchases and no sale, from `simulate` alone.
Usd least_of_all(const Resolved& resolved) {
  Context context;
  std::optional<Usd> least;
  for (int point = 0; point < 7 * 7 * 7; ++point) {
    Value pools = Value::list();
    for (int month = 0, rest = point; month <= 24; month += 12, rest /= 7) {
      if (rest % 7 > 0) pools.push(Value::object({{"gpu", "b200"}, {"gpus", rest % 7 * 8}, {"start_month", month}}));
    }
    if (pools.items().size() > 2) continue;
    const SharedDesign design =
        simulate_design(edited(resolved.document, {{"pools", pools}}), test_library(), {Depth::figures}, context);
    const Usd cost = design->report.cost.present_cost_of_owning;
    const bool affordable =
        design->report.cost.capex <= resolved.scenario.plan.max_capex.value_or(design->report.cost.capex);
    if (design->problem().empty() && affordable) least = std::min(cost, least.value_or(cost));
  }
  return *least;
}

TEST_CASE("The plan for growth is within 1% of the best that an exhaustive search finds", "[plan][pools]") {
  const std::string limit = GENERATE("seed=1", "cluster.facility.site_kw=90", "plan.max_capex_usd=1M",
                                     "finance.on_demand_usd_per_gpu_hour=3.2");
  CAPTURE(limit);
  const GrowthPlan plan = growth_of({limit});
  const Usd least = least_of_all(resolved_of(growing_site, {limit}));
  CHECK(plan.replacements.at(0).kept.value().cost() / least == Approx(1.005).margin(0.00501));
  for (const GrowthOption& option : plan.options) {
    const Design& design = *option.trial.design;
    CHECK(design.report.site.peak_power <=
          design.scenario.cluster.facility.site_limit.value_or(design.report.site.peak_power));
    CHECK(design.report.cost.capex <= design.scenario.plan.max_capex.value_or(design.report.cost.capex));
  }
}

TEST_CASE("Growth is rented when rent is cheap", "[plan][pools]") {
  CHECK(growth_of({"finance.on_demand_usd_per_gpu_hour=0.9"}).options.at(0).trial.growth.additions.empty());
}

TEST_CASE("Old GPUs are replaced when power is dear or scarce, and kept when they cost nothing to run",
          "[plan][pools]") {
  const auto sold = [](std::initializer_list<std::string> edits) {
    Document document = resolved_of(growing_site, edits).document;
    document = edited(document, {{"cluster.gpu", "a100-sxm-80gb"},
                                 {"cluster.gpus", 64},
                                 {"cluster.age_months", 54},
                                 {"demand.measured_on", "h100-sxm"},
                                 {"finance.on_demand_usd_per_gpu_hour", 2}});
    Context context;
    const Resolved resolved = resolve(document, test_library());
    const GrowthPlan plan = plan_growth(resolved, context);
    const bool sells = plan.options.at(0).trial.growth.sales.contains(0);
    CHECK(contains(finding_in(present(resolved, plan), "sale_estimated"), "cluster.market_value_usd") == sells);
    return sells;
  };
  CHECK(sold({"finance.electricity_usd_per_kwh=0.6"}));
  CHECK(sold({"cluster.facility.site_kw=65"}));
  CHECK_FALSE(sold({"finance.electricity_usd_per_kwh=0", "finance.hosting=paid-colocation",
                    "finance.support_share_per_year=0", "finance.staff=0"}));
}

TEST_CASE("Work that may not be rented is bought for", "[plan][pools]") {
  const GrowthPlan plan =
      growth_of({"demand.jobs.0.may_burst=false", "finance.on_demand_usd_per_gpu_hour=0.9", "plan.max_wait_hours=48"});
  CHECK_FALSE(plan.renting.meets_limits());
  CHECK(plan.options.at(0).trial.design->wait() <= 48 * units::hour);
}

TEST_CASE("A plain utilization grows at the plan's rate, and other demand at its own", "[plan][pools]") {
  const GrowthPlan plan = growth_of({"demand=0.5", "plan.growth_per_year=1"});
  const FleetDetail& fleet = *plan.renting.design->report.fleet.detail;
  // The integral of 16 GPUs x 2^t over three years.
  CHECK((fleet.pools.front().allocated + fleet.cloud) / units::year == Approx(16 * 7 / std::log(2)).epsilon(0.02));
  CHECK_FALSE(plan.options.front().trial.growth.additions.empty());
  CHECK(contains(refusal_of([] { growth_of({"plan.growth_per_year=1"}); }), "their own growth"));
}

TEST_CASE("A planned design stands alone, and is the same at any thread count", "[plan][pools]") {
  const Resolved resolved = resolved_of(growing_site, {"demand=0.9"});
  Context context, other;
  const Answer answer = present(resolved, plan_growth(resolved, context));
  CHECK(contains(finding_in(answer, "steady_demand_assumed"), "90%"));
  const Document winner{.own = *answer.data.at_path("designs.0.scenario")};
  CHECK(simulate_design(winner, test_library(), {}, other)->report.cost.present_cost_of_owning / units::usd ==
        number_in(answer, "designs.0.present_cost_usd"));
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  CHECK(json_text(present(resolved, plan_growth(resolved, other)).data) == json_text(answer.data));
}

TEST_CASE("A plan for growth needs a rent, and months within the horizon", "[plan][pools]") {
  CHECK(contains(refusal_of([] { growth_of({"cluster.gpu=gaudi3", "finance=null"}); }),
                 "finance.on_demand_usd_per_gpu_hour"));
  CHECK(contains(refusal_of([] { growth_of({"plan.purchase_months=40"}); }), "plan.purchase_months"));
}

}  // namespace

}  // namespace flopcast::core
