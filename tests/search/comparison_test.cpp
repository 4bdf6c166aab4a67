#include "engine/search/compare/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "engine/io/scenario/variation_reader.hpp"
#include "engine/present/designs/advice_answer.hpp"
#include "engine/present/designs/comparison_answer.hpp"
#include "engine/present/designs/sweep_answer.hpp"
#include "engine/search/compare/advice.hpp"
#include "engine/search/compare/verdict.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using Texts = std::initializer_list<std::string>;

constexpr const char* job = R"({"cluster": {"gpu": "h100-sxm", "gpus": 128}, "model": "llama3-8b",
  "training": {"tokens": "1T", "global_batch": 512, "layout": {"micro_batch": 1, "tp": 2, "pp": 1, "vpp": 1, "cp": 1,
  "zero": 1, "sequence_parallel": true, "recompute": "none"}}})";

Grid grid_of(Texts varied) {
  std::vector<Variation> variations;
  for (const std::string& text : varied) variations.push_back(parse_variation(text));
  return {variations, most_swept};
}

Comparison compared(Texts varied, Texts edits = {}) {
  Context context;
  return compare(named_designs({resolved_of(job, edits).document}, grid_of(varied)), test_library(), {Depth::figures},
                 context);
}

std::vector<Value> swept(Texts varied, Shard shard = {}, int done = 0, const std::vector<std::string>& columns = {}) {
  Context context;
  const Sweep sweep(resolved_of(job).document, grid_of(varied), shard, test_library());
  const SweepRows layout(sweep, columns, context);
  std::vector<Value> rows;
  sweep.run(done, layout.options(), context, [&](const SweptDesign& design) { rows.push_back(layout.row(design)); });
  return rows;
}

}  // namespace

TEST_CASE("a comparison lists only what differs, and ranks by the cost of a token", "[compare]") {
  const Comparison result = compared({"cluster.gpu.price_usd=40000,20000"});
  REQUIRE(result.differences.size() == 1);
  CHECK(result.differences[0].key == "cluster.gpu.price_usd");
  CHECK(result.cheapest == 1);
  CHECK(result.verdict->time_margin == 0);
  CHECK_FALSE(result.verdict->too_close());
  CHECK(contains(headline_of(present(result)), "price_usd 20000 saves"));
  CHECK(contains(headline_of(present(result)), "takes as long"));
}

TEST_CASE("a cheaper cluster that does less work loses", "[compare]") {
  const Comparison result = compared({"cluster.fabric={\"transport\": \"tcp\", \"nic_gbps\": 1},infiniband"});
  CHECK(result.designs[0].design->report.cost.capex < result.designs[1].design->report.cost.capex);
  CHECK(result.cheapest == 1);
}

TEST_CASE("a design's chance follows from the gap and the errors that its rival does not share", "[compare]") {
  const Comparison pair = compared({"cluster.gpu=h100-sxm,h200-sxm"});
  const auto verdict = [&](double log_gap) {
    std::vector<Compared> sides = pair.designs;
    const Error shared{Error::Kind::time, "stack", "a run", 0.5};
    sides[0].errors = {shared, {Error::Kind::time, "one GPU", "a run on one", 0.03}};
    sides[1].errors = {shared, {Error::Kind::price, "the other", "a quote for the other", 0.04}};
    sides[1].unit_cost = *sides[0].unit_cost * std::exp(log_gap);
    return judge(sides[0], sides[1]);
  };
  // Errors of 0.03 and 0.04 make 0.05, and a normal draw is under -1 and -2 deviations 15.9% and 2.3% of the time.
  CHECK(verdict(0).chance == Approx(0.5));
  CHECK(verdict(0.05).chance == Approx(0.159).margin(0.02));
  CHECK(verdict(0.05).too_close());
  CHECK(verdict(0.1).chance == Approx(0.023).margin(0.01));
  CHECK_FALSE(verdict(0.1).too_close());
  CHECK(verdict(0.05).best_evidence == "a quote for the other");
}

