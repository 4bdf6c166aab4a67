#include <fmt/core.h>

#include "engine/io/files/text_file.hpp"
#include "models/base/spelling.hpp"
#include "models/base/version.hpp"
#include "tests/cli/shell.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::core {
namespace {

struct Desk : Shell {
  Desk() { write("s.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "model": "llama3-8b"})"); }
};

TEST_CASE_METHOD(Desk, "Every command has help with an example", "[cli]") {
  const Finished help = run("flopcast --help | sed -n '/^Commands:/,/^$/s/^  \\([a-z]\\+\\) .*/\\1/p'");
  REQUIRE(contains(help.output, "simulate\n"));
  for (const std::string_view name : split(trimmed(help.output), '\n')) {
    const Finished own = run(fmt::format("flopcast {} --help", name));
    CAPTURE(own.output);
    CHECK(own.status == 0);
    CHECK(contains(own.output.substr(own.output.find("Examples:")), fmt::format("flopcast {}", name)));
  }
  CHECK(run("flopcast --version").output.starts_with(fmt::format("flopcast {}", program_version())));
}

TEST_CASE_METHOD(Desk, "Bad input gives status 2, and names the place, the value and the remedy", "[cli]") {
  const auto [arguments, expected] = GENERATE(table<std::string, std::string>({
      {"", "Usage:"},
      {"simulte s.json", "Did you mean \"simulate\"?"},
      {"simulate", "SCENARIO: missing"},
      {"simulate s.json s.json", "one argument too many"},
      {"simulate --SCENARIO s.json", "--SCENARIO: unknown option"},
      {"check s.json a.log b.log", "\"b.log\" is one argument too many"},
      {"schema s.json", "\"s.json\" is one argument too many"},
      {"compare --vary seed=1,2", "SCENARIO: missing"},
      {"collective s.json", "--op: missing, and it is required. all_reduce"},
      {"sweep s.json", "--vary: missing"},
      {"sweep s.json --vary seed=1,2 --shard 3/2", "--shard: "},
      {"simulate gone.json", "gone.json: cannot open"},
      {"simulate .", "this is a folder"},
      {"simulate -", "<stdin>: the file is empty"},
      {"simulate s.json --exatc", "Did you mean \"--exact\"?"},
      {"simulate s.json --format", "--format"},
      {"simulate s.json --format jsno", "--format: \"jsno\" is not one of the choices. Did you mean \"json\"?"},
      {"simulate s.json --format csv --format json", "Keep one"},
      {"simulate s.json --threads many", "--threads: \"many\" is not a number"},
      {"simulate s.json --set cluster.gpus", "KEY=VALUE"},
      {"simulate s.json --set cluster.gpus=lots", "--set: cluster.gpus: \"lots\" is not a number"},
      {"simulate s.json --set cluster.gpus=1e12", "out of range"},
      {"simulate s.json --set clustre.gpus=8", "--set: clustre: unknown key"},
      {"simulate s.json --set 'cluster.fabric.nic_gbps=400 GB'", "bits or bytes"},
      {"simulate s.json --set cluster.placement=random",
       "Did you mean \"training.placement\" or \"demand.placement\"?"},
      {"simulate s.json --set version=2", "newer format"},
      {"simulate s.json --set extends=s.json", "cycle"},
      {"simulate s.json --set model=null --timeline t.json", "no model"},
      {"simulate s.json --set cluster.powercap=null", "Did you mean \"power_cap_w\"?"},
      {"simulate s.json --set finance.on_demand_usd_per_gpu_hour=2,350", "decimal mark"},
      {"simulate s.json --report gone/r.html", "folder that does not exist"},
      {"simulate s.json --report -", "/dev/stdout"},
      {"simulate s.json --report x --timeline ./x", "also written by --report"},
      {"sweep s.json --vary cluster.gpus=1,024", "thousands separator"},
      {"collective s.json --op all_reduce --bytes 1,048,576", "thousands separator"},
      {"validate s.json", "flopcast simulate s.json"},
      {"init --gpus few", "--gpus: cluster.gpus: \"few\""},
      {"catalog h100", "Did you mean \"h100-sxm\"?"},
  }));
  const Finished outcome = run("flopcast " + arguments);
  CAPTURE(arguments, outcome.errors);
  CHECK(outcome.status == 2);
  CHECK(outcome.output.empty());
  CHECK(contains(outcome.errors, expected));
}

TEST_CASE_METHOD(Desk, "All of a file's errors come at once, each with its line and a caret", "[cli]") {
  write("bad.json", "{\"cluster\": {\n  \"gpu\": \"h10-sxm\",\n  \"gpus\": -1}}");
  const Finished outcome = run("cat bad.json | flopcast simulate -");
  CAPTURE(outcome.errors);
  CHECK(contains(outcome.errors, "<stdin>:2:10: cluster.gpu: \"h10-sxm\" is not in the catalog"));
  CHECK(contains(outcome.errors, "    3 |   \"gpus\": -1}}\n      |           ^\n"));
}

TEST_CASE_METHOD(Desk, "An option may be repeated with the same value, and may come before an operand", "[cli]") {
  CHECK(run("flopcast collective --exact --exact --op broadcast --bytes 8 s.json --op broadcast").status == 0);
}

TEST_CASE_METHOD(Desk, "A problem that only building the fabric finds still has its place in the file", "[cli]") {
  write("bad.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 4096,
    "fabric": {"topology": "leaf-spine", "switch_ports": 16}}})");
  const std::string command = GENERATE("simulate", "fabric", "check", "collective --op all_reduce");
  const Finished outcome = run("flopcast " + command + " bad.json");
  CAPTURE(command, outcome.errors);
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.errors, "bad.json:2:28: cluster.fabric.topology: "));
}

