#include <fmt/core.h>

#include <filesystem>

#include "cli/design_options.hpp"
#include "engine/io/files/text_file.hpp"
#include "engine/io/scenario/scenario_writer.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {
namespace {

std::string design_path(const std::string& folder, std::size_t index) {
  return (std::filesystem::path(folder) / fmt::format("design-{}.json", index + 1)).string();
}

void check_folder(Invocation& invocation, const std::string& folder) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure)
    throw InputError("--save",
                     fmt::format("cannot make the folder \"{}\": {}. Name another.", folder, failure.message()));
  for (std::size_t i = 0; std::filesystem::exists(design_path(folder, i)); ++i)
    invocation.outputs.add("--save", design_path(folder, i));
}

void save_designs(Invocation& invocation, const std::string& folder, const std::vector<ListedDesign>& designs) {
  for (std::size_t i = 0; i < designs.size(); ++i) {
    const std::string path = design_path(folder, i);
    write_file(path, scenario_text(designs[i].scenario->document, "", path));
    invocation.tell("Wrote " + path);
  }
  if (const std::string older = design_path(folder, designs.size()); std::filesystem::exists(older))
    invocation.tell(older + ", and any after it, are left from an earlier plan.");
}

ExitStatus run_plan(Invocation& invocation) {
  const std::optional<std::string> folder = invocation.arguments.text("save");
  if (folder) check_folder(invocation, *folder);
  const Outcome outcome = invocation.run(PlanRequest{invocation.scenario()});
  if (!outcome.interrupted) {
    if (folder) save_designs(invocation, *folder, outcome.designs);
    invocation.save_report(outcome);
    if (!outcome.designs.empty()) invocation.save_workbook(outcome);
  }
  const ExitStatus status = invocation.print(outcome.answer);
  return outcome.interrupted ? ExitStatus::failed : status;
}

}  // namespace

Command plan_command() {
  return {.name = "plan",
          .summary = "The cheapest cluster that meets your limits, or what to add to the pools that you have.",
          .details =
              "The scenario's \"plan\" gives the limits. It searches GPU type and count, and whatever the "
              "scenario leaves open of transport, oversubscription, rails, storage and cooling. With no deadline it "
              "finds the fastest cluster within the other limits. If nothing meets them, it says which to relax "
              "and exits with status 3. For a site with pools, or with plan.purchase_months, it finds what to add and "
              "when, "
              "against renting the growth, and when to sell what is already owned. Ctrl-C prints the best so far.",
          .scenarios = Times::once,
          .options = {{"save", "FOLDER", "Write each design as a scenario: design-1.json is the best."},
                      report_option(),
                      workbook_option()},
          .examples = {"flopcast plan cluster.json --set plan.deadline_days=45",
                       "flopcast plan cluster.json --set plan.max_capex_usd=8M --save designs"},
          .run = run_plan};
}

}  // namespace flopcast::core
