#include "engine/io/scenario/scenario_writer.hpp"

#include <filesystem>

#include "engine/io/json/json.hpp"
#include "engine/io/json/json_patch.hpp"
#include "engine/io/scenario/scenario_paths.hpp"
#include "models/schema/reading.hpp"

namespace flopcast::core {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const std::string& file) { return fs::weakly_canonical(fs::absolute(file).parent_path()); }

std::string path_from(const fs::path& folder, const Value& path) {
  const fs::path given = path.text();
  if (given.empty() || (path.origin.file && given.is_relative() && folder_of(*path.origin.file) == folder)) {
    return path.text();
  }
  const fs::path relative = fs::proximate(fs::absolute(Reading::path(path).path), folder);
  // A file picked in a dialog travels with the scenario if it lies beside it. One written in full stays so.
  const bool picked_beside = path.origin.line == 0 && *relative.begin() != "..";
  return given.is_relative() || picked_beside ? relative.generic_string() : path.text();
}

}  // namespace

std::string scenario_text(const Document& document, std::string_view original, const std::string& path) {
  Value own = document.own;
  rewrite_paths(own, [folder = folder_of(path)](const Value& each) { return path_from(folder, each); });
  return original.empty() ? json_text(own) : patched_json(original, own);
}

Value portable(Value scenario) {
  rewrite_paths(scenario, [](const Value& path) {
    return path.text().empty() ? "" : fs::weakly_canonical(fs::absolute(Reading::path(path).path)).string();
  });
  return scenario;
}

Answer with_portable_scenarios(Answer plan) {
  for (Value& design : plan.data.find("designs")->items()) design.set("scenario", portable(*design.find("scenario")));
  return plan;
}

}  // namespace flopcast::core
