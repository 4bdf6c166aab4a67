#include "engine/io/scenario/scenario_writer.hpp"

#include "engine/io/json/json.hpp"
#include "engine/io/json/json_patch.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::core {
namespace {

std::string after(std::string_view text, std::string_view key, const Value& value) {
  Document document{parse_json(text, "a.json")};
  document.set(key, value);
  return patched_json(text, document.own);
}

constexpr std::string_view commented = R"(// Why
{
  "a": 1e3,  // first, "one"
  /* second } */
  "b": {"c": [1, 2, 3], "d": "x"}  // last
}
)";

std::string with(std::string_view from, std::string_view to) {
  return std::string(commented).replace(commented.find(from), from.size(), to);
}

}  // namespace

TEST_CASE("Saving rewrites only what changed", "[save]") {
  CHECK(after(commented, "a", 1000) == commented);
  CHECK(after(commented, "a", "2T") == with("1e3", R"("2T")"));
  CHECK(after(commented, "b.e", true) == with(R"("x"})", R"("x", "e": true})"));
  CHECK(after(commented, "e", 5) == with("}  // last", "},  // last\n  \"e\": 5"));
  CHECK(after(commented, "b.c.3", 4) == with("3]", "3, 4]"));
  CHECK(after(commented, "b.c.0", {}) == with("[1, 2", "[2"));
  CHECK(after(commented, "b.d", {}) == with(R"(, "d": "x")", ""));
  CHECK(after("{\n  \"a\": 1,\n  \"b\": 2,\n}", "b", {}) == "{\n  \"a\": 1,\n}");
}

TEST_CASE("Any mix of removals and additions reads back, with every comment", "[save]") {
  const std::string text = GENERATE(as<std::string>{}, "{ // one\n\"a\": 1, \"b\": 2 // two\n, \"c\": 3 /* three */}",
                                    "{\"a\": 1, // one\n \"b\": 2, // two\n \"c\": 3, // three\n}",
                                    "{\n// one\n\"a\": 1,\n// two\n\"b\": 2, // three\n\"c\": 3}");
  for (unsigned choice = 0; choice < 16; ++choice) {
    Value wanted = parse_json(text, "");
    if ((choice & 1U) != 0) wanted.erase("a");
    if ((choice & 2U) != 0) wanted.erase("b");
    if ((choice & 4U) != 0) wanted.erase("c");
    if ((choice & 8U) != 0) wanted = overlaid(wanted, Value::object({{"d", "say \"hi\""}, {"e", 5}}));
    const std::string saved = patched_json(text, wanted);
    CAPTURE(saved);
    CHECK(parse_json(saved, "") == wanted);
    for (const char* comment : {"one", "two", "three"}) CHECK(saved.find(comment) != std::string::npos);
  }
}

TEST_CASE("Saving elsewhere keeps paths leading to the same files", "[save]") {
  const std::string text = R"({"extends": "./site.json", "catalog": ["/etc/parts.json"], "name": "site.json",
                               "model": {"hf_config": "data/config.json"}})";
  Document document{parse_json(text, "/plans/2027/a.json")};
  CHECK(scenario_text(document, text, "/plans/2027/b.json") == text);

  const Answer plan{.data = Value::object({{"designs", Value::list({Value::object({{"scenario", document.own}})})}})};
  CHECK(with_portable_scenarios(plan).data.at_path("designs.0.scenario.model.hf_config")->text() ==
        "/plans/2027/data/config.json");

  document.set("catalog.1", "/plans/mine.json");
  CHECK(parse_json(scenario_text(document, text, "/plans/b.json"), "") ==
        parse_json(R"({"extends": "2027/site.json", "catalog": ["/etc/parts.json", "mine.json"], "name": "site.json",
                       "model": {"hf_config": "2027/data/config.json"}})",
                   ""));
}

}  // namespace flopcast::core
