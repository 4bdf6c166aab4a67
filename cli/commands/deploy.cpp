#include <fmt/core.h>
#include <filesystem>

#include "cli/design_options.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

ExitStatus run_deploy(Invocation& invocation) {
  const std::optional<std::string> folder = invocation.arguments.text("output");
  std::error_code unknown;
  if (folder && (folder->empty() ||
                 (std::filesystem::exists(*folder, unknown) && !std::filesystem::is_directory(*folder, unknown))))
    throw InputError("--output", fmt::format("\"{}\" is not a folder. Name one, which is made if need be.", *folder));
  const Outcome outcome = invocation.run(DeployRequest{invocation.scenario(), invocation.arguments.text("pool")});
  if (folder) {
    const std::vector<std::string> differing = files_in_the_way(*folder, outcome);
    if (!differing.empty() && !invocation.arguments.has("replace")) {
      throw InputError("--output",
                       fmt::format("\"{}\" already has a different {}. Name another folder, or add --replace.", *folder,
                                   joined(differing)));
    }
    write_order(*folder, outcome);
    invocation.tell(fmt::format("Wrote {} files in {}", outcome.order_files.size(), *folder));
  }
  invocation.save_report(outcome);
  return invocation.print(outcome.answer);
}

}  // namespace

Command deploy_command() {
  return {.name = "deploy",
          .summary = "What to order and install: parts, racks, cables, scheduler files and acceptance tests.",
          .details =
              "The order is for one pool. The files of Slurm, Kueue and KubeRay have every pool that is held when it "
              "arrives.",
          .scenarios = Times::once,
          .options = {{"output", "DIR", "Write the files in this folder."},
                      {"replace", "", "Replace files there that differ, such as a bill that a vendor has priced."},
                      {"pool", "NAME", "The pool to order; by default the first that is bought."},
                      report_option()},
          .examples = {"flopcast deploy cluster.json --output order"},
          .run = run_deploy};
}

}  // namespace flopcast::core
