#include "engine/io/files/row_journal.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t most_journal_bytes = std::size_t{1} << 30;

[[noreturn]] void fail(const std::string& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

}  // namespace

RowJournal::RowJournal(std::string path, const Value& work) : path_(std::move(path)) {
  const std::string heading = json_line(work) + '\n';
  std::string text = std::filesystem::exists(path_) ? read_text(path_, most_journal_bytes) : heading;
  if (!text.starts_with(heading)) {
    throw InputError("",
                     "holds the rows of a different sweep, or of input files that have since changed. Delete it, or "
                     "choose another --output.",
                     file_origin(path_));
  }
  text.erase(text.rfind('\n') + 1);
  for (const std::string_view line : split(std::string_view(text).substr(heading.size()), '\n')) {
    if (!line.empty()) rows_found_.push_back(parse_json(line, path_));
  }
  write_file(path_, text);
  file_.reset(std::fopen(path_.c_str(), "ab"));
  if (!file_) fail(path_);
}

void RowJournal::append(const Value& row) {
  const std::string line = json_line(row) + '\n';
  if (std::fwrite(line.data(), 1, line.size(), file_.get()) != line.size() || std::fflush(file_.get()) != 0)
    fail(path_);
}

void RowJournal::remove() {
  file_.reset();
  std::filesystem::remove(path_);
}

}  // namespace flopcast::core
