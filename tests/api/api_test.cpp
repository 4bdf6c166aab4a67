#include <algorithm>

#include "engine/io/files/text_file.hpp"
#include "flopcast/flopcast.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace flopcast {
namespace {

constexpr const char* small = R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}, "model": "llama3-8b"})";

TEST_CASE("Results are looked up by key", "[api]") {
  const Report report = simulate(Scenario::parse(small).set("name", "Mine"));
  CHECK(report.workable());
  CHECK(report.number("model.parameters") == 8030261248.0);
  CHECK(report.flag("memory.fits") == true);
  CHECK(report.text("name") == "Mine");
  CHECK(report.text("flopcast_version") == version());
  CHECK_FALSE(report.number("name"));
  CHECK_FALSE(report.number("no.such.key"));
  CHECK(std::ranges::count(report.keys(), "step.mfu") == 1);
}

TEST_CASE("A setting keeps its type", "[api]") {
  Scenario scenario = Scenario::parse(small);
  const Report report = simulate(scenario.set("training.layout.tp", 2).set("training.layout.sequence_parallel", false));
  CHECK(report.number("layout.tp") == 2);
  CHECK(report.flag("layout.sequence_parallel") == false);
}

TEST_CASE("A copy of a scenario is its own", "[api]") {
  const Scenario first = Scenario::parse(small);
  Scenario second = first;
  second.set("model", "llama3-405b").set("cluster.gpus", 1);
  CHECK_FALSE(simulate(second).workable());
  CHECK(simulate(first).workable());
}

TEST_CASE("Saving and loading changes nothing", "[api]") {
  const core::ScratchFolder folder;
  folder.write("site/base.json", small);
  const Scenario loaded = Scenario::load(folder.write("site/a.json", R"({"extends": "base.json", "seed": 7})"));
  const Report report = simulate(loaded);
  CHECK(simulate(Scenario::parse(loaded.json())).write(Format::json) == report.write(Format::json));
  report.save(folder.path("report.html"), Format::html);
  CHECK(core::contains(core::read_text(folder.path("report.html")), "<svg"));
  CHECK(report.write(Format::csv).starts_with("key,value\n"));
}

TEST_CASE("Bad input throws the API's own error", "[api]") {
  CHECK_THROWS_AS(Scenario::parse("{"), InputError);
  CHECK_THROWS_AS(Scenario::load("no-such-file.json"), InputError);
  CHECK_THROWS_AS(Scenario::parse(small).set("a..b", 1), InputError);
  CHECK_THROWS_AS(simulate(Scenario::parse(small).set("cluster.gpus", "many")), InputError);
}

}  // namespace
}  // namespace flopcast
