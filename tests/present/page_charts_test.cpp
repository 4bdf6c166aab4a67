#include <mutex>

#include "engine/io/writers/html.hpp"
#include "engine/present/designs/comparison_answer.hpp"
#include "engine/present/designs/growth_answer.hpp"
#include "engine/present/designs/plan_answer.hpp"
#include "engine/present/drawing/chart_drawing.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/present/tried_designs.hpp"
#include "engine/search/compare/comparison.hpp"
#include "engine/search/plan/growth_plan.hpp"
#include "engine/search/plan/plan.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

template <class Kind>
Kind block_titled(const Answer& answer, const std::string& title) {
  for (const Page& page : answer.pages) {
    for (const Block& block : page.blocks) {
      if (const auto* found = std::get_if<Kind>(&block); found != nullptr && found->title == title) return *found;
    }
  }
  throw std::runtime_error("no page has " + title);
}

Answer charted(std::string_view json) {
  Context context;
  const Resolved resolved = resolved_of(json);
  return present(resolved, simulate(resolved, {Depth::charts}, context));
}

Answer compared_over(std::string_view json, const Variation& variation) {
  Context context;
  const Grid grid({variation}, most_compared);
  return present(compare(named_designs({resolved_of(json).document}, grid), test_library(), {Depth::figures}, context));
}

Answer plan_answer_of(const Resolved& resolved, Context& context) {
  return plans_growth(resolved.scenario) ? present(resolved, plan_growth(resolved, context))
                                         : present(resolved, plan(resolved, context));
}

constexpr std::string_view small_growth = R"({"cluster": {"gpu": "h100-sxm", "gpus": 8, "age_months": 12},
  "demand": {"failures": false, "burst_after_hours": 4,
             "jobs": [{"arrivals_per_day": 1, "gpus": 8, "duration_hours": 48}]},
  "finance": {"years": 2}, "plan": {"gpu_types": "h100-sxm", "purchase_months": [0], "max_gpus": 16}})";
constexpr std::string_view small_run = R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "model": "llama3-8b",
  "training": {"tokens": "10B", "global_batch": 64}, "plan": {"deadline_days": 30, "max_gpus": 16, "gpu_types": ["h100-sxm"]}})";

}  // namespace

TEST_CASE("Latency curves pass through the service's own point, under its targets", "[page charts]") {
  const Answer answer = charted(R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "model": "llama3-8b",
    "serving": {"requests_per_s": 5, "requests": 500, "replicas": 1, "layout": {"tp": 1},
    "max_ttft_ms": 900, "max_tpot_ms": 30}})");
  for (const auto& [name, key, target] : {std::tuple{"TTFT", "ttft", 0.9}, {"TPOT", "tpot", 0.03}}) {
    const auto chart = block_titled<Chart>(answer, std::string("Throughput against ") + name);
    const Point& own = chart.marks.at(0);
    CHECK(own.x == Approx(number_in(answer, "serving.output_tokens_per_s")));
    CHECK(1000 * own.y == Approx(number_in(answer, std::string("serving.") + key + "_ms.p99")));
    CHECK(chart.limits.at(0).y == Approx(target));
    CHECK(y_scale(chart, 5).range.high > target);
    const std::vector<Point>& curve = chart.series.at(0).points;
    CHECK(std::ranges::any_of(curve, [&](const Point& point) { return point.x == own.x && point.y == own.y; }));
    CHECK(curve.back().y > curve.front().y);
  }
}

TEST_CASE("Pools are stacked over the months in which they are held", "[page charts]") {
  const Answer answer = charted(R"({"cluster": {"gpu": "h100-sxm", "gpus": 16, "end_month": 30},
    "pools": [{"name": "next", "gpu": "b200", "gpus": 8, "start_month": 18}],
    "demand": {"utilization": 0.5}, "finance": {"years": 4}})");
  const auto gpu_months = [&](const std::string& title, int pool) {
    const std::vector<Point> steps = block_titled<Chart>(answer, title).series.at(pool).points;
    double sum = 0;
    for (std::size_t i = 0; i + 1 < steps.size(); ++i) sum += steps[i].y * (steps[i + 1].x - steps[i].x);
    return sum;
  };
  CHECK(gpu_months("GPUs held by month", 0) == 16 * 30);
  CHECK(gpu_months("GPUs held by month", 1) == 8 * (48 - 18));
  CHECK(gpu_months("GPUs in use, at each year's mean", 1) == Approx(0.5 * 8 * 30));
  CHECK(gpu_months("IT nameplate power by month", 1) == Approx(30 * number_in(answer, "pools.1.peak_kw")));
  CHECK(y_scale(block_titled<Chart>(answer, "GPUs held by month"), 5).range.high > 16 + 8);
}

TEST_CASE("A comparison shows ranges, and marks the design with the cheaper electricity", "[page charts]") {
  const Answer answer = compared_over(small_run, {"finance.electricity_usd_per_kwh", {0.4, 0.1}});
  const auto costs = block_titled<Chart>(answer, "Cost of 1B tokens, p10 to p90");
  CHECK(costs.winner == 1);
  const Point& cost = costs.series.at(0).points.at(1);
  CHECK(cost.y == Approx(1000 * number_in(answer, "designs.1.usd_per_million_tokens")));
  CHECK(cost.low < cost.y);
  CHECK(cost.low * cost.high == Approx(cost.y * cost.y));
  const Point time = block_titled<Chart>(answer, "Time to train, p10 to p90").series.at(0).points.at(0);
  CHECK(time.high / 86400 == Approx(number_in(answer, "designs.0.days_p90")));
  CHECK(block_titled<Table>(answer, "What differs").winning_column == 2);
  CHECK(contains(html_report(answer, resolved_of(small_run)), R"(<th class="winner">★ )"));
}

TEST_CASE("The cost of the cheapest option comes with its name, though all designs agree on it", "[page charts]") {
  const Answer answer = compared_over(R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "demand": {"utilization": 0.05}})",
                                      {"cluster.gpus", {8, 16}});
  const auto rows = block_titled<Table>(answer, "What differs").rows;
  const auto cost = std::ranges::find(rows, "Its present cost", [](const auto& row) { return row.front(); });
  REQUIRE(cost != rows.end());
  CHECK(std::prev(cost)->at(0) == "Cheapest option");
  CHECK(std::prev(cost)->at(1) == std::prev(cost)->at(2));
}

TEST_CASE("A plan tells of its winner among the designs that it tries, and answers the same", "[page charts]") {
  const Resolved resolved = resolved_of(GENERATE(small_run, small_growth));
  Context quiet, watched;
  std::mutex mutex;
  TriedDesigns tried;
  watched.on_design_tried = [&](const TriedDesign& design) {
    const std::lock_guard lock(mutex);
    tried.add(design);
  };
  const Answer answer = plan_answer_of(resolved, watched);
  CHECK(answer.data == plan_answer_of(resolved, quiet).data);
  const std::vector<Point> within = std::get<Chart>(tried.page().blocks.at(1)).series.at(0).points;
  const double cost = number_in(answer, "designs.0.present_cost_usd");
  CHECK(std::ranges::any_of(within, [cost](const Point& point) { return point.y == Approx(cost); }));
}

}  // namespace flopcast::core
