#include "engine/io/measurement_files.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <filesystem>

#include "engine/io/embedded_catalog.hpp"
#include "engine/io/json.hpp"
#include "engine/io/nccl_log.hpp"
#include "engine/io/table_reader.hpp"
#include "models/base/spelling.hpp"
#include "models/scenario.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

// A table whose columns are scenario keys, by their last word, beside some figures.
class ScenarioTable {
 public:
  ScenarioTable(const TableSource& source, std::vector<TableColumn> figures, std::vector<std::string> keys)
      : first_key_(count_of(figures)), keys_(std::move(keys)), table_(source, with_keys(std::move(figures))) {}

  TableReader* operator->() { return &table_; }

  Document row(Document document) {
    for (int i = 0; i < count_of(keys_); ++i) {
      const int column = first_key_ + i;
      const std::string& key = keys_[i];
      const std::string text(table_.text(column));
      const bool unused_fabric =
          key.starts_with("cluster.fabric") && (text == "0" || (key.ends_with("transport") && folded(text) == "none"));
      // Beside a shape, the model's column is only a label.
      const bool label = key == "model" && !table_.blank(column + 1);
      if (text.empty() || unused_fabric || label || (table_.blank(column) && folded(text) != "none")) continue;
      const FieldType type = Scenario::record().at_path(key)->type;
      Value value = type == FieldType::integer  ? Value(table_.whole_number(column))
                    : type == FieldType::number ? Value(table_.number(column))
                                                : Value(text);
      value.origin = table_.origin(column);
      document.set(key, std::move(value));
    }
    document.own.origin = table_.row_origin();
    return document;
  }

  // In base units. A measured figure must be above zero.
  std::optional<double> figure(int column, double unit) {
    const std::optional<double> number = table_.number(column);
    if (number && *number <= 0) table_.refuse(column, "is not above zero. Give the measured figure.");
    return number ? std::optional(*number * unit) : std::nullopt;
  }

 private:
  std::vector<TableColumn> with_keys(std::vector<TableColumn> columns) const {
    for (const std::string& key : keys_) columns.push_back({{key.substr(key.rfind('.') + 1)}});
    return columns;
  }

  int first_key_;
  std::vector<std::string> keys_;
  TableReader table_;
};

std::vector<std::string> keys_under(std::initializer_list<std::pair<std::string, std::string_view>> sections) {
  std::vector<std::string> keys;
  for (const auto& [section, words] : sections) {
    for (const auto& word : split(words, ' ')) keys.push_back(section + std::string(word));
  }
  return keys;
}

constexpr std::string_view machine_words =
    "gpu gpus gpus_per_node scale_up_domain power_cap_w fabric.transport fabric.nic_gbps fabric.nics_per_node";

TableSource shipped(std::string_view name) {
  const std::vector<EmbeddedFile> files = embedded_measurements();
  return {fmt::format("<measurements {}>", name),
          std::make_shared<std::string>(std::ranges::find(files, name, &EmbeddedFile::name)->text)};
}

template <Choice Enum>
Enum spelled(std::string_view word) {
  const auto words = names_of(Enum{});
  return static_cast<Enum>(std::ranges::find(words, word) - words.begin());
}

void add_collectives(std::vector<Measurement>& all) {
  enum { curve, source, nodes, collective, algorithm, in_network, bytes, time };
  ScenarioTable table(shipped("collectives.csv"),
                      {{{"curve"}},
                       {{"source"}},
                       {{"nodes"}},
                       {{"collective"}},
                       {{"algorithm"}},
                       {{"in_network"}},
                       {{"bytes"}},
                       {{"time_us"}}},
                      keys_under({{"cluster.", machine_words}}));
  while (table->next()) {
    if (all.empty() || all.back().id != table->text(curve)) {
      Document document = table.row({});
      document.set("cluster.gpus", *table->number(nodes) * document.own.at_path("cluster.gpus_per_node")->number());
      if (!table->blank(in_network)) document.set("cluster.fabric.in_network_reduction", true);
      all.push_back({std::string(table->text(curve)), std::string(table->text(source)), document});
    }
    const Call call{spelled<Collective>(table->text(collective)), *table->number(bytes) * units::byte,
                    spelled<Algorithm>(table->text(algorithm))};
    all.back().data.push_back(collective_datum(call, *table->number(time) * units::microsecond));
  }
}

// Gathers each GPU's rows into one measurement. `add` gets the second column as a word, and any as a number.
template <class Add>
void add_kernels(std::vector<Measurement>& all, const std::string& name, std::string_view columns, Add add) {
  std::vector<TableColumn> wanted = {{{"gpu"}}};
  for (const auto& column : split(columns, ' ')) wanted.push_back({{std::string(column)}});
  TableReader table(shipped(name + ".csv"), wanted);
  while (table.next()) {
    const std::string id = fmt::format("{} {}", table.text(0), name);
    if (std::ranges::find(all, id, &Measurement::id) == all.end()) {
      all.push_back({id, name, {Value::object({{"cluster", Value::object({{"gpu", table.text(0)}, {"gpus", 1}})}})}});
    }
    add(
        table.text(1), [&table](int column) { return *table.number(column); },
        std::ranges::find(all, id, &Measurement::id)->data);
  }
}

