#include "engine/io/table/table_reader.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace flopcast::core {
namespace {

using namespace units;
using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

enum { item, amount };

TableReader table_of(const std::string& text, const TableOptions& options = {}) {
  return {{"t.csv", std::make_shared<const std::string>(decoded(text))},
          {{{"item", "description"}, true}, {{"unit price", "amount", "runtime"}, true}},
          options};
}

template <class Read>
auto column_of(const std::string& text, Read read, const TableOptions& options = {}) {
  TableReader table = table_of(text, options);
  std::vector<decltype(read(table))> values;
  while (table.next()) values.push_back(read(table));
  return values;
}

Numbers numbers_of(const std::string& text, const TableOptions& options = {}) {
  return column_of(text, [](TableReader& table) { return table.number(amount).value_or(-1); }, options);
}

Numbers times_of(const std::string& rows) {
  const auto read = [](TableReader& table) { return table.time(amount).value_or(-second) / second; };
  return column_of("item|amount\n" + rows, read);
}

Texts items_of(const std::string& text, const TableOptions& options = {}) {
  return column_of(text, [](TableReader& table) { return std::string(table.text(item)); }, options);
}

TEST_CASE("A table reads the same however it was saved", "[table]") {
  const std::string text = GENERATE(
      "item,unit price\nGPU,27000.5\nCable,80\n", "\xEF\xBB\xBFItem,Unit_Price\r\nGPU,\"$27,000.50\"\r\nCable,$80",
      "Quote 17, for Acme\n\nITEM;Unit Price (USD)\n;\nGPU;27.000,50 $\n\nCable;80\n;;\n",
      "sep=;\ndescription;amount\nGPU;27 000,5\nCable;8E1\n", "amount\titem\n27'000.5\t GPU \n80\tCable\n",
      "item|#x|#amount\nGPU|#a|b|#27000.5\nCable|#|#80\n",
      "| item | amount |\n|---|--:|\n| GPU | 27000.5 |\n| Cable | 80 |\n",
      " item unit price\n----- ----------\n  GPU    27000.5\nCable         80\n",
      "item  amount\nGPU   27000.5 \nCable 80\n", "item,amount\nGPU,27000.5\n# a remark\nitem,amount\nCable,80,,\n",
      "\"item\", \"amount\"\r\"GPU\", \"27000.5\"\r\"Cable\",80");
  CAPTURE(text);
  CHECK(numbers_of(text) == Numbers{27000.5, 80});
  CHECK(items_of(text) == Texts{"GPU", "Cable"});
}

TEST_CASE("Quotes hold delimiters, newlines and quotes", "[table]") {
  CHECK(items_of("item,amount\n\"a, \"\"b\"\"\nc\",1\n19\" rack,2\n") == Texts{"a, \"b\"\nc", "19\" rack"});
  CHECK(contains(refusal_of([] { numbers_of("item,amount\n\"a\nb\",1\nc,x\n"); }), "t.csv:4:3: amount: \"x\""));
  CHECK(contains(refusal_of([] { numbers_of("item,amount\n\"a,1\nb,2\n"); }), "t.csv:2: a quote"));
}

TEST_CASE("sacct's unquoted text may hold newlines and the delimiter", "[table]") {
  CHECK(items_of("id|item|amount\n1|a\nb|5\n2|c|6\n") == Texts{"a\nb", "c"});
  CHECK(numbers_of("item|amount\na|b|5\n", {.free_text = {"item"}}) == Numbers{5});
  CHECK(numbers_of("; 1 2\n a 5\nb\t6\n", {.headings = {"item", "amount"}, .comment = ";"}) == Numbers{5, 6});
}

TEST_CASE("Signs, scales and blanks", "[table]") {
  CHECK(numbers_of("item;amount\na;($500)\nb;-$5\nc;5-\nd;15%\ne;$27k\nf;$ -\ng;n/a\nh;1,23,456\ni\n") ==
        Numbers{-500, -5, -5, 0.15, 27000, 0, -1, 123456, -1});
  for (const char* bad : {"1,2,3", "1.2.3", "--5", "12 34", "1e999", "inf", "0x10", "5 GB"})
    CHECK_FALSE(cell_number(bad));
  TableReader table = table_of("item;amount\na;5 €\n");
  REQUIRE(table.next());
  CHECK(table.number(amount) == 5);
  CHECK(table.foreign_currency() == "€");
  CHECK(cell_number("S$5")->currency == "S$");
  CHECK(cell_number("5 US$")->currency == "$");
}

TEST_CASE("An ambiguous number is settled by the file or refused", "[table]") {
  CHECK(numbers_of("item;amount\na;1.234\nb;0,5\n") == Numbers{1234, 0.5});
  CHECK(numbers_of("item;amount\na;1.234\nb;0.5\n") == Numbers{1.234, 0.5});
  CHECK(numbers_of("item,amount\na,\"1,234\"\nb,1.234\n") == Numbers{1234, 1.234});
  CHECK(numbers_of("item;amount\na;1,234\n", {.decimal_mark = DecimalMark::comma}) == Numbers{1.234});
  CHECK(contains(refusal_of([] { numbers_of("item;amount\na;1.234\n"); }), "could be 1.234 or 1234"));
}

TEST_CASE("The usual spellings of a date", "[table]") {
  const std::string spelling = GENERATE(
      "2001-09-09 01:46:40", "2001-09-09T01:46:40Z", "2001-09-09T09:46:40.000+08:00", "2001-09-08 20:46:40 -0500",
      "2001/9/9 1:46:40", "09.09.2001 01:46:40", "9/9/01 1:46:40 AM", "9-Sep-2001 01:46:40",
      "September 9th, 2001 at 1:46:40 am", "Sun Sep  9 01:46:40 UTC 2001", "Sat, 08 Sep 2001 6:46:40 PM PDT",
      "20010909T014640", "Sun Sep 09 03:46:40 +0200 2001", "2001-09-09 03:46:40 +0200 CEST",
      "Sunday, 9th of Sept. 2001, 03:46:40,0 GMT+2", "1:46:40 09-09-2001", "2001-Sep-08 22:16:40-03:30",
      "9 SEP 01 1:46:40\u202FAM", "20010909T094640+08:00", "20010909014640", "1000000000", "1000000000000");
  CAPTURE(spelling);
  CHECK(times_of("a|" + spelling) == Numbers{1e9});
}

TEST_CASE("An ambiguous date is settled by the file or refused", "[table]") {
  CHECK(times_of("a|02/01/1970\nb|13/01/1970\nc|Unknown") == Numbers{86400, 12 * 86400, -1});
  CHECK(times_of("a|02/01/1970 12:00 AM\nb|01/13/1970") == Numbers{31 * 86400, 12 * 86400});
  CHECK(times_of("a|197001020001") == Numbers{86460});
  CHECK(contains(refusal_of([] { times_of("a|26/03/04\nb|26/03/05"); }), "year first or last"));
  CHECK(contains(refusal_of([] { times_of("a|46085\nb|46086"); }), "day number"));
  CHECK(times_of("a|13/01/26\nb|14/01/26")[1] - times_of("a|2026-01-13")[0] == 86400);
  CHECK(contains(refusal_of([] { times_of("a|03/04/2026"); }), "day or the month first"));
  CHECK(contains(refusal_of([] { times_of("a|13/04/2026\nb|04/13/2026"); }), "t.csv:3:3"));
  for (const std::string bad : {"2026-02-30", "1.2.3", "2026-03-04 14:05 -:1", "2026-03-04 14:05+02:75"})
    CHECK(contains(refusal_of([&] { times_of("a|" + bad); }), "not a date"));
  CHECK(contains(refusal_of([] { times_of("a|46085.25"); }), "day number"));
}

TEST_CASE("Durations", "[table]") {
  for (const char* text : {"1-02:03:04", "26:03:04", "1 day, 2:03:04", "1d 2h 3m 4s", "P1DT2H3M4S", "1563:04.000"}) {
    CAPTURE(text);
    CHECK(cell_duration(text) == 93784 * second);
  }
  const auto read = [](TableReader& table) { return table.duration(amount).value_or(-second) / second; };
  CHECK(column_of("item,Runtime (h)\na,1.5\nb,20 min\n", read) == Numbers{5400, 1200});
  CHECK(contains(refusal_of([&] { column_of("item,runtime\na,1:30\n", read); }), "hours and minutes"));
}

TEST_CASE("A table's problems come together, each with its place", "[table]") {
  const std::string message = refusal_of([] { numbers_of("item,amount\na,x\nb,1,200\nc,y\n"); });
  CHECK(contains(message, "t.csv:2:3: amount: \"x\" is not a number"));
  CHECK(contains(message, "t.csv:3: this row has 3 cells"));
  CHECK(contains(message, "t.csv:4:3"));
  CHECK(contains(refusal_of([] { table_of("Title\nitem,cost\n"); }), "t.csv:2: unit price: this column is missing"));
  CHECK(contains(refusal_of([] { table_of("item,amount,Amount\n"); }), "two columns"));
  CHECK(contains(refusal_of([] { table_of("\n\n"); }), "no table"));
  CHECK(contains(refusal_of([] { items_of("item,amount\n" + std::string(most_row_bytes, 'x')); }), "over 1 MiB"));
}

TEST_CASE("A file larger than the buffer loses no row", "[table]") {
  constexpr int rows = 300'000;
  std::string text = "item,amount\r\n";
  for (int i = 1; i <= rows; ++i) text += "\"caf\xE9\r\n\"," + std::to_string(i) + "\r\n";
  const ScratchFolder folder;
  TableReader table({folder.write("large.csv", text)}, {{{"item"}}, {{"amount"}}});
  double sum = 0;
  while (table.next()) sum += table.text(item) == "café" ? *table.number(amount) : 0;
  CHECK(sum == rows * (rows + 1.0) / 2);
  CHECK(table.row_origin().line == 2 * rows);
}

TEST_CASE("A heading's unit counts, however it is written", "[table]") {
  const auto seconds = [](const std::string& heading) {
    TableReader table({"t.csv", std::make_shared<const std::string>("item," + heading + "\na,2\n")},
                      {{{"item"}}, {{"duration", "duration_hours"}}});
    REQUIRE(table.next());
    return *table.duration(amount) / second;
  };
  for (const char* hours : {"DurationHours", "durationhours", "Duration [h]", "duration (hours; decimal)"})
    CHECK(seconds(hours) == 7200);
  CHECK(seconds("duration (us)") == Approx(2e-6));
  CHECK(seconds("duration (d-h:m:s)") == 2);

  CHECK(numbers_of("item,Unit price ($k)\na,280\n") == Numbers{280'000});
  CHECK(numbers_of("item,Unit price (USD millions)\na,2\n") == Numbers{2e6});
  TableReader euros = table_of("item,Unit price (EUR)\na,5\n");
  REQUIRE(euros.next());
  CHECK(euros.number(amount) == 5);
  CHECK(euros.foreign_currency() == "EUR");
}

TEST_CASE("A number cut at its thousands comma is refused, though the row seems whole", "[table]") {
  for (const char* rows : {"a,$12,500,\nb,7,\n", "a,12,500,\nb,7,\n", "a,$12,500\n"})
    CHECK(contains(refusal_of([&] { numbers_of(std::string("item,amount,notes\n") + rows); }), "cut at its comma"));
  CHECK(numbers_of("item,amount,line\na,12,500,\nb,7,501,\n") == Numbers{12, 7});
}

}  // namespace
}  // namespace flopcast::core
