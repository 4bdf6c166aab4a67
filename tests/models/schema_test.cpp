#include <type_traits>

#include "engine/io/json/json.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/declare.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using namespace units;

template <class A, class B>
concept Addable = requires(A a, B b) { a + b; };
static_assert(Addable<Watts, Watts> && !Addable<Watts, Seconds> && !Addable<Bytes, double>);
static_assert(!std::is_convertible_v<double, Bytes> && 400 * gbps == 50 * gb_s);

struct Cable {
  Bandwidth speed = 100 * gbps;
  int count = 0;
  std::optional<double> share;
  std::vector<Usd> prices;
  Precision precision = Precision::bf16;

  static const Record& record() {
    static const Record record = Declare<Cable>()
                                     .field("speed_gbps", &Cable::speed, "Speed.", {.min = 1, .max = 800})
                                     .field("count", &Cable::count, "How many.", {.min = 1, .required = true})
                                     .field("share", &Cable::share, "Share.", {.max = 1})
                                     .field("prices_usd", &Cable::prices, "Prices.")
                                     .field("precision", &Cable::precision, "Precision.");
    return record;
  }
};

Value json(std::string_view text) { return parse_json(text, "f.json"); }
double quantity(std::string_view text, std::string_view key) { return read_quantity(text, unit_of_key(key)); }

TEST_CASE("A string may carry its own unit", "[schema]") {
  const auto [text, key, expected] = GENERATE(table<std::string, std::string, double>({
      {"400Gb/s", "nic_gbps", 400},
      {"50GB/s", "nic_gbps", 400},
      {"400G", "nic_gbps", 400},
      {"800 Gbps", "read_gb_s", 100},
      {"15T", "tokens", 15e12},
      {"1.4 trillion", "tokens", 1.4e12},
      {"16,384", "gpus", 16384},
      {"16 384", "gpus", 16384},
      {"80 %", "utilization", 0.8},
      {"7:2", "oversubscription", 3.5},
      {"$30M", "max_capex_usd", 30e6},
      {"10 min", "restart_s", 600},
      {"1.2 MW", "site_kw", 1200},
      {"1 TiB", "memory_gib", 1024},
      {"$0.12/kWh", "electricity_usd_per_kwh", 0.12},
      {"120 USD/MWh", "electricity_usd_per_kwh", 0.12},
      {"$2.50/hr", "reserved_usd_per_gpu_hour", 2.5},
      {"1.1k", "gpus", 1100},
  }));
  CAPTURE(text, key);
  CHECK(quantity(text, key) == Approx(expected).epsilon(1e-14));
}

TEST_CASE("A quantity that could be misread is refused", "[schema]") {
  CHECK(contains(refusal_of([] { quantity("400 GB", "nic_gbps"); }), "bits or bytes"));
  CHECK(contains(refusal_of([] { quantity("400 gb/s", "nic_gbps"); }), "bits or bytes"));
  CHECK(contains(refusal_of([] { quantity("1,2", "pue"); }), "decimal mark"));
  CHECK(contains(refusal_of([] { quantity("0,125", "share"); }), "decimal mark"));
  CHECK(contains(refusal_of([] { quantity("5 kW", "restart_s"); }), "Give it in s"));
  CHECK(contains(refusal_of([] { quantity("€5", "price_usd"); }), "in USD"));
  CHECK(contains(refusal_of([] { quantity("$5/day", "electricity_usd_per_kwh"); }), "Give it in USD/kWh"));
  CHECK(contains(refusal_of([] { quantity("nan", "share"); }), "not a number"));
}

TEST_CASE("A declared record reads, and writes back what it read", "[schema]") {
  const Cable cable = read_as<Cable>(json(R"({"speed_gbps": "25 GB/s", "count": "1.1k", "share": "auto",
                                              "prices_usd": 5, "precision": "FP8"})"),
                                     {});
  CHECK(to_value(cable) == json(R"({"speed_gbps": 200, "count": 1100, "prices_usd": [5], "precision": "fp8"})"));
  CHECK(Cable::record().find("speed_gbps")->default_value == Value(100));
  CHECK_THROWS_AS(Declare<Cable>().field("speed_w", &Cable::speed, ""), std::logic_error);
}

TEST_CASE("Reading gathers every problem, in the order of the file", "[schema]") {
  const std::string message = refusal_of([] {
    read_as<Cable>(json("{\"share\": 80,\n\"sped_gbps\": 1,\n\"prices_usd\": [1, true],\n\"precision\": \"fp9\"}"), {});
  });
  const std::vector<std::string_view> lines = split(message, '\n');
  REQUIRE(lines.size() == 5);
  CHECK(lines[0] == "f.json:1:1: count: missing, and it is required. How many.");
  CHECK(contains(lines[1], "share: 80 is out of range. Give at least 0 and at most 1, or a string such as \"80%\"."));
  CHECK(contains(lines[2], "sped_gbps: unknown key, set to 1. Did you mean \"speed_gbps\"?"));
  CHECK(contains(lines[3], "f.json:3:19: prices_usd.1: true is not a number"));
  CHECK(contains(lines[4], "Did you mean \"fp8\"?"));
}

TEST_CASE("A document is edited by dotted paths", "[schema]") {
  Document document{json(R"({"gpu": "b200"})"), json(R"({"list": [1, 2], "kept": {"a": 1}})")};
  document.set("gpu.tdp_w", 900);
  document.set("list.1", 5);
  document.set("kept.b", 2);
  CHECK(document.merged() ==
        json(R"({"list": [1, 5], "kept": {"a": 1, "b": 2}, "gpu": {"base": "b200", "tdp_w": 900}})"));
  document.set("list", {});
  CHECK(*document.merged().find("list") == json("[1, 2]"));
  CHECK(contains(refusal_of([&] { document.set("list.3", 1); }), "The next index is 2"));
  CHECK(contains(refusal_of([&] { document.set("a..b", 1); }), "not a key"));
}

TEST_CASE("A key set below a shorthand keeps it", "[schema]") {
  const Scenario scenario =
      scenario_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 16, "fabric": "roce"}, "demand": 0.5})",
                  {"cluster.fabric.nic_gbps=200", "demand.scheduler=fifo"});
  CHECK(scenario.cluster.fabric.transport.id == "roce");
  CHECK(*to_value(scenario).at_path("demand.utilization") == Value(0.5));
}

TEST_CASE("Figures as people read them", "[schema]") {
  CHECK(with_commas(-1234567.891, 2) == "-1,234,567.89");
  CHECK(rounded(9.996) == "10.0");
  CHECK(abbreviated(405.85e9) == "406B");
  CHECK(readable(999'999 * usd) == "$1.00M");
  CHECK(readable(36 * hour) == "36.0 h");
  CHECK(readable(1536 * mib) == "1.50 GiB");
  CHECK(clipped("aé", 2) == "a");
  CHECK(suggestion("h200", std::vector<std::string>{"b200", "h200-sxm"}) == "Did you mean \"h200-sxm\"?");
  CHECK(suggestion("gpsu", std::vector<std::string>{"gpu", "gpus"}) == "Did you mean \"gpus\"?");
}

}  // namespace
}  // namespace flopcast::core