TEST_CASE("InfiniBand and RoCE cost the same at the flip points", "[compare]") {
  const Comparison result = compared({"cluster.fabric.transport=roce,infiniband", "cluster.gpus=128,256"});
  REQUIRE(result.fabric_comparisons.size() == 2);
  const FabricComparison& fabrics = result.fabric_comparisons[1];
  const Design &infiniband = *fabrics.as_given.baseline.design, &roce = *fabrics.as_given.rival.design;
  CHECK(infiniband.scenario.cluster.gpus == roce.scenario.cluster.gpus);
  CHECK(fabrics.untuned->rival.design->scenario.cluster.fabric.queue_pairs == 1);
  CHECK(fabrics.tuned->gap <= fabrics.untuned->gap);

  Context context;
  const auto cost_per_token = [&](const Report& changed) {
    const CostInput input = cost_input(roce, changed, changed.fleet, changed.pools, changed.site, context);
    return study_cost(input, {Depth::figures}, context).run_owned.value() / roce.scenario.training.tokens;
  };
  Report repriced = roce.report;
  const double scale = fabrics.flip_roce_price.value() / roce.report.pools.front().fabric.cost;
  for (BillLine& line : repriced.pools.front().fabric.bill) {
    if (line.category <= BillCategory::optics) line.unit_price *= scale;
  }
  CHECK(cost_per_token(repriced) / *infiniband.cost_per_token() == Approx(1).epsilon(1e-6));

  Report slowed = roce.report;
  StepResult& step = slowed.training->step;
  step.tokens_per_second *= (1 + fabrics.slowdown) / (1 + fabrics.flip_slowdown);
  const TrainingInput training = training_input(roce.scenario);
  slowed.run = study_run(run_input(roce.scenario, training, *slowed.training), {Depth::figures}, context);
  CHECK(cost_per_token(slowed) / *infiniband.cost_per_token() == Approx(1).epsilon(1e-3));
}

TEST_CASE("a design that cannot work is shown and not ranked", "[compare]") {
  const Comparison some = compared({"cluster.facility.site_kw=10,1000"});
  CHECK(some.cheapest == 1);
  CHECK(present(some).workable);
  CHECK_FALSE(present(compared({"cluster.facility.site_kw=10,20"})).workable);
  CHECK(contains(refusal_of([] { compared({"cluster.gpus=128"}); }), "add --vary"));
}

TEST_CASE("without a model, the same jobs are timed on each GPU", "[compare]") {
  const Comparison result =
      compared({"cluster.gpu=h100-sxm,b200"},
               {"model=null", R"(demand.jobs=[{"arrivals_per_day": 4, "gpus": 8, "duration_hours": 24}])"});
  CHECK(result.metric == CostMetric::jobs);
  CHECK(result.designs[1].design->report.fleet.utilization < 0.8 * result.designs[0].design->report.fleet.utilization);
}

TEST_CASE("advice puts the worst fault first, and its settings give the figures shown", "[advise]") {
  Context context;
  const Resolved resolved =
      resolved_of(job, {"reliability.checkpoint_interval_s=3 days", "reliability.failures_per_1000_node_days=50"});
  const Advice advice = advise(resolved, context);
  const Remedy& first = advice.helpful.at(0);
  CHECK(first.settings.at(0).key == "reliability.checkpoint_interval_s");
  const SharedDesign applied = simulate_design(edited(resolved.document, first.settings), test_library(), {}, context);
  CHECK(applied->report.run->p50 == first.design->report.run->p50);
  CHECK(contains(headline_of(present(advice)), first.title));
}

TEST_CASE("a sweep has a row for each point, and one that cannot work says why", "[sweep]") {
  const std::vector<Value> rows = swept({"training.layout.tp=2,3", "cluster.facility.site_kw=1000,10"});
  REQUIRE(rows.size() == 4);
  CHECK(rows[0].find("workable")->flag());
  CHECK(contains(rows[1].find("problem")->text(), "over the site's"));
  CHECK(contains(rows[2].find("problem")->text(), "tp"));
  CHECK(rows[2].members().size() == rows[0].members().size());
}

