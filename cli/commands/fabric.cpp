#include "cli/command.hpp"

namespace flopcast::core {
namespace {

ExitStatus run_fabric(Invocation& invocation) {
  std::vector<FabricFile> files;
  for (const std::string_view option : names_of(FabricFile{})) {
    if (invocation.arguments.has(option)) files.push_back(*named<FabricFile>(option));
  }
  const Outcome outcome = invocation.run(FabricRequest{invocation.scenario(), files});
  for (const auto& [file, text] : outcome.fabric_files) invocation.save(name_of(file), text);
  return invocation.print(outcome.answer);
}

}  // namespace

Command fabric_command() {
  return {.name = "fabric",
          .summary = "Switches, cables, optics, bisection and cost, with exports for the installers.",
          .details =
              "The exports have the compute fabric alone, and the graphs one plane of it. deploy cables every network.",
          .scenarios = Times::once,
          .options = {output_option("cables", "FILE", "Write the port-to-port cable list, as CSV."),
                      output_option("graphml", "FILE", "Write the graph as GraphML."),
                      output_option("dot", "FILE", "Write it for Graphviz."),
                      output_option("slurm", "FILE",
                                    "Write Slurm's topology.conf: a tree, or blocks for racks that share NVLink.")},
          .examples = {"flopcast fabric cluster.json --cables cables.csv --slurm topology.conf"},
          .run = run_fabric};
}

}  // namespace flopcast::core
