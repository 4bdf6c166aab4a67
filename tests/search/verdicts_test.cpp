#include <fmt/format.h>
#include <cmath>
#include <set>

#include "engine/io/scenario/scenario_file.hpp"
#include "engine/io/scenario/variation_reader.hpp"
#include "engine/present/designs/comparison_answer.hpp"
#include "engine/present/designs/design_figures.hpp"
#include "engine/present/designs/plan_answer.hpp"
#include "engine/present/report/report_answer.hpp"
#include "engine/search/plan/plan.hpp"
#include "engine/search/sweep/sweep.hpp"
#include "models/base/random.hpp"
#include "tests/support/answers.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

const std::string cases = FLOPCAST_SOURCE_DIR "/tests/search/cases/";

Document case_of(const std::string& name, const Settings& settings = {}) {
  return edited(load_document(cases + name + ".json"), settings);
}

Answer simulation_of(const Document& document, const Options& options = {}) {
  Context context;
  const SharedDesign design = simulate_design(document, test_library(), options, context);
  return present(*design, design->report);
}

double step_in(const Document& document, bool exact = false) {
  return number_in(simulation_of(document, {Depth::figures, exact}), "step.time_s");
}

Answer comparison_of(const Document& document, const std::string& varied) {
  Context context;
  const Grid grid({parse_variation(varied)}, most_compared);
  return present(compare(named_designs({document}, grid), test_library(), {Depth::figures}, context));
}

// A fixed layout that leans on the network, in a seeded variety.
Document network_bound_job(int seed) {
  RandomStream random(seed, "job");
  const auto among = [&random](std::initializer_list<int> choices) {
    return choices.begin()[random.below(static_cast<int>(choices.size()))];
  };
  const int tp = among({1, 2, 8, 16}), pp = among({1, 1, 4}), cp = among({1, 1, 2}), dp = among({4, 8, 16});
  const bool moe = tp < 8 && random.below(2) == 0;
  return resolved_of(
             fmt::format(
                 R"({{"seed": {}, "cluster": {{"gpu": "{}", "gpus": {}, "fabric": {{"nic_gbps": {}, "switch_ports": {}, "rail_optimized": {}}}}},
      "model": {{"base": "{}", "layers": 8}}, "training": {{"seq_len": {}, "global_batch": {}, "placement": "{}",
      "layout": {{"tp": {}, "pp": {}, "cp": {}, "ep": {}, "etp": 1, "vpp": 1, "micro_batch": 1, "zero": {},
      "sequence_parallel": true, "recompute": "none"}}}}}})",
                 seed, seed % 3 == 0 ? "b200" : "h100-sxm", tp * pp * cp * dp, among({100, 200, 400}),
                 among({16, 32, 64}), seed % 2 == 0, moe ? "mixtral-8x7b" : "llama3-8b", among({512, 4096}), dp * pp,
                 seed % 4 < 2 ? "packed" : "random", tp, pp, cp, moe ? 4 : 1, pp == 1 ? among({1, 3}) : 1))
      .document;
}

double normal_below(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

}  // namespace

TEST_CASE("at equal line rate RoCE is never over 1% faster than InfiniBand", "[verdicts]") {
  const int seed = GENERATE(range(-1, 40));
  const Document job =
      seed < 0 ? case_of("tp16") : edited(network_bound_job(seed), {{"cluster.fabric.oversubscription", 1 + seed % 3}});
  CAPTURE(seed);
  const double infiniband = step_in(job);
  for (const char* routing : {"ecmp", "adaptive"})
    CHECK(step_in(edited(job, {{"cluster.fabric.transport", "roce"}, {"cluster.fabric.routing", routing}})) >
          0.99 * infiniband);
}

TEST_CASE("a thinner fabric is never over 2% faster", "[verdicts]") {
  const int seed = GENERATE(range(0, 40));
  CAPTURE(seed);
  for (const char* transport : {"infiniband", "roce"}) {
    double slowest = 0;
    for (const int ratio : {1, 2, 4}) {
      CAPTURE(transport, ratio);
      const double step = step_in(edited(network_bound_job(seed), {{"cluster.fabric.transport", transport},
                                                                   {"cluster.fabric.oversubscription", ratio}}));
      CHECK(step > 0.98 * slowest);
      slowest = std::max(slowest, step);
    }
  }
}