TEST_CASE_METHOD(Desk, "A layout that the batch does not suit is refused with batches that do", "[cli]") {
  const Finished outcome =
      run("flopcast simulate s.json --set cluster.gpus=1472 --set training.global_batch=32 "
          "--set 'training.layout={\"tp\": 8, \"pp\": 8, \"cp\": 1}'");
  CAPTURE(outcome.errors);
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.errors, "23"));
  CHECK(contains(outcome.errors, "46"));
}

TEST_CASE_METHOD(Desk, "A design that cannot work gives status 3 and its report", "[cli]") {
  const Finished outcome = run("flopcast simulate s.json --set model=llama3-405b --set cluster.gpus=1 --format json");
  CHECK(outcome.status == 3);
  CHECK(outcome.at("memory.fits") == Value(false));
  CHECK(contains(outcome.at("findings").brief(), "GiB"));
}

TEST_CASE_METHOD(Desk, "One scenario gives the same bytes however it is given and wherever it runs", "[cli]") {
  write("t.json", R"({"extends": "s.json", "cluster": {"fabric": {"transport": "roce", "nic_gbps": "400Gb/s"}}})");
  const Finished by_file = run("flopcast simulate t.json --format json");
  REQUIRE(by_file.status == 0);
  for (const char* command : {
           "flopcast simulate s.json --set cluster.fabric=roce --set cluster.fabric.nic_gbps=50GB/s",
           "cat t.json | flopcast simulate -",
           "iconv -t UTF-16 t.json | flopcast simulate - --threads 1",
           "cd scenarios; LC_ALL=de_DE.UTF-8 TZ=Asia/Tokyo flopcast simulate ../t.json",
       }) {
    CAPTURE(command);
    CHECK(run(std::string(command) + " --format json").output == by_file.output);
  }
}

TEST_CASE_METHOD(Desk, "A full disk and a closed pipe are reported", "[cli]") {
  const Finished full = run("flopcast simulate s.json >/dev/full");
  CHECK(full.status == 1);
  CHECK(contains(full.errors, "No space left"));
  const Finished closed = run("exec 3> >(:); wait $!; flopcast simulate s.json >&3");
  CHECK(closed.status == 1);
  CHECK(contains(closed.errors, "Broken pipe"));
}

