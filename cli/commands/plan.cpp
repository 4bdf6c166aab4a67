#include <fmt/core.h>
#include <filesystem>

#include "cli/design_options.hpp"
#include "engine/io/files/text_file.hpp"

#include "engine/io/scenario/scenario_writer.hpp"
#include "engine/present/designs/plan_answer.hpp"
#include "engine/search/plan/plan.hpp"

namespace flopcast::core {
namespace {

const Document& document_of(const Candidate& candidate) { return candidate.design->document; }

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

void save_designs(Invocation& invocation, const Plan& result) {
  const std::optional<std::string> folder = invocation.arguments.text("save");
  if (!folder) return;
  for (std::size_t i = 0; i < result.designs.size(); ++i) {
    const std::string path = design_path(*folder, i);
    write_file(path, scenario_text(document_of(result.designs[i]), "", path));
    invocation.tell("Wrote " + path);
  }
  if (const std::string older = design_path(*folder, result.designs.size()); std::filesystem::exists(older))
    invocation.tell(older + ", and any after it, are left from an earlier plan.");
}

std::vector<WorkbookDesign> sheets_of(const Plan& result) {
  std::vector<WorkbookDesign> sheets;
  for (const Candidate& each : result.designs) {
    const Design& design = *each.design;
    sheets.push_back({fmt::format("{}. {}", sheets.size() + 1, design.scenario.name), &design, &design.report});
  }
  return sheets;
}

ExitStatus run_plan(Invocation& invocation) {
  if (const auto folder = invocation.arguments.text("save")) check_folder(invocation, *folder);
  const Resolved resolved = invocation.scenario();
  const Plan result = plan(resolved, invocation.context());
  const Answer answer = with_portable_scenarios(present(resolved, result));
  if (!result.interrupted) {
    save_designs(invocation, result);
    save_report(invocation, answer, result.designs.empty() ? resolved : *result.designs.front().design);
    if (!result.designs.empty()) save_workbook(invocation, sheets_of(result));
  }
  const ExitStatus status = invocation.print(answer);
  return result.interrupted ? ExitStatus::failed : status;
}

}  // namespace

Command plan_command() {
  return {.name = "plan",
          .summary = "The cheapest cluster that meets a deadline, a budget and a power limit.",
          .details =
              "The scenario's \"plan\" gives the limits. It searches GPU type and count, and whatever the "
              "scenario leaves open of transport, oversubscription, storage and cooling. With no deadline it "
              "finds the fastest cluster within the other limits. If nothing meets them, it says which to relax "
              "and exits with status 3. Ctrl-C prints the best so far.",
          .scenarios = Times::once,
          .options = {{"save", "FOLDER", "Write each design as a scenario: design-1.json is the best."},
                      report_option(),
                      workbook_option()},
          .examples = {"flopcast plan cluster.json --set plan.deadline_days=45",
                       "flopcast plan cluster.json --set plan.max_capex_usd=8M --save designs"},
          .run = run_plan};
}

}  // namespace flopcast::core