TEST_CASE("equal senders share a link equally, and a finding names the neighbours", "[verdicts]") {
  const Answer shared = simulation_of(case_of("neighbors"));
  const double alone = step_in(case_of("neighbors", {{"training.neighbors", "none"}}));
  // At 3:1 a NIC keeps a third of its rate when every NIC sends, so the step cannot triple.
  CHECK(number_in(shared, "step.time_s") < 3 * alone);
  CHECK(number_in(shared, "step.time_s") > 1.2 * alone);
  CHECK(contains(finding_in(shared, "neighbors_slow_the_step"), "all_to_all"));
  CHECK(number_in(shared, "step.binding_links.0.neighbor_factor") > 1.5);
}

TEST_CASE("large jobs on uneven fabrics fold to within 5% of exact", "[verdicts][exact]") {
  const std::string name = GENERATE("fold-mixtral", "fold-slow-gpus", "fold-thin-fabric");
  const Document job = case_of(name, {{"training.draws", 1}});
  CHECK(step_in(job) == Approx(step_in(job, true)).epsilon(0.05));
}

TEST_CASE("a drawn step is the mean over seeds, with their spread in its range", "[verdicts]") {
  const Document job = case_of("one-draw", {{"cluster.fabric.oversubscription", 4}});
  constexpr int seeds = 40;
  double sum = 0, squares = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    const double step = step_in(edited(job, {{"seed", seed}, {"training.draws", 1}}));
    sum += step;
    squares += step * step;
  }
  const double mean = sum / seeds, spread = std::sqrt(squares / seeds - mean * mean) / mean;
  const Answer answer = simulation_of(job), first = simulation_of(edited(job, {{"training.draws", 1}}));
  CHECK(number_in(answer, "step.time_s") == Approx(mean).epsilon(0.05));
  CHECK(number_in(answer, "step.draw_spread") == Approx(spread).epsilon(0.35));
  const auto log_range = [](const Answer& each) {
    return std::log(number_in(each, "step.time_range_s.high") / number_in(each, "step.time_s"));
  };
  CHECK(log_range(answer) == Approx(std::hypot(log_range(first), 1.2816 * spread)).epsilon(0.15));
  CHECK(number_in(answer, "step.binding_links.0.collision_factor") > 1.5);
  CHECK(number_in(comparison_of(job, "cluster.fabric.oversubscription=2,4"), "verdict.days_change") > 0);
}

TEST_CASE("the days and the deadline's chance carry the step's error", "[verdicts]") {
  const Answer answer = simulation_of(case_of("70b-in-60-days", {{"cluster.gpus", 1152}}), {Depth::figures});
  const double days = number_in(answer, "run.days_at_step.p50");
  const double range = number_in(answer, "step.time_range_s.high") / number_in(answer, "step.time_s");
  CHECK(number_in(answer, "run.days_at_step.p90") < 1.01 * days);
  CHECK(number_in(answer, "run.days.p90") == Approx(days * range).epsilon(0.01));
  CHECK(number_in(answer, "run.days.p10") == Approx(days / range).epsilon(0.01));
  CHECK(number_in(answer, "run.deadline_chance") ==
        Approx(normal_below(1.2816 * std::log(60 / days) / std::log(range))).margin(0.025));
  // 56.1 days, give or take 15%, end within 60 about seven times in ten.
  const Answer looser = simulation_of(
      case_of("70b-in-60-days",
              {{"cluster.gpus", 1152}, {"training.stack.step_error", 0.15}, {"plan.deadline_days", days * 60 / 56.1}}),
      {Depth::figures});
  CHECK(number_in(looser, "run.deadline_chance") == Approx(0.73).margin(0.04));
  CHECK(number_in(answer, "run.owned_usd.p90") > number_in(answer, "run.owned_usd.p50") * range);
}

