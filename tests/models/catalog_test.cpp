#include <algorithm>

#include "engine/io/json/json.hpp"
#include "models/schema/reading.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

bool holds_number(const Value& value) {
  return value.is(Value::Type::number) || std::ranges::any_of(value.items(), holds_number) ||
         std::ranges::any_of(value.members(), holds_number, &Member::value);
}

TEST_CASE("Every figure in the catalog has a source, a date and a kind", "[catalog]") {
  const Catalog& catalog = test_library().catalog;
  REQUIRE(catalog.ids("gpus").size() > 10);
  for (const std::string& kind : catalog.kinds()) {
    for (const std::string& id : catalog.ids(kind)) {
      const Value part = *catalog.find(kind, id);
      for (const Member& field : part.members()) {
        if (!holds_number(field.value)) continue;
        const Provenance known = field.value.origin.provenance ? *field.value.origin.provenance : Provenance{};
        CAPTURE(kind, id, field.key, known.source);
        CHECK(known.kind != FigureKind::user);
        CHECK(contains(known.source, " "));  // a title, and not an id that no list of sources has
        CHECK(known.date.starts_with("20"));
      }
    }
  }
}

TEST_CASE("Every GPU, model, transport and stack makes a scenario", "[catalog]") {
  for (const auto& [kind, key] : {std::pair{"gpus", "cluster.gpu="},
                                  {"models", "model="},
                                  {"transports", "cluster.fabric.transport="},
                                  {"stacks", "training.stack="}}) {
    for (const std::string& id : test_library().catalog.ids(kind)) {
      const std::string setting = key + id;
      CAPTURE(setting);
      CHECK_NOTHROW(scenario_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 64}})", {setting}));
    }
  }
}

TEST_CASE("A part inherits figures and their sources from its base", "[catalog]") {
  Library library = test_library();
  library.catalog.add(parse_json(R"({"gpus": {"Ours 1": {"base": "h100-sxm", "price_usd": 1}}})", "own.json"));
  const Gpu gpu = read_as<Gpu>("ours-1", library);
  CHECK(gpu.tdp == 700 * units::watt);
  CHECK(gpu.provenance("tdp_w").kind == FigureKind::datasheet);
  CHECK(gpu.provenance("price_usd").kind == FigureKind::user);

  library.catalog.add(parse_json(R"({"gpus": {"a": {"base": "b"}, "b": {"base": "a"}}})", "own.json"));
  CHECK(contains(refusal_of([&] { read_as<Gpu>("a", library); }), "cycle of bases"));
}

TEST_CASE("A misspelt kind of part is not passed over", "[catalog]") {
  const ScratchFolder folder;
  const std::string setting = "catalog=" + folder.write("own.json", R"({"gpu": {"h100-sxm": {"price_usd": 1}}})");
  const auto load = [&] { scenario_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}})", {setting}); };
  CHECK(contains(refusal_of(load), "Did you mean \"gpus\"?"));
}

}  // namespace
}  // namespace flopcast::core
