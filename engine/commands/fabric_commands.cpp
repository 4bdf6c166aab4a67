#include "engine/commands/handlers.hpp"
#include "engine/io/deploy/order_files.hpp"
#include "engine/io/deploy/slurm_files.hpp"
#include "engine/io/writers/fabric_exports.hpp"
#include "engine/present/collective_answer.hpp"
#include "engine/present/report/fabric_page.hpp"
#include "engine/study/stage_inputs.hpp"
#include "models/fabric/topology.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

std::map<FabricFile, std::string> fabric_files_of(const Scenario& scenario, const std::vector<FabricFile>& wanted) {
  if (wanted.empty()) return {};
  const auto installed = installed_pool(scenario, 0);
  std::map<FabricFile, std::string> files;
  for (const FabricFile file : wanted) {
    files[file] = file == FabricFile::slurm     ? topology_conf({installed})
                  : file == FabricFile::cables  ? cables_csv(*installed, true)
                  : file == FabricFile::graphml ? graphml(installed->pool, installed->fabric_plane())
                                                : graphviz_dot(installed->fabric_plane());
  }
  return files;
}

}  // namespace

Outcome handle(const CollectiveTableRequest& request, Context& context) {
  CollectiveRequest collective = request.collective;
  if (collective.sizes.empty()) collective.sizes = usual_sizes(collective.exact ? 64 : 2);
  const Resolved& resolved = *request.scenario;
  return {collective_answer(resolved, study_collective(fabric_input(resolved.scenario), collective, context)),
          request.scenario};
}

Outcome handle(const FabricRequest& request, Context& context) {
  const Resolved& resolved = *request.scenario;
  PoolInput input = pool_input(resolved.scenario, resolved.scenario.cluster);
  input.idle = true;
  const PoolResult pool = study_pool(input, context);
  return {.answer = fabric_answer(resolved, pool),
          .scenario = request.scenario,
          .fabric_files = fabric_files_of(resolved.scenario, request.files)};
}

}  // namespace flopcast::core
