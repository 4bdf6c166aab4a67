#include <filesystem>

#include "engine/commands/handlers.hpp"
#include "engine/io/deploy/deploy_files.hpp"
#include "engine/io/files/text_file.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {

Outcome handle(const DeployRequest& request, Context& context) {
  const Installation installation = study_installation(*request.scenario, request.pool, context);
  std::vector<DeployFile> files = deploy_files(*request.scenario, installation);
  Outcome outcome{deploy_answer(*request.scenario, installation, files), request.scenario};
  for (DeployFile& file : files) outcome.order_files[file.name] = std::move(file.text);
  return outcome;
}

std::vector<std::string> files_in_the_way(const std::string& folder, const Outcome& outcome) {
  std::vector<std::string> names;
  for (const auto& [name, text] : outcome.order_files) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    std::error_code absent;
    const std::uintmax_t size = std::filesystem::file_size(path, absent);
    if (!absent && (size != text.size() || read_text(path.string(), size) != text)) names.push_back(name);
  }
  return names;
}

void write_order(const std::string& folder, const Outcome& outcome) {
  const std::filesystem::path root(folder);
  std::filesystem::create_directories(root);
  for (const auto& [name, text] : outcome.order_files) write_file((root / name).string(), text);
}

}  // namespace flopcast::core
