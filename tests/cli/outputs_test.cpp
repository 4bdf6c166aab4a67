#include <fmt/core.h>

#include <cmath>
#include <map>

#include "tests/cli/shell.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::core {

TEST_CASE_METHOD(Shell, "A workbook is well formed whatever a name holds, and numbers each design once", "[cli]") {
  write("s.json", R"({"cluster": {"gpu": {"base": "h100-sxm", "name": "H100\u000bour\u0001quote\uffff"}, "gpus": 16},
    "model": "llama3-1b", "training": {"layout": {"tp": 1, "pp": 1, "cp": 1}}, "plan": {"max_capex_usd": "1M"}})");
  write("parse.py", R"(import sys, zipfile, xml.etree.ElementTree as tree
book = zipfile.ZipFile(sys.argv[1])
for part in book.namelist():
    print(part, *tree.fromstring(book.read(part)).itertext(), sep="|")
)");
  const std::string command = GENERATE("plan", "simulate", "compare --vary cluster.gpus=8,16");
  const Finished parsed =
      run(fmt::format("flopcast {} s.json --workbook w.xlsx >/dev/null && python3 parse.py w.xlsx", command));
  CAPTURE(command, parsed.errors);
  REQUIRE(parsed.status == 0);
  CHECK(contains(parsed.output, "xl/charts/chart1.xml"));
  CHECK(contains(parsed.output, "H100 our quote"));
  CHECK(contains(parsed.output, "|1. ") == (command != "simulate"));
  CHECK_FALSE(contains(parsed.output, "1. 1. "));
}

TEST_CASE_METHOD(Shell, "A timeline is in whole nanoseconds, and no spans of a thread overlap", "[cli]") {
  write("s.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 64}, "model": "llama3-70b",
    "training": {"global_batch": 64, "layout": {"tp": 8, "pp": 4, "cp": 1, "micro_batch": 1}}})");
  const Value events = run("flopcast simulate s.json --timeline t.json >/dev/null; cat t.json").at("traceEvents");
  std::map<std::pair<double, double>, double> ends;
  int spans = 0, fractional = 0, overlapping = 0;
  for (const Value& event : events.items()) {
    if (event.find("dur") == nullptr) continue;
    const double start = event.find("ts")->number() * 1000, length = event.find("dur")->number() * 1000;
    ++spans;
    if (std::abs(start - std::round(start)) + std::abs(length - std::round(length)) > 1e-3) ++fractional;
    // At worst a reader keeps all of one span, and truncates the next one's start.
    double& end = ends[{event.find("pid")->number(), event.find("tid")->number()}];
    if (std::floor(start) < end) ++overlapping;
    end = std::round(start) + std::round(length);
  }
  CHECK(spans >= 4 * 32 * 2);  // each stage takes 32 micro-batches forward and back
  CHECK(fractional == 0);
  CHECK(overlapping == 0);
}

}  // namespace flopcast::core
