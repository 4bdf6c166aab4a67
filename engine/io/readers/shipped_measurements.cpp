#include "engine/io/readers/shipped_measurements.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/io/readers/measurement_files.hpp"
#include "engine/io/readers/scenario_table.hpp"
#include "engine/io/scenario/embedded_catalog.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

TableSource shipped(std::string_view name) {
  const std::vector<EmbeddedFile> files = embedded_measurements();
  return {fmt::format("<measurements {}>", name),
          std::make_shared<std::string>(std::ranges::find(files, name, &EmbeddedFile::name)->text)};
}

void add_collectives(std::vector<Measurement>& all) {
  enum { curve, source, nodes, collective, algorithm, in_network, bytes, time };
  ScenarioTable table(shipped("collectives.csv"), {{{"curve"}},
                                                   {{"source"}},
                                                   {{"nodes"}},
                                                   {{"collective"}},
                                                   {{"algorithm"}},
                                                   {{"in_network"}},
                                                   {{"bytes"}},
                                                   {{"time_us"}}});
  while (table->next()) {
    if (all.empty() || all.back().id != table->text(curve)) {
      Document document = table.row({});
      document.set("cluster.gpus", *table->number(nodes) * document.own.at_path("cluster.gpus_per_node")->number());
      if (!table->blank(in_network)) document.set("cluster.fabric.in_network_reduction", true);
      all.push_back({std::string(table->text(curve)), std::string(table->text(source)), document});
    }
    const Call call{named<Collective>(table->text(collective)).value(), *table->number(bytes) * units::byte,
                    named<Algorithm>(table->text(algorithm)).value()};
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
  add_kernels(all, "gemm", "precision m n k time_us",
              [](std::string_view precision, auto at, std::vector<Datum>& data) {
                data.push_back(
                    {Measured::kernel, at(5) * us, Gemm{at(2), at(3), at(4), 1, named<Precision>(precision).value()}});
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

std::vector<Measurement> shipped_measurements() {
  std::vector<Measurement> all = read_runs(shipped("runs.csv"), {}).runs;
  add_collectives(all);
  add_all_kernels(all);
  return all;
}

}  // namespace flopcast::core