constexpr double us = units::microsecond.base();

void add_all_kernels(std::vector<Measurement>& all) {
  add_kernels(
      all, "gemm", "precision m n k time_us", [](std::string_view precision, auto at, std::vector<Datum>& data) {
        data.push_back({Measured::kernel, at(5) * us, Product{at(2), at(3), at(4), 1, spelled<Precision>(precision)}});
      });
  add_kernels(
      all, "attention", "kernel batch heads kv_heads head_dim seq_len forward_us backward_us",
      [](std::string_view kernel, auto at, std::vector<Datum>& data) {
        const AttentionShape shape{at(2), at(3), at(4), at(5), at(5), at(6), (at(6) + 1) / 2};
        data.push_back({Measured::kernel, at(7) * us, AttentionCall{shape, Pass::forward, kernel == "flash2"}});
        data.push_back({Measured::kernel, at(8) * us, AttentionCall{shape, Pass::backward, kernel == "flash2"}});
      });
  add_kernels(all, "elementwise", "bytes_moved time_us",
              [](std::string_view /*word*/, auto at, std::vector<Datum>& data) {
                data.push_back({Measured::kernel, at(2) * us, at(1) * units::byte});
              });
}

}  // namespace

std::vector<Measurement> read_runs(const TableSource& source, const Document& base) {
  enum { time, id, from, quality, memory, memory_kind, watts };
  ScenarioTable table(
      source,
      {{{"step_time_s", "step_time", "time_s"}, true},
       {{"id"}},
       {{"source"}},
       {{"quality"}},
       {{"peak_memory_gib"}},
       {{"memory_kind"}},
       {{"gpu_watts"}}},
      keys_under({{"cluster.", machine_words},
                  {"", "model model.layers"},
                  {"model.",
                   "hidden ffn_hidden heads kv_heads head_dim vocab mlp tied_embeddings experts experts_per_token "
                   "expert_ffn_hidden shared_experts"},
                  {"training.", "stack stack.year stack.tp_overlap precision attention seq_len global_batch"},
                  {"training.layout.", "micro_batch tp pp vpp cp ep etp zero sequence_parallel recompute"}}));
  const std::string file = std::filesystem::path(source.path).filename().string();
  std::vector<Measurement> runs;
  while (table->next()) {
    if (folded(table->text(quality)) == "c") continue;
    Measurement run{table->blank(id) ? fmt::format("line {}", table->row_origin().line) : std::string(table->text(id)),
                    table->blank(from) ? file : std::string(table->text(from)), table.row(base)};
    if (table->blank(time)) table->refuse(time, "is blank. Give the measured step time in seconds.");
    if (const auto seconds = table.figure(time, 1)) run.data.push_back({Measured::step_time, *seconds});
    // What the allocator has reserved says more about its history than about the job.
    const bool allocated = !table->has(memory_kind) || folded(table->text(memory_kind)) == "allocated";
    if (const auto bytes = table.figure(memory, units::gib.base()); bytes && allocated)
      run.data.push_back({Measured::memory, *bytes});
    if (const auto power = table.figure(watts, 1)) run.data.push_back({Measured::power, *power});
    runs.push_back(std::move(run));
  }
  if (runs.empty()) throw InputError("", "holds no runs. Add a row for each measured run.", table->header_origin());
  return runs;
}

std::vector<Measurement> read_logged_collectives(const std::string& path, const Scenario& scenario) {
  const std::string file = std::filesystem::path(path).filename().string();
  std::vector<Measurement> tests;
  for (const MeasuredSweep& sweep : read_nccl_log(path)) {
    const std::optional<Collective> collective = collective_of(sweep);
    if (!collective || sweep.points.empty()) continue;
    tests.push_back({fmt::format("{}:{} {}", file, sweep.line, sweep.op), file, as_tested(scenario, sweep)});
    for (const MeasuredPoint& point : sweep.points)
      tests.back().data.push_back(collective_datum({*collective, point.bytes}, point.time));
  }
  if (tests.empty()) throw InputError(path, "has no test of a collective that is simulated. Run all_reduce_perf.");
  return tests;
}

std::vector<Measurement> shipped_measurements() {
  std::vector<Measurement> all = read_runs(shipped("runs.csv"), {});
  add_collectives(all);
  add_all_kernels(all);
  return all;
}

Catalog unfitted_catalog() {
  Catalog catalog;
  for (const auto& [name, text] : embedded_catalog()) {
    if (name != "fitted.json") catalog.add(parse_json(text, fmt::format("<catalog {}>", name)));
  }
  return catalog;
}

}  // namespace flopcast::core
