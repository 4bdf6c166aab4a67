#include "engine/io/deploy/deploy_files.hpp"

#include <fmt/core.h>

#include "engine/io/deploy/kubernetes_files.hpp"
#include "engine/io/deploy/order_files.hpp"
#include "engine/io/deploy/slurm_files.hpp"
#include "engine/io/json/json.hpp"
#include "engine/io/scenario/scenario_writer.hpp"
#include "models/base/format.hpp"
#include "models/scenario/resolved.hpp"
#include "models/schema/field.hpp"

namespace flopcast::core {
namespace {

std::string nccl_conf(const std::vector<NcclAssumption>& settings) {
  std::string text =
      "# What the simulation assumed. NCCL reads /etc/nccl.conf. Fill in the lines that are commented out.\n";
  for (const auto& [name, value, reason] : settings)
    text += fmt::format("\n# {}\n{}{}={}\n", reason, value.empty() ? "#" : "", name, value);
  return text;
}

// On one line, with nothing that Markdown or its HTML would act on.
std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\`*_[]<>&#|~$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return escaped;
}

std::string acceptance_md(const std::string& title, const Installation& installation) {
  std::string text = fmt::format(
      "# Acceptance tests: {}\n\nRun them in order, since each rests on those before it. The marks come from the "
      "simulation.\n",
      markdown_text(title));
  const std::vector<AcceptanceStep>& steps = installation.acceptance.steps;
  for (int number = 1; const AcceptanceStep& step : steps) {
    text += fmt::format("\n## {}. {}\n\n{}\n\n", number++, markdown_text(step.title), markdown_text(step.how));
    if (&step == &steps.back() && installation.acceptance.training)
      text += "```text\n" + reference_job_text(installation) + "\n```\n\n";
    text += "```sh\n" + joined(step.commands, "\n") + "\n```\n";
    if (step.mark) text += fmt::format("\n**Pass:** {}\n", pass_mark_text(*step.mark));
  }
  return text;
}

// With the job as it was simulated, since a log need not state it.
Value reference_scenario(const Installation& installation) {
  Document document = installation.reference->document;
  if (const std::optional<TrainingResult>& simulated = installation.acceptance.training) {
    const Training& job = installation.reference->scenario.training;
    document.set("training.seq_len", job.seq_len);
    document.set("training.global_batch", job.global_batch);
    document.set("training.layout", to_value(request_for(simulated->layout)));
  }
  return document.own;
}

}  // namespace

std::vector<DeployFile> deploy_files(const Resolved& resolved, const Installation& installation) {
  const Scenario& scenario = resolved.scenario;
  const InstalledPools& pools = installation.scheduled;
  return {
      {"bom.csv", "The bill of materials. With prices filled in, it is a finance.quote", bom_csv(installation.order)},
      {"racks.csv", "Each device's rack and position, and each rack's circuits", racks_csv(*installation.ordered)},
      {"cables.csv", "Each cable's ends, medium and length", cables_csv(*installation.ordered, false)},
      {"slurm.conf", "Slurm's nodes and partitions", slurm_conf(scenario.name, pools, scenario.demand.scheduler)},
      {"gres.conf", "Their GPUs", gres_conf(pools)},
      {"topology.conf", "Their switches or blocks", topology_conf(pools)},
      {"nccl.conf", "The settings that the simulation assumed", nccl_conf(installation.nccl)},
      {"kueue.yaml", "Kueue's topology, and the teams' quotas", kueue_yaml(installation, scenario.demand)},
      {"raycluster.yaml", "A KubeRay cluster", raycluster_yaml(scenario.name, pools)},
      {"label-nodes.sh", "The node labels that those two select", node_labels_script(pools)},
      {"acceptance.md", "Tests in order, with commands and pass marks", acceptance_md(scenario.name, installation)},
      {reference_scenario_file, "The scenario that those tests are checked against",
       json_text(portable(reference_scenario(installation)))}};
}

}  // namespace flopcast::core