TEST_CASE("a sweep's quicker cost model gives the row that the whole one gives", "[verdicts]") {
  const std::string example =
      GENERATE("european-buyer", "a100-h100-then-b200", "buy-or-rent-512-h100", "own-rent-or-api");
  const double years = GENERATE(1.5, 3.0, 7.0);
  const Document document =
      edited(load_document(FLOPCAST_SOURCE_DIR "/scenarios/" + example + ".json"),
             {{"finance.years", years}, {"finance.tax_rate", 0.25}, {"finance.lease_term_months", 48}});
  Context context;
  const auto row = [&](bool headlines) {
    return design_data(
               *simulate_design(document, test_library(), {.depth = Depth::figures, .headlines = headlines}, context))
        .brief();
  };
  CHECK(row(true) == row(false));
}

TEST_CASE("a plan meets its deadline with the step's error", "[verdicts]") {
  Context context;
  const Resolved resolved = resolved_of(
      R"({"cluster": {"gpu": "h100-sxm", "gpus": 8, "storage": "lustre", "fabric": {"transport": "infiniband", "oversubscription": 1}},
    "model": "llama3-1b", "training": {"tokens": "1T", "global_batch": 1024}, "plan": {"deadline_days": 10, "max_gpus": 128}})");
  const Plan result = plan(resolved, context);
  const Design& winner = *result.designs.at(0).design;
  CHECK(winner.report.run->p50 * (1 + winner.report.training->time_error) <= 10.1 * units::day);
}

TEST_CASE("idle GPUs are named in the headline, and not charged to the tokens", "[verdicts]") {
  const Document job = case_of("70b-in-60-days", {{"cluster.gpus", 1152}});
  const Answer answer = comparison_of(job, "cluster.gpu=h100-sxm,b200");
  CHECK(contains(headline_of(answer), "With B200, 128 of the job's GPUs stand idle"));
  CHECK(finding_in(answer, "idle_gpus").starts_with("B200: "));
  const double gpu_hours = 1024 * 24 * number_in(answer, "designs.1.days_p50");
  CHECK(number_in(answer, "designs.1.run_owned_usd") ==
        Approx(gpu_hours * number_in(answer, "designs.1.usd_per_gpu_hour")).epsilon(0.001));

  // The chances follow from the gap and the errors that the two do not share.
  const double sigma = std::hypot(std::log1p(number_in(answer, "verdict.time_margin")),
                                  std::log1p(number_in(answer, "verdict.price_margin"))) /
                       1.2816;
  const double chance = normal_below(-std::log1p(number_in(answer, "verdict.unit_cost_change")) / sigma);
  CHECK(number_in(answer, "designs.1.chance_cheapest") == Approx(chance).margin(0.03));
  CHECK(number_in(answer, "designs.0.chance_cheapest") == Approx(1 - chance).margin(0.03));
  const bool price_is_less_sure = number_in(answer, "verdict.price_margin") > number_in(answer, "verdict.time_margin");
  CHECK(answer.data.find("best_evidence")->text() ==
        (price_is_less_sure ? "a quote for the B200" : "a measured run on the B200"));
}

TEST_CASE("an error that two designs share cancels", "[verdicts]") {
  const Answer cheaper = comparison_of(case_of("tp16"), "finance.electricity_usd_per_kwh=0.1,0.09");
  CHECK(number_in(cheaper, "verdict.unit_cost_change") > -0.01);
  CHECK(number_in(cheaper, "designs.1.chance_cheapest") > 0.99);
  CHECK(number_in(comparison_of(case_of("tp16"), "name=a,b"), "designs.0.chance_cheapest") == 0.5);
}

