#include "engine/io/readers/measurement_files.hpp"

#include <fmt/core.h>
#include <filesystem>

#include "engine/io/files/text_file.hpp"
#include "engine/io/readers/scenario_table.hpp"
#include "engine/study/check/as_tested.hpp"
#include "engine/study/check/logged_job.hpp"
#include "engine/study/check/step_times.hpp"
#include "models/base/spelling.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

std::optional<double> above_zero(ScenarioTable& table, int column, std::optional<double> figure) {
  if (figure && *figure <= 0) table->refuse(column, "is not above zero. Give the measured figure.");
  return figure;
}

// A step time says nothing without these, and their defaults would only be guesses.
void require_batch(ScenarioTable& table, const Document& run) {
  const Value given = run.merged();
  for (const std::string key : {"seq_len", "global_batch"}) {
    if (given.at_path("training." + key) == nullptr && !table->row_refused())
      table->refuse_row(fmt::format("this run has no {0}. Add a column {0}, or give training.{0} in --scenario.", key));
  }
}

std::vector<Measurement> measured_collectives(const std::vector<MeasuredSweep>& log, const std::string& file,
                                              const Resolved& resolved) {
  std::vector<Measurement> tests;
  for (const MeasuredSweep& sweep : log) {
    const std::optional<Collective> collective = named<Collective>(sweep.op);
    if (!collective || sweep.points.empty()) continue;
    tests.push_back({fmt::format("{}:{} {}", file, sweep.line, sweep.op), file, as_tested(resolved, sweep)});
    for (const MeasuredPoint& point : sweep.points)
      tests.back().data.push_back(collective_datum({*collective, point.bytes}, point.time));
  }
  return tests;
}

std::vector<Measurement> measured_serving(const std::vector<ServingBenchmark>& log, const std::string& file,
                                          const Resolved& resolved) {
  std::vector<Measurement> tests;
  for (const ServingBenchmark& test : log) {
    tests.push_back({fmt::format("{}:{}", file, test.origin.line), file, as_tested(resolved, test)});
    std::vector<Datum>& data = tests.back().data;
    data.push_back({Measured::throughput, test.output_token_rate.base(), ServingProbe{}});
    if (test.tpot.mean) data.push_back({Measured::tpot, test.tpot.mean->base(), ServingProbe{}});
    if (test.ttft.mean) data.push_back({Measured::ttft, test.ttft.mean->base(), ServingProbe{}});
  }
  return tests;
}

LoggedMeasurements measured_training(const std::vector<LoggedRun>& log, const std::string& file,
                                     const Resolved& resolved) try {
  LoggedMeasurements result;
  for (const LoggedRun& run : log) {
    LoggedJob job = logged_job(resolved, run);
    // `check` gives these as causes, but a fit would blame the kernels for the time that they cost.
    if (run.settings.tp_overlap == false) job.document.set("training.stack.tp_overlap", false);
    if (run.settings.gradient_overlap == false) {
      job.document.set("training.stack.gradient_overlap", false);
      job.document.set("training.stack.weight_overlap", false);
    }
    const Resolved as_run = resolve(job.document, *resolved.library);
    const Machine& cluster = as_run.scenario.cluster;
    const Training& training = as_run.scenario.training;
    if (run.uses_sockets && cluster.fabric.transport.rdma != RdmaOver::other &&
        training.gpus > cluster.scale_up_domain) {
      throw InputError(
          "cluster.fabric.transport",
          fmt::format("is {}, but in {} NCCL ran over TCP sockets. Mend that and run the job again, or give tcp.",
                      cluster.fabric.transport.name, file));
    }
    // A fit would blame the hardware for all that a guessed layout gains.
    if (!training.layout.tp || !training.layout.pp) {
      throw InputError("training.layout",
                       fmt::format("needs tp and pp, since {} does not state them. Give them as the job ran.", file));
    }
    Measurement measured{fmt::format("{}:{}", file, run.origin.line), file, job.document};
    measured.data.push_back({Measured::step_time, step_times(run, training).median.base()});
    if (run.peak_allocated) measured.data.push_back({Measured::memory, run.peak_allocated->base()});
    if (!job.differences.empty())
      result.remarks.push_back(
          fmt::format("{}: the job is taken as it ran, with {}.", measured.id, job.differences_text()));
    result.measurements.push_back(std::move(measured));
  }
  return result;
} catch (const InputError& error) {
  throw resolved.document.located(error);
}

}  // namespace

RunTable read_runs(const TableSource& source, const Document& base) {
  enum { time, id, from, quality, memory, memory_kind, watts };
  ScenarioTable table(
      source,
      {{{"step_time_s", "step_time", "step_time_ms", "time_s"}, true},
       {{"id"}},
       {{"source"}},
       {{"quality"}},
       {{"peak_memory_gib"}},
       {{"memory_kind"}},
       {{"gpu_watts"}}},
      {{"", "model model.layers"},
       {"model.",
        "hidden ffn_hidden heads kv_heads head_dim vocab mlp tied_embeddings experts experts_per_token "
        "expert_ffn_hidden shared_experts mtp_layers"},
       {"training.",
        "stack stack.year stack.tp_overlap stack.moe_dispatch stack.dispatch_overlap stack.cuda_graphs method "
        "lora_rank lora_targets precision attention attention_precision seq_len document_tokens global_batch "
        "expert_imbalance placement "
        "rank_order schedule shard_gpus"},
       {"training.layout.", "micro_batch tp pp vpp cp ep etp zero sequence_parallel recompute recompute_layers"}});
  const std::string file = std::filesystem::path(source.path).filename().string();
  std::vector<Measurement> runs;
  while (table->next()) {
    Measurement run{table->blank(id) ? fmt::format("line {}", table->row_origin().line) : std::string(table->text(id)),
                    table->blank(from) ? file : std::string(table->text(from)), table.row(base)};
    if (table->blank(time)) table->refuse(time, "is blank. Give the measured step time in seconds.");
    require_batch(table, run.scenario);
    const std::optional<Seconds> step = table->duration(time);
    if (const auto seconds = above_zero(table, time, step ? std::optional(step->base()) : std::nullopt))
      run.data.push_back({Measured::step_time, *seconds});
    // What the allocator has reserved says more about its history than about the job.
    const bool allocated = !table->has(memory_kind) || normalized(table->text(memory_kind)) == "allocated";
    if (const auto gib = above_zero(table, memory, table->number(memory)); gib && allocated)
      run.data.push_back({Measured::memory, *gib * units::gib.base()});
    if (const auto power = above_zero(table, watts, table->number(watts)))
      run.data.push_back({Measured::power, *power});
    run.guessed = normalized(table->text(quality)) == "c";
    runs.push_back(std::move(run));
  }
  if (runs.empty()) throw InputError("", "holds no runs. Add a row for each measured run.", table->header_origin());
  return {std::move(runs), table->unused_headings()};
}

LoggedMeasurements logged_measurements(const TestLog& log, const std::string& path, const Resolved& resolved) {
  const std::string file = std::filesystem::path(shown_path(path)).filename().string();
  if (!log.training.empty()) return measured_training(log.training, file, resolved);
  if (!log.serving.empty()) return {measured_serving(log.serving, file, resolved)};
  std::vector<Measurement> tests = measured_collectives(log.collectives, file, resolved);
  if (tests.empty()) throw InputError(path, "has no test of a collective that is simulated. Run all_reduce_perf.");
  return {std::move(tests)};
}

}  // namespace flopcast::core
