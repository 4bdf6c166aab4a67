#include "cli/command.hpp"
#include "engine/io/writers/fabric_exports.hpp"
#include "engine/present/report/fabric_page.hpp"
#include "engine/study/stage_inputs.hpp"
#include "models/fabric/topology.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

void export_fabric(const Machine& machine, Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const Topology topology(machine);
  if (arguments.has("slurm")) invocation.save("slurm", slurm_topology(topology));
  if (!arguments.has("cables") && !arguments.has("graphml") && !arguments.has("dot")) return;
  const CableList wiring = cable_list(machine, topology);
  if (arguments.has("cables")) invocation.save("cables", cable_list_csv(machine, wiring));
  if (arguments.has("graphml")) invocation.save("graphml", graphml(machine, wiring));
  if (arguments.has("dot")) invocation.save("dot", graphviz_dot(wiring));
}

ExitStatus run_fabric(Invocation& invocation) {
  const Resolved resolved = invocation.scenario();
  PoolInput input = pool_input(resolved.scenario, resolved.scenario.cluster);
  input.idle = true;
  const PoolResult pool = study_pool(input, invocation.context());
  export_fabric(input.machine, invocation);
  return invocation.print(fabric_answer(resolved, pool.fabric, pool.findings));
}

}  // namespace

Command fabric_command() {
  return {.name = "fabric",
          .summary = "Switches, cables, optics, bisection and cost, with exports for the installers.",
          .details = "The storage and management networks are counted apart, and are not in the exports.",
          .scenarios = Times::once,
          .options = {output_option("cables", "FILE", "Write the port-to-port cable list, as CSV."),
                      output_option("graphml", "FILE", "Write the graph as GraphML."),
                      output_option("dot", "FILE", "Write it for Graphviz."),
                      output_option("slurm", "FILE", "Write Slurm's topology.conf.")},
          .examples = {"flopcast fabric cluster.json --cables cables.csv --slurm topology.conf"},
          .run = run_fabric};
}

}  // namespace flopcast::core
