#pragma once
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/present/page.hpp"
#include "models/base/choice.hpp"

namespace flopcast::core {

struct Report;
struct Resolved;
using SharedScenario = std::shared_ptr<const Resolved>;

enum class FabricFile { slurm, cables, graphml, dot };
constexpr auto names_of(FabricFile) { return names("slurm", "cables", "graphml", "dot"); }

struct ListedDesign {
  std::string label;
  SharedScenario scenario;
  std::shared_ptr<const Report> report;
};

// A request's answer, with all that its exports need.
struct Outcome {
  Answer answer;
  SharedScenario scenario;               // whose assumptions the HTML report lists; null if the request had none
  std::shared_ptr<const Report> report;  // of a simulation
  std::vector<ListedDesign> designs;     // of a comparison or a plan, in the order of its rows
  std::map<FabricFile, std::string> fabric_files;
  std::map<std::string, std::string> order_files;  // of deploy, by name
  std::string fitted_catalog;                      // as the text of a catalog file
  bool interrupted = false;
};

// It needs a scenario. A simulation has all of its charts only at Depth::charts.
std::string html_report(const Outcome& outcome);
// In live formulas for a simulation or for designs, and otherwise the answer's rows. Throws std::system_error.
void write_workbook(const std::string& path, const Outcome& outcome);
// Of an order: those of its files that the folder has with other contents, such as a bill with a vendor's prices in it.
std::vector<std::string> files_in_the_way(const std::string& folder, const Outcome& outcome);
// Makes the folder. Throws std::system_error.
void write_order(const std::string& folder, const Outcome& outcome);
// One step as a Chrome trace. It needs a model's simulation at Depth::charts.
std::string timeline_of(const Outcome& outcome);

// A simulation's pages for a window, which has room for the leading charts on the first.
std::vector<Page> window_pages(const Outcome& outcome);
// The page with which an HTML report ends. It needs no simulation.
Page assumptions_of(const Resolved& scenario);

}  // namespace flopcast::core
