#include <fmt/core.h>
#include <filesystem>

#include "cli/design_options.hpp"
#include "engine/io/json.hpp"
#include "engine/io/scenario_writer.hpp"
#include "engine/io/text_file.hpp"
#include "engine/present/plan_answer.hpp"
#include "engine/study/plan.hpp"

namespace flopcast::core {
namespace {

const Document& document_of(const Candidate& candidate) { return candidate.design->scenario.document; }

// A printed scenario has left its folder, so the files that it names need their whole paths. CSV keeps it in one cell.
void detach_scenarios(const Plan& result, Format format, Answer& answer) {
  for (std::size_t i = 0; i < result.designs.size(); ++i) {
    const Value scenario = portable_scenario(document_of(result.designs[i]));
    answer.data.find("designs")->items()[i].set("scenario", format == Format::csv ? json_line(scenario) : scenario);
  }
}

void save_designs(Invocation& invocation, const Plan& result) {
  const std::optional<std::string> folder = invocation.arguments.text("save");
  if (!folder || result.designs.empty()) return;
  std::filesystem::create_directories(*folder);
  for (std::size_t i = 0; i < result.designs.size(); ++i) {
    const std::string path = (std::filesystem::path(*folder) / fmt::format("design-{}.json", i + 1)).string();
    write_file(path, scenario_text(document_of(result.designs[i]), "", path));
    invocation.tell("Wrote " + path);
  }
}

std::vector<WorkbookDesign> sheets_of(const Plan& result) {
  std::vector<WorkbookDesign> sheets;
  for (const Candidate& each : result.designs) {
    const Design& design = *each.design;
    sheets.push_back(
        {fmt::format("{}. {}", sheets.size() + 1, design.scenario.name), &design.scenario, &design.report});
  }
  return sheets;
}

ExitStatus run(Invocation& invocation) {
  const Scenario scenario = invocation.scenario();
  const Plan result = plan(scenario, invocation.context());
  Answer answer = present(scenario, result);
  detach_scenarios(result, invocation.format, answer);
  if (!result.interrupted) {
    save_designs(invocation, result);
    save_report(invocation, answer, result.designs.empty() ? scenario : result.designs.front().design->scenario);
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
          .run = run};
}

}  // namespace flopcast::core
