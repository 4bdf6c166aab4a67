#include "cli/command.hpp"
#include "engine/io/writers/fabric_exports.hpp"
#include "engine/present/report/fabric_page.hpp"
#include "engine/study/fabric/fabric_findings.hpp"
#include "engine/study/site/site_study.hpp"
#include "models/fabric/topology.hpp"
#include "models/scenario/scenario.hpp"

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
  const Scenario scenario = invocation.scenario();
  const FabricSummary fabric = summarize_fabric(scenario.cluster, needs_storage_network(scenario));
  export_fabric(scenario.cluster, invocation);
  Findings findings = fault_findings(scenario.cluster, invocation.context());
  std::ranges::move(design_findings(scenario.cluster, fabric), std::back_inserter(findings));
  return invocation.print(fabric_answer(scenario, fabric, findings));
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
