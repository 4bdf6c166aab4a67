#include "engine/io/json/json.hpp"

#include <cmath>
#include <filesystem>

#include "engine/io/files/text_file.hpp"
#include "engine/io/scenario/scenario_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenarios.hpp"

namespace flopcast::core {
namespace {

using namespace std::string_literals;

std::string json_refusal(const std::string& text) {
  return refusal_of([&] { parse_json(text, "f.json"); });
}

TEST_CASE("Text decodes to the same UTF-8 however it was saved", "[text]") {
  const std::string bytes = GENERATE("é€\nx"s, "\xEF\xBB\xBFé€\r\nx"s, "\xE9\x80\rx"s,
                                     "\xFF\xFE\xE9\0\xAC\x20\r\0\n\0x\0"s, "\xFE\xFF\0\xE9\x20\xAC\0\n\0x"s,
                                     "\xE9\0\xAC\x20\n\0x\0"s, "\xFF\xFE\0\0\xE9\0\0\0\xAC\x20\0\0\n\0\0\0x\0\0\0"s);
  CHECK(decoded(bytes) == "é€\nx");
  CHECK(decoded("\xFF\xFE\x3D\xD8\x00\xDE\x3D\xD8"s) == "\U0001F600\uFFFD");
}

TEST_CASE("One accented letter is enough, wherever it stands", "[text]") {
  const auto [saved, letter] =
      GENERATE(table<std::string, std::string>({{"\xE8", "è"}, {"\xF1", "ñ"}, {"\x80", "€"}, {"è", "è"}, {"€", "€"}}));
  const std::string prose = "the cost of the cluster and the rent for the same work in the cloud ";
  for (const std::string& before : {""s, "caf"s, prose}) {
    for (const std::string& after : {""s, "s,1\n"s})
      CHECK(decoded(std::string(before).append(saved).append(after)) ==
            std::string(before).append(letter).append(after));
  }
  const ScratchFolder folder;
  for (const std::size_t ascii : {(1 << 18) - 2, (1 << 18) - 1, 1 << 18, 600'000}) {  // about the end of a piece
    const std::string text = read_text(folder.write("late.csv", std::string(ascii, 'x') + saved + "\r\ny"));
    CHECK(text.substr(ascii) == letter + "\ny");
  }
}

TEST_CASE("Files that are not text, or too large, are refused by name", "[text]") {
  const ScratchFolder folder;
  CHECK(contains(refusal_of([&] { read_text(folder.write("q.xlsx", "PK\x03\x04...")); }), "Save the sheet as CSV"));
  CHECK(contains(refusal_of([&] { read_text(folder.write("big", std::string(2049, 'x')), 2048); }), "over 2 KiB"));
  CHECK(contains(refusal_of([] { read_text("/dev/zero"); }), "not text"));
}

TEST_CASE("Writing keeps a link and the file's permissions", "[text]") {
  namespace fs = std::filesystem;
  const ScratchFolder folder;
  fs::permissions(folder.write("real", "old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", folder.path("link"));
  write_file(folder.path("link"), "new");
  CHECK(read_text(folder.path("real")) == "new");
  CHECK(fs::status(folder.path("real")).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK_THROWS_AS(write_file("/dev/full", "x"), std::system_error);
  CHECK_THROWS_AS(write_file(folder.path("no/folder"), "x"), std::system_error);
}

TEST_CASE("Every JSON value knows its place", "[json]") {
  const std::string text = "// é\n{\"é\": [1.5e3, /* , ] */ \"a // b\",],\n \"b\": {\"c\": false},}";
  const Value value = parse_json(text, "f.json");
  const auto source = [&](const char* key) {
    const Origin& origin = value.at_path(key)->origin;
    return std::to_string(origin.line) + ":" + std::to_string(origin.column) + " " +
           text.substr(origin.begin, origin.end - origin.begin);
  };
  CHECK(source("é.0") == "2:8 1.5e3");
  CHECK(source("é.1") == "2:25 \"a // b\"");
  CHECK(source("b") == "3:7 {\"c\": false}");
  CHECK(value.find("é")->items().size() == 2);
}

TEST_CASE("Slips in JSON get their place and a remedy", "[json]") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"{\"a\": 1\n \"b\": 2}", "f.json:2:2: did not expect \"b\": 2} here. Put a comma"},
      {"{\"a\": 2T}",
       "1:8: did not expect T} here. Put a comma before it, close the bracket, or put a value with a unit"},
      {"{a: 1}", "1:2: did not expect a: 1} here. Put a key in double quotes"},
      {"{\"a\": 'x'}", "1:7: JSON takes only straight double quotes"},
      {"{\"a\": \"C:\\data\"}", "backslash"},
      {"{\"a\": NaN}", "1:7: did not expect NaN"},
      {"{\"a\": 1e999}", "too large"},
      {"{\"a\": [1", "ends too soon"},
      {"[,]", "1:2: did not expect"},
      {"{} /* x", "1:4:"},
      {"{\"a\": {\"b\": 1,\n\"b\": 2}}", "f.json:2:1: a.b: this key is given twice, here and on line 1"},
      {std::string(100'000, '['), "64 levels of nesting"},
  }));
  const std::string message = json_refusal(text);
  CAPTURE(message);
  CHECK(contains(message, expected));
}

TEST_CASE("JSON is written tidily, and always valid", "[json]") {
  CHECK(json_line(Value::list({15e12, 0.1 + 0.2, 64 - 1e-14, -0.0, 1e-7, std::nan("")})) ==
        "[15000000000000, 0.3, 64, 0, 1e-07, null]");
  CHECK(json_line("\"\\\n\x01\xFF") == "\"\\\"\\\\\\n\\u0001\uFFFD\"");
  CHECK(json_text(Value::object({{"a", Value::list({1, 2})}, {"b", Value::object()}})) ==
        "{\n  \"a\": [\n    1,\n    2\n  ],\n  \"b\": {}\n}\n");
  CHECK(json_line(Value::object({{"b", "x,\n"}, {"a", Value::list({true})}})) == R"({"b": "x,\n", "a": [true]})");
}

TEST_CASE("A setting is JSON if it is JSON, and otherwise text", "[json]") {
  CHECK(parse_setting("8") == Value(8));
  CHECK(parse_setting("[1, 7]") == Value::list({1, 7}));
  for (const char* text : {"roce", "4:1", "1,024", "2T", "5 # five", ""}) CHECK(parse_setting(text) == Value(text));
  CHECK(contains(refusal_of([] { parse_setting("{tp: 8}", "--set"); }), "--set: {tp: 8} is not JSON"));
}

TEST_CASE("extends follows paths from the file that names them", "[extends]") {
  const ScratchFolder folder;
  folder.write("site/parts.json", R"({"gpus": {"ours": {"base": "b200", "tdp_w": 900}}})");
  folder.write("site/hall.json", R"({"catalog": "parts.json", "cluster": {"gpu": "ours", "gpus": 8}, "seed": 5})");
  folder.write("site/row.json", R"({"extends": "hall.json", "seed": 6})");
  const std::string path = folder.write("jobs/a.json", R"({"extends": "../site/row.json", "cluster": {"gpus": 16}})");
  const Scenario scenario = resolve(load_document(path), test_library()).scenario;
  CHECK(scenario.cluster.gpu.tdp == 900 * units::watt);
  CHECK(scenario.cluster.gpus == 16);
  CHECK(scenario.seed == 6);

  folder.write("site/hall.json", R"({"extends": "./row.json"})");
  CHECK(contains(refusal_of([&] { load_document(path); }), "makes a cycle"));
  folder.write("site/hall.json", R"({"extends": "gone.json"})");
  CHECK(contains(refusal_of([&] { load_document(path); }), "hall.json:1:13: extends: \"gone.json\" was not found"));
}

TEST_CASE("The library reads a file again once it has changed", "[extends]") {
  const ScratchFolder folder;
  CHECK(test_library().read_json({folder.write("a.json", "1")}) == Value(1));
  CHECK(test_library().read_json({folder.write("a.json", "22")}) == Value(22));
}

TEST_CASE("What a file inherits can be hidden, replaced whole, or edited as a list of one", "[extends]") {
  const ScratchFolder folder;
  folder.write(
      "config.json",
      R"({"model_type": "gpt2", "n_embd": 768, "n_head": 12, "n_layer": 12, "n_positions": 1024, "vocab_size": 50257})");
  folder.write("site.json",
               R"({"cluster": {"gpu": "h100-sxm", "gpus": 16, "power_cap_w": 400, "faults": {"kind": "gpu"}},
    "model": {"layers": 2, "hidden": 64, "heads": 2, "vocab": 100}})");
  Document document =
      load_document(folder.write("a.json", R"({"extends": "site.json", "model": {"hf_config": "config.json"}})"));
  apply_setting(document, "cluster.power_cap_w", "null");
  apply_setting(document, "cluster.faults.0.speed", "0.5");
  apply_setting(document, "name", "2026.10");
  const Scenario scenario = resolve(document, test_library()).scenario;
  CHECK(scenario.model->parameters() == 124'439'808);
  CHECK(scenario.cluster.power_cap == 700 * units::watt);
  CHECK(scenario.cluster.faults.at(0).speed == 0.5);
  CHECK(scenario.name == "2026.10");

  folder.write("site.json", R"({"version": 2})");
  CHECK(
      contains(refusal_of([&] { load_document(folder.write("b.json", R"({"version": 1, "extends": "site.json"})")); }),
               "newer format"));
}

TEST_CASE("A user's catalog changes a part in any letter case, and a slip in its id is refused", "[extends]") {
  const ScratchFolder folder;
  const auto price = [&](const std::string& id) {
    const std::string parts = folder.write(id + ".json", R"({"gpus": {")" + id + R"(": {"price_usd": 1000}}})");
    return scenario_of(R"({"cluster": {"gpu": "h100-sxm", "gpus": 8}})", {"catalog=" + parts}).cluster.gpu.price;
  };
  CHECK(price("H100-SXM") == 1000 * units::usd);
  CHECK(contains(refusal_of([&] { price("h100-smx"); }), "Did you mean \"h100-sxm\"?"));
}

}  // namespace
}  // namespace flopcast::core