TEST_CASE("shards and a resumed sweep give the rows of a single run", "[sweep]") {
  const Texts varied{"cluster.gpus=16,32,64,128", "seed=1,2"};
  const std::vector<Value> whole = swept(varied);
  const int first = GENERATE(0, 1);
  std::vector<Value> joined;
  for (int shard = first; shard < first + 3; ++shard)
    std::ranges::copy(swept(varied, {shard, 3}), std::back_inserter(joined));
  std::ranges::sort(joined, {}, [](const Value& row) { return row.find("row")->number(); });
  CHECK(joined == whole);
  CHECK(swept(varied, {}, 5) == std::vector(whole.begin() + 5, whole.end()));
}

TEST_CASE("a sweep takes further columns from the report, and refuses slips", "[sweep]") {
  const Value row = swept({"seed=1"}, {}, 0, {"run.days.p90"}).at(0);
  CHECK(*row.find("run.days.p90") == *row.find("days_p90"));
  CHECK(contains(refusal_of([] { swept({"seed=1"}, {}, 0, {"run.godput"}); }), "run.goodput"));
  CHECK(contains(refusal_of([] { swept({"cluster.gpsu=8,16"}); }), "gpus"));
  CHECK(contains(refusal_of([] { swept({"cluster.gpus=64,many"}); }), "many"));
  CHECK(contains(refusal_of([] { swept({"seed=1", "seed=2"}); }), "twice"));
  CHECK(contains(refusal_of([] { swept({"seed=1,,2"}); }), "lacks a value"));
  CHECK(parse_variation(R"(key=[1,7], "a,b",{"c": 1, "d": 2})").values.size() == 3);
}

TEST_CASE("a cluster that cannot keep up with the jobs is not ranked on them", "[compare]") {
  // 20 jobs a day of 8 GPUs for a day keep 160 GPUs busy.
  const Comparison result =
      compared({"cluster.gpus=64,256"},
               {"model=null", R"(demand.jobs={"arrivals_per_day": 20, "gpus": 8, "duration_hours": 24})"});
  CHECK(result.designs[0].design->report.fleet.shortfall == Approx(1 - 64.0 / 160).margin(0.02));
  CHECK(result.cheapest == 1);
  CHECK(result.findings.at(0).code == "design_falls_behind");
}

TEST_CASE("services and capped GPUs are judged on the same work", "[compare]") {
  const Texts served = {"model=null", R"(demand.services={"name": "chat", "peak_gpus": 40})"};
  for (const char* slower : {"cluster.gpu=h100-sxm,a100-sxm-80gb", "cluster.power_cap_w=700,350"}) {
    const Comparison result = compared({slower}, served);
    CHECK(result.designs[1].design->report.fleet.utilization >
          1.2 * result.designs[0].design->report.fleet.utilization);
  }
  const Comparison uncapped = compared({"cluster.power_cap_w=350,700"}, served);
  CHECK(uncapped.designs[1].design->report.fleet.utilization <
        uncapped.designs[0].design->report.fleet.utilization / 1.2);
}

TEST_CASE("a shared quote is scaled to another size, and doubted on another fabric", "[compare]") {
  const ScratchFolder folder;
  const std::string quote =
      "finance.quote=" + folder.write("quote.csv", "item,quantity,unit price\nGPU server,16,250000\n");
  const Comparison sizes = compared({"cluster.gpus=128,256"}, {quote, "finance.quote_is_complete=true"});
  CHECK(sizes.designs[1].design->report.cost.capex / units::usd == Approx(32 * 250'000));
  CHECK(compared({"cluster.fabric.oversubscription=1,2"}, {quote}).findings.at(0).code == "effect_left_out");
}

}  // namespace flopcast::core
