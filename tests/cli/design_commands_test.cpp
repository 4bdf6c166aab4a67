#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "tests/cli/shell.hpp"
#include "tests/support/catch.hpp"

namespace flopcast::core {
namespace {

struct Office : Shell {
  Office() {
    write("site/base.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 16}, "model": "llama3-1b",
      "catalog": "parts.json", "training": {"layout": {"tp": 1, "pp": 1, "cp": 1, "micro_batch": 1}}})");
    write("site/parts.json", "{}");
    write("s.json", R"({"extends": "site/base.json"})");
  }

  const std::string grid = " s.json --vary cluster.gpus=8,16,32 --vary seed=1,2";
};

}  // namespace

TEST_CASE_METHOD(Office, "A planned design simulates to the same figures, printed or saved", "[cli][plan]") {
  const Finished planned = run("flopcast plan s.json --set plan.deadline_days=0.1 --format json --save out");
  REQUIRE(planned.status == 0);
  write("elsewhere/best.json", json_text(planned.at("designs.0.scenario")));
  const std::string file = GENERATE("elsewhere/best.json", "out/design-1.json");
  const Finished again = run("flopcast simulate --format json " + file);
  CHECK(again.status == 0);
  CHECK(again.at("run.days.p90") == planned.at("designs.0.days"));
  CHECK(again.at("cost.capex_usd") == planned.at("designs.0.capex_usd"));
  CHECK(again.at("power.peak_kw") == planned.at("designs.0.peak_kw"));
}

TEST_CASE_METHOD(Office, "No plan gives status 3, and the relaxation that it names gives one", "[cli][plan]") {
  const std::string command = "flopcast plan s.json --format json --set plan.deadline_days=0.1 --set plan.max_kw=";
  const Finished none = run(command + "15");
  CHECK(none.status == 3);
  CHECK(none.at("designs").items().empty());
  const double needed = none.at("relaxations.1.needs").members().at(0).value.number();
  CHECK(run(command + std::to_string(needed + 0.001)).status == 0);
  CHECK(run(command + std::to_string(needed - 0.001)).status == 3);
}

TEST_CASE_METHOD(Office, "The batch script's shards join into the rows of a single run", "[cli][sweep]") {
  run("for task in 1 2 3 4; do SLURM_ARRAY_TASK_ID=$task SLURM_ARRAY_TASK_COUNT=4 bash '" FLOPCAST_SOURCE_DIR
      "/scripts/sweep.sbatch' rows" +
      grid + "; done");
  const Finished joined = run("head -qn1 rows/shard-*.csv | head -n1; tail -qn+2 rows/shard-*.csv | sort -t, -k1,1n");
  const Finished whole = run("flopcast sweep --format csv" + grid);
  CHECK(contains(whole.output, "\n6,32,2,"));
  CHECK(joined.output == whole.output);
}

TEST_CASE_METHOD(Office, "A sweep that could not write its file resumes from the rows that it kept", "[cli][sweep]") {
  const std::string command = "flopcast sweep --output rows.csv" + grid;
  REQUIRE(run(command + " --workbook /dev/full").status == 1);
  const Finished resumed = run("head -n3 rows.csv.partial > cut; mv cut rows.csv.partial; " + command);
  CHECK(contains(resumed.errors, "Resuming after 2 of 6 rows"));
  CHECK(read_text(path("rows.csv")) == run("flopcast sweep --format csv" + grid).output);
  CHECK(run("test -e rows.csv.partial").status == 1);
}

TEST_CASE_METHOD(Office, "A sweep does not resume from rows that rest on a file since changed", "[cli][sweep]") {
  const std::string command = "flopcast sweep --output rows.csv" + grid;
  REQUIRE(run(command + " --workbook /dev/full").status == 1);
  write("site/parts.json", R"({"gpus": {"h100-sxm": {"price_usd": 1}}})");
  CHECK(contains(run(command).errors, "have since changed"));
}

// The sweep is far too long to end first, and its first row shows that it has begun.
TEST_CASE_METHOD(Office, "Ctrl-C stops a sweep in good order, with its rows kept", "[cli][sweep]") {
  const Finished outcome = run(R"sh(set -m
    flopcast sweep s.json --output rows.csv --vary seed=$(seq -s, 300) --vary training.seq_len=$(seq -s, 1024 8 3000) &
    until [ "$(cat rows.csv.partial 2>/dev/null | wc -l)" -gt 1 ] || ! kill -0 $!; do sleep 0.01; done
    kill -INT $!; wait $!)sh");
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.errors, "The same command resumes"));
  CHECK(run("test -s rows.csv.partial && test ! -e rows.csv").status == 0);
}

TEST_CASE_METHOD(Shell, "A quote for one GPU does not price another", "[compare]") {
  write("quote.csv", "item,quantity,unit price\nHGX H100 server,4,250000\n");
  write("s.json", R"({"cluster": {"gpu": "h100-sxm", "gpus": 32}})");
  const std::string sweep = "flopcast sweep s.json --format json --vary cluster.gpu=h100-sxm,b200";
  const Finished listed = run(sweep), quoted = run(sweep + " --set finance.quote=quote.csv");
  CHECK(quoted.at("rows.0.capex_usd").number() != listed.at("rows.0.capex_usd").number());
  CHECK(quoted.at("rows.1.capex_usd").number() == listed.at("rows.1.capex_usd").number());
}

TEST_CASE_METHOD(Office, "No output may replace a file that the command reads", "[cli]") {
  write("jobs.csv", "submit_time,duration,gpus\n0,60,1\n");
  const std::string arguments =
      GENERATE("simulate s.json --report ./s.json", "simulate s.json --report site/base.json",
               "fabric s.json --dot site/parts.json", "simulate s.json --set demand.trace=jobs.csv --workbook jobs.csv",
               "sweep s.json --vary demand.trace=jobs.csv --output jobs.csv",
               "calibrate jobs.csv --scenario s.json --output s.json", "simulate - --timeline s.json < s.json",
               "calibrate jobs.csv --scenario - --output s.json < s.json",
               "simulate s.json --set demand.trace=- --report jobs.csv < jobs.csv");
  const Finished outcome = run("flopcast " + arguments);
  CAPTURE(arguments, outcome.errors);
  CHECK(outcome.status == 2);
  CHECK(contains(outcome.errors, "also an input"));
}

}  // namespace flopcast::core