TEST_CASE("a sweep's rows are what simulate gives, in any order", "[verdicts]") {
  const std::vector<std::vector<std::string>> axes = {
      {"catalog", cases + "catalog-none.json", cases + "catalog-slow.json"},
      {"cluster.gpu.memory_gb_s", "3350", "2000"},
      {"demand.jobs.0.duration_hours", "8", "5"},
      {"cluster.power_cap_w", "700", "500"}};
  const int seed = GENERATE(range(0, 4));
  RandomStream random(seed, "order");
  std::vector<Variation> variations;
  for (const auto& axis : {axes[0], axes[1 + seed % 3]}) {
    const int first = axis == axes[0] ? seed % 2 : random.below(2);
    const auto place = variations.begin() + random.below(count_of(variations) + 1);
    variations.insert(place, parse_variation(fmt::format("{}={},{}", axis[0], axis[1 + first], axis[2 - first])));
  }
  const Document job = case_of("measured-on-a100", {{"finance.years", 0.25}});
  Context context;
  std::set<double> seen;
  Sweep(job, Grid(variations, most_swept), {}, test_library())
      .run(0, {Depth::figures}, context, [&](const SweptDesign& row) {
        const Answer alone = simulation_of(edited(job, row.settings), {Depth::figures});
        CHECK(row.design->report.fleet.utilization == number_in(alone, "fleet.utilization"));
        seen.insert(row.design->report.fleet.utilization);
      });
  CHECK(seen.size() == 4);
}

TEST_CASE("GPUs are compared by simulation, with or without a model", "[verdicts]") {
  const auto reference_step = [](const char* gpu) {
    return step_in(
        resolved_of(
            R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "model": "llama3-8b", "training": {"seq_len": 4096, "global_batch": 128}})",
            {std::string("cluster.gpu=") + gpu})
            .document);
  };
  const double ratio = reference_step("h200-sxm") / reference_step("b200");
  CHECK(number_in(simulation_of(case_of("h200-512", {{"finance.rented_gpu", "b200"}})), "cost.rented_gpu_speed") ==
        Approx(ratio));

  const Answer ranked = comparison_of(case_of("h200-512"), "cluster.gpu=h200-sxm,b200");
  const double rates =
      number_in(ranked, "designs.1.usd_per_gpu_hour") / number_in(ranked, "designs.0.usd_per_gpu_hour");
  CHECK(1 + number_in(ranked, "verdict.unit_cost_change") == Approx(rates / ratio));
}

TEST_CASE("small jobs run beside a service that outgrows the cluster, and the headline counts the rest", "[verdicts]") {
  const Answer answer = simulation_of(case_of("mixed-company"), {Depth::figures});
  // The service's trough is a third of its peak of 656 GPUs, which leaves room for any job but the largest.
  CHECK(number_in(answer, "fleet.jobs_not_run") < 0.01 * number_in(answer, "fleet.jobs"));
  CHECK(contains(headline_of(answer), "of the work is not done"));

  const Answer too_small = simulation_of(case_of("mixed-company", {{"cluster.gpus", 248}}), {Depth::figures});
  CHECK(number_in(too_small, "fleet.jobs_too_large") > 0);
  CHECK(contains(headline_of(too_small), "jobs are not run"));
}

TEST_CASE("spot that cannot do the work has no price", "[verdicts]") {
  const Answer answer = simulation_of(load_document(FLOPCAST_SOURCE_DIR "/scenarios/llama3-405b-16k.json"));
  CHECK(*answer.data.at_path("cost.options.spot.workable") == Value(false));
  CHECK(answer.data.at_path("cost.options.spot.present_cost_usd")->is(Value::Type::null));
}

TEST_CASE("a result that assumes several queue pairs says how to get them", "[verdicts]") {
  const Document job = case_of("one-draw", {{"cluster.fabric.queue_pairs", {}}, {"training.draws", 1}});
  const Answer answer = comparison_of(job, "cluster.fabric.transport=infiniband,roce");
  CHECK(contains(finding_in(answer, "queue_pairs_assumed"), "NCCL_IB_QPS_PER_CONNECTION=16"));
  CHECK(finding_in(simulation_of(case_of("one-draw", {{"training.draws", 1}})), "queue_pairs_assumed").empty());
}

TEST_CASE("an exact simulation of too many GPUs is refused before any search", "[verdicts]") {
  Context context;
  context.cancel();  // a search would notice
  const Resolved resolved = resolved_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 2048}, "model": "llama3-70b"})");
  CHECK(contains(refusal_of([&] { simulate(resolved, {.exact = true}, context); }), "the limit is 1,024"));
}

}  // namespace flopcast::core