TEST_CASE_METHOD(Desk, "An output file is replaced only by a complete one", "[cli]") {
  write("out/report.html", "the old one");
  const Finished cut_short = run("ulimit -f 1; flopcast simulate s.json --report out/report.html");
  CHECK(cut_short.status == 1);
  CHECK(contains(cut_short.errors, "cannot write out/report.html"));
  CHECK(run("ls -A out; cat out/*").output == "report.html\nthe old one");
  CHECK(run("flopcast simulate s.json --report out/report.html").status == 0);
  CHECK(contains(read_text(path("out/report.html")), "</html>"));
}

TEST_CASE_METHOD(Desk, "An output that leads to standard output joins the log that is there", "[cli]") {
  const Finished outcome = run("echo earlier >log; flopcast fabric s.json --slurm /dev/stdout >>log; cat log");
  for (const char* part : {"earlier\n", "SwitchName=", "isection"}) CHECK(contains(outcome.output, part));
}

TEST_CASE_METHOD(Desk, "Spare nodes are in the cable list", "[cli]") {
  const auto cables = [&](int spares) {
    const std::string settings = " --set cluster.gpus=32 --set reliability.spare_nodes=" + std::to_string(spares);
    REQUIRE(run("flopcast fabric s.json --cables cables.csv" + settings).status == 0);
    return std::ranges::count(read_text(path("cables.csv")), '\n');
  };
  // All are on one switch, with eight NICs each.
  CHECK(cables(2) - cables(0) == 2 * 8);
}

TEST_CASE_METHOD(Desk, "A starter works, and uncommenting its lines changes nothing", "[cli]") {
  const std::string flags =
      GENERATE("", "--gpus 1", "--gpu l40s --gpus 16 --transport tcp", "--model none --set finance.years=5");
  CAPTURE(flags);
  const std::string simulate = " | flopcast simulate - --format json";
  const Finished as_written = run("flopcast init " + flags + " | tee a.json" + simulate);
  REQUIRE(as_written.status == 0);
  CHECK(run("flopcast init --format json " + flags + simulate).output == as_written.output);
  const Finished uncommented = run(R"(sed 's|^\( *\)// "|\1"|' a.json)" + simulate);
  for (const char* key : {"step.time_s", "run.days.p50", "cost.options.buy.present_cost_usd"}) {
    CHECK(uncommented.at(key).number() == Approx(as_written.at(key).number()));
  }
}

TEST_CASE_METHOD(Desk, "simulate writes a workbook and a timeline", "[cli]") {
  const Finished outcome = run("flopcast simulate s.json --workbook w.xlsx --timeline t.json >/dev/null && cat t.json");
  CHECK_FALSE(outcome.at("traceEvents").items().empty());
  CHECK(run("head -c 2 w.xlsx").output == "PK");
}

TEST_CASE_METHOD(Desk, "The catalog shows a figure's source, and a user's own parts", "[cli]") {
  CHECK(contains(run("flopcast catalog").output, "llama3-405b"));
  CHECK(contains(run("flopcast catalog show H100_SXM --format csv").output, "gpus,h100-sxm,tdp_w,700,datasheet,20"));
  write("own.json", R"({"gpus": {"mine": {"base": "h100-sxm", "price_usd": 12345}}})");
  CHECK(contains(run("flopcast catalog gpus --catalog own.json").output, "12345"));
  CHECK(run("flopcast simulate s.json --set catalog=own.json --set cluster.gpu=mine").status == 0);
}

TEST_CASE_METHOD(Desk, "The schema and the reference describe the declared fields", "[cli]") {
  const Finished schema = run("flopcast schema");
  CHECK(schema.at("properties.cluster.anyOf.0.properties.gpus.anyOf.0.minimum") == Value(1));
  CHECK(schema.at("anyOf.1.properties.cluster.required") == Value::list({"gpu"}));
  CHECK(contains(run("flopcast schema --format text").output, "| `nic_gbps` | number, at least 1"));
}

}  // namespace
}  // namespace flopcast::core
