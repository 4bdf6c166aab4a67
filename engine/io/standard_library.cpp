#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <mutex>
#include <utility>

#include "engine/io/embedded_catalog.hpp"
#include "engine/io/hf_config.hpp"
#include "engine/io/json.hpp"
#include "engine/io/price_readers.hpp"
#include "engine/io/scenario_file.hpp"
#include "engine/io/trace_readers.hpp"

namespace flopcast::core {
namespace {

// Changes when the file does.
std::string file_stamp(const std::string& path) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(path, unknown)) return "a pipe, which can be read only once";
  return fmt::format("{} {}", std::filesystem::file_size(path, unknown),
                     std::filesystem::last_write_time(path, unknown).time_since_epoch().count());
}

// Sweeps and plans resolve one document hundreds of times, from several threads. Each file's last result is kept.
template <class Result, class... Options>
void remember(std::function<Result(const FilePath&, const Options&...)>& reader) {
  struct Memory {
    std::mutex mutex;
    std::map<std::string, std::pair<std::string, Result>> by_path;
  };
  if (!reader) return;
  reader = [read = reader, memory = std::make_shared<Memory>()](const FilePath& file, const Options&... options) {
    const std::string stamp = (file_stamp(file.path) + ... + options.brief());
    const std::lock_guard lock(memory->mutex);
    auto& [known_stamp, result] = memory->by_path[file.path];
    if (known_stamp != stamp) {
      result = read(file, options...);
      known_stamp = stamp;
    }
    return result;
  };
}

}  // namespace

Library standard_library() {
  Library library;
  for (const auto& [name, text] : embedded_catalog()) {
    library.catalog.add(parse_json(text, fmt::format("<catalog {}>", name)));
  }
  library.read_json = [](const FilePath& file) { return read_json(file.path); };
  library.read_model_config = [](const FilePath& file) { return read_hf_config(file.path); };
  add_trace_readers(library);
  add_price_readers(library);
  remember(library.read_json);
  remember(library.read_model_config);
  remember(library.read_job_trace);
  remember(library.read_quote);
  remember(library.read_price_list);
  return library;
}

}  // namespace flopcast::core
