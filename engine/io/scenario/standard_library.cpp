#include "engine/io/scenario/standard_library.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "engine/io/readers/hf_config.hpp"
#include "engine/io/readers/nccl_published.hpp"
#include "engine/io/readers/price_readers.hpp"
#include "engine/io/readers/request_traces.hpp"
#include "engine/io/readers/trace_readers.hpp"
#include "engine/io/readers/usage_files.hpp"
#include "engine/io/scenario/embedded_catalog.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

std::string memory_key(const FilePath& file) { return file.path; }
std::string memory_key(const std::vector<FilePath>& files) {
  std::string key;
  for (const FilePath& file : files) key += file.path + '\n';
  return key;
}

std::string memory_stamp(const Value& options) { return options.brief(); }
std::string memory_stamp(const FilePath& file) { return file.path + file_stamp(file.path); }
std::string memory_stamp(const std::vector<FilePath>& files) {
  std::string stamp;
  for (const FilePath& file : files) stamp += memory_stamp(file);
  return stamp;
}

// Sweeps and plans resolve one document hundreds of times, from several threads. Each file's last result, or its
// refusal, is kept.
template <class Result, class Files, class... Options>
void remember(std::function<Result(const Files&, const Options&...)>& reader) {
  struct Outcome {
    std::string stamp;
    Result result;
    std::optional<InputError> refusal;
  };
  struct Memory {
    std::mutex mutex;
    std::map<std::string, Outcome> by_path;
  };
  if (!reader) return;
  reader = [read = reader, memory = std::make_shared<Memory>()](const Files& file, const Options&... options) {
    const std::string stamp = (memory_stamp(file) + ... + memory_stamp(options));
    const std::lock_guard lock(memory->mutex);
    Outcome& known = memory->by_path[memory_key(file)];
    if (known.stamp != stamp) {
      try {
        known = {stamp, read(file, options...)};
      } catch (const InputError& error) {
        known = {stamp, {}, error};
      }
    }
    if (known.refusal) throw InputError(*known.refusal);
    return known.result;
  };
}

Catalog embedded_parts(std::initializer_list<std::string_view> left_out) {
  Catalog catalog;
  for (const auto& [name, text] : embedded_catalog()) {
    if (std::ranges::count(left_out, name) == 0) catalog.add(parse_json(text, fmt::format("<catalog {}>", name)));
  }
  return catalog;
}

}  // namespace

Catalog unfitted_catalog() { return embedded_parts({"fitted.json", "fitted-serving.json"}); }

Catalog catalog_before_serving() { return embedded_parts({"fitted-serving.json"}); }

Library standard_library() {
  Library library{embedded_parts({})};
  library.read_json = [](const FilePath& file) { return read_json(file.path); };
  library.read_model_config = [](const FilePath& file) { return read_hf_config(file.path); };
  library.read_published_sweeps = read_published_sweeps;
  library.read_request_trace = [](const FilePath& file, const Value& /*options*/) {
    return std::make_shared<const RequestTrace>(read_request_trace(file.path));
  };
  library.read_usage = [](const std::vector<FilePath>& files, const FilePath& price_list) {
    return std::make_shared<const MeasuredUsage>(read_usage(files, price_list));
  };
  add_trace_readers(library);
  add_price_readers(library);
  remember(library.read_json);
  remember(library.read_model_config);
  remember(library.read_job_trace);
  remember(library.read_request_trace);
  remember(library.read_usage);
  remember(library.read_quote);
  remember(library.read_price_list);
  return library;
}

}  // namespace flopcast::core
