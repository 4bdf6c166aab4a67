#include <algorithm>
#include <filesystem>
#include <future>
#include <thread>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "flopcast/flopcast.hpp"
#include "tests/cli/shell.hpp"
#include "tests/support/catch.hpp"

namespace flopcast {
namespace {

struct Bench : core::Shell {
  const std::string file = write("s.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "model": "llama3-1b",
    "training": {"layout": {"tp": 1, "pp": 1, "cp": 1, "micro_batch": 1}}, "plan": {"deadline_days": 0.1}})");
  const Scenario scenario = Scenario::load(file);
  const std::vector<Variation> grid = {{"cluster.gpus", {"8", "16", "32"}}, {"seed", {"1", "2"}}};
  const std::string grid_options = " --vary cluster.gpus=8,16,32 --vary seed=1,2";

  std::string printed(const std::string& command, const std::string& options = "") const {
    const core::Finished finished = run("flopcast " + command + " " + file + " --format json " + options);
    CAPTURE(finished.errors);
    REQUIRE_FALSE(finished.output.empty());
    return finished.output;
  }
};

std::string json_of(const Report& report) { return report.write(Format::json); }

std::optional<Cancelled> cancellation_of(const std::function<void()>& call) try {
  call();
  return std::nullopt;
} catch (const Cancelled& cancelled) {
  return cancelled;
}

TEST_CASE_METHOD(Bench, "Each call gives the bytes that the command line prints and writes", "[api]") {
  const auto check_same = [this](const Report& report, const std::string& command, const std::string& options = "") {
    CAPTURE(command);
    CHECK(json_of(report) == printed(command, options + " --report cli.html --workbook cli.xlsx"));
    report.save(path("api.html"), Format::html);
    report.save_workbook(path("api.xlsx"));
    CHECK(run("cmp api.html cli.html && cmp api.xlsx cli.xlsx").status == 0);
  };
  // The charts that --report asks for are no part of the JSON.
  check_same(simulate(scenario), "simulate");
  check_same(compare({scenario}, {{"cluster.fabric.transport", {"infiniband", "roce"}}}), "compare",
             "--vary cluster.fabric.transport=infiniband,roce");
  check_same(plan(scenario), "plan");

  CHECK(json_of(sweep(scenario, grid)) == printed("sweep", grid_options));
  CHECK(json_of(sweep(scenario, grid, {.columns = {"run.goodput"}, .shard = 2, .shards = 3})) ==
        printed("sweep", grid_options + " --column run.goodput --shard 2/3"));
  const std::string log = FLOPCAST_SOURCE_DIR "/fuzz/inputs/nccl_log/tagged.log";
  CHECK(json_of(check(scenario, log)) == printed("check", log));
  CHECK(json_of(check(scenario)) == printed("check"));
}

TEST_CASE_METHOD(Bench, "A planned design is a scenario that simulates to the plan's figures", "[api]") {
  const Report planned = plan(scenario);
  REQUIRE(planned.count("designs") > 0);
  REQUIRE(planned.designs().size() == planned.count("designs"));
  CHECK(simulate(planned.designs().front()).number("cost.capex_usd") == planned.number("designs.0.capex_usd"));
}

TEST_CASE_METHOD(Bench, "Progress runs from 0 to 1, with a step for each of a sweep's rows", "[api]") {
  std::vector<double> shares;
  std::vector<double> rows;
  Simulator simulator([&](const std::string& /*task*/, double share) { shares.push_back(share); });
  const auto note_row = [&](const std::string& json) {
    rows.push_back(core::parse_json(json, "").find("row")->number());
  };
  simulator.sweep(scenario, grid, {.on_row = note_row});
  CHECK(rows == std::vector<double>{1, 2, 3, 4, 5, 6});
  CHECK(std::ranges::is_sorted(shares));
  for (int done = 0; done <= 6; ++done) CHECK(std::ranges::count(shares, done / 6.0) > 0);

  shares.clear();
  simulator.plan(scenario);
  CHECK(std::ranges::any_of(shares, [](double share) { return share > 0 && share < 1; }));
  CHECK(shares.back() == 1);
}

TEST_CASE_METHOD(Bench, "Another thread cancels a sweep, and the same simulator resumes it", "[api]") {
  std::vector<Variation> many = {{"seed", {}}};
  for (int seed = 1; seed <= 100; ++seed) many[0].values.push_back(std::to_string(seed));
  Simulator simulator;
  std::size_t rows = 0;
  const SweepOptions options{.journal = path("rows.partial"), .on_row = [&](const std::string& /*json*/) {
                               if (++rows == 2) std::thread([&] { simulator.cancel(); }).join();
                             }};
  const std::optional<Cancelled> cancelled = cancellation_of([&] { simulator.sweep(scenario, many, options); });
  REQUIRE((cancelled && cancelled->partial()));
  CHECK(cancelled->partial()->count("rows") == rows);
  // Rows that were under way may still finish.
  CHECK(rows >= 2);
  CHECK(cancelled->partial()->flag("interrupted") == true);

  const Report resumed = simulator.sweep(scenario, many, options);
  CHECK(rows == 100);
  CHECK(json_of(resumed) == json_of(sweep(scenario, many)));
  CHECK_FALSE(std::filesystem::exists(options.journal));
}

TEST_CASE_METHOD(Bench, "Every kind of call can be cancelled, and leaves the simulator as good as new", "[api]") {
  using Call = std::function<Report(Simulator&)>;
  for (const Call& call : std::vector<Call>{[this](Simulator& each) { return each.simulate(scenario); },
                                            [this](Simulator& each) { return each.check(scenario); },
                                            [this](Simulator& each) { return each.compare({scenario}, grid); },
                                            [this](Simulator& each) { return each.plan(scenario); }}) {
    bool stops = true;
    Simulator simulator([&](const std::string& /*task*/, double /*share*/) {
      if (stops) simulator.cancel();
    });
    CHECK(cancellation_of([&] { call(simulator); }));
    stops = false;
    simulator.cancel();  // with no call under way, it stops nothing
    Simulator fresh;
    CHECK(json_of(call(simulator)) == json_of(call(fresh)));
  }
}

TEST_CASE_METHOD(Bench, "A plan that is cancelled midway gives the best so far", "[api]") {
  Simulator simulator([&](const std::string& /*task*/, double share) {
    if (share > 0) simulator.cancel();
  });
  const std::optional<Cancelled> cancelled = cancellation_of([&] { simulator.plan(scenario); });
  REQUIRE((cancelled && cancelled->partial()));
  CHECK(cancelled->partial()->number("designs.0.days").value_or(1) <= 0.1);
}

TEST_CASE_METHOD(Bench, "A kept cache gives what a new simulator does, whatever has changed", "[api]") {
  Simulator kept;
  Scenario changing = scenario;
  changing.set("catalog", write("parts.json", "{}"));
  std::string last = json_of(kept.simulate(changing));
  CHECK(json_of(kept.simulate(changing)) == last);
  const auto check_follows = [&] {
    const std::string now = json_of(kept.simulate(changing));
    CHECK(now != last);
    CHECK(now == json_of(simulate(Scenario::parse(changing.json()))));
    last = now;
  };
  for (const auto& [key, value] : {std::pair{"cluster.fabric.nic_gbps", "25"},
                                   {"cluster.fabric.transport", "roce"},
                                   {"cluster.power_cap_w", "400"},
                                   {"model.layers", "8"},
                                   {"training.precision", "fp8"},
                                   {"cluster.faults", R"([{"kind": "nic", "node": 1, "nic": 0, "speed": 0.25}])"},
                                   {"demand.jobs", R"([{"arrivals_per_day": 1, "gpus": 8, "duration_hours": 4}])"},
                                   {"demand.jobs.0.duration_hours", "8"}}) {
    CAPTURE(key);
    changing.set(key, value);
    check_follows();
  }
  // The same path and the same id, with other contents.
  const std::optional<double> step = kept.simulate(changing).number("step.time_s");
  write("parts.json", R"({"gpus": {"h100-sxm": {"memory_gb_s": 500}}})");
  check_follows();
  CHECK(kept.simulate(changing).number("step.time_s") > step);
}

TEST_CASE_METHOD(Bench, "Threads may share a simulator", "[api]") {
  Simulator simulator;
  auto other = std::async(std::launch::async, [&] { return simulator.simulate(scenario); });
  CHECK(json_of(simulator.simulate(scenario)) == json_of(other.get()));
}

TEST_CASE_METHOD(Bench, "Bad input to any call throws the API's own error", "[api]") {
  CHECK_THROWS_AS(compare({}), InputError);
  CHECK_THROWS_AS(compare({scenario}), InputError);
  CHECK_THROWS_AS(sweep(scenario, {{"seed", {}}}), InputError);
  CHECK_THROWS_AS(sweep(scenario, {{"cluster.gpus", {"8", "many"}}}), InputError);
  CHECK_THROWS_AS(sweep(scenario, grid, {.shards = 0}), InputError);
  CHECK_THROWS_AS(plan(Scenario(scenario).set("plan", "null")), InputError);
  CHECK_THROWS_AS(check(scenario, path("no-such.log")), InputError);
}

}  // namespace
}  // namespace flopcast
