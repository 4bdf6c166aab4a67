#include "engine/io/writers/answer_writer.hpp"

#include "engine/io/writers/text_writer.hpp"
#include "models/base/spelling.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::core {
namespace {

TEST_CASE("Text aligns tables by characters, and leaves charts out", "[writers]") {
  const Table table{"Parts", {{"Item", false}, {"Price"}}, {{"Câble", "80"}, {"GPU\033", "25,000"}}};
  const Answer answer{"Title", {{"Overview", {Paragraph{"Buy."}}}, {"Empty", {Chart{}}}, {"Cost", {table}}}};
  CHECK(written(answer, Format::text) == R"(Title
=====

Buy.

Cost
----
Parts
  Item    Price
  -----  ------
  Câble      80
  GPU    25,000
)");
}

TEST_CASE("Long text wraps and loses no word", "[writers]") {
  std::string words;
  for (int i = 0; i < 60; ++i) words += " word";
  for (const std::string& text : {wrapped(trimmed(words), "  note: "), table_text({"", {{"", false}}, {{words}}})}) {
    for (const std::string_view line : split(text, '\n')) CHECK(line.size() <= 120);
    CHECK(split(text, 'w').size() == 61);
  }
}

TEST_CASE("CSV flattens keys, quotes text and disarms formulas", "[writers]") {
  const Value first = Value::object({{"name", "=1+1"}, {"days", Value::object({{"p50", -2.5}})}});
  const Value second = Value::object({{"name", "a, \"b\""}, {"tiers", Value::list({4, true})}});
  Answer answer{.data = Value::object({{"rows", Value::list({first, second})}}), .rows_key = "rows"};
  CHECK(written(answer, Format::csv) == "name,days.p50,tiers.0,tiers.1\n'=1+1,-2.5,,\n\"a, \"\"b\"\"\",,4,true\n");
  answer = {.data = first};
  CHECK(written(answer, Format::csv) == "key,value\nname,'=1+1\ndays.p50,-2.5\n");
}

}  // namespace
}  // namespace flopcast::core
