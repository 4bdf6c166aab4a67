#include "engine/io/readers/log_lines.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/io/files/text_file.hpp"
#include "models/base/format.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {

std::string without_tags(std::string_view text) {
  constexpr std::size_t none = std::string::npos;
  std::string line(text.substr(0, longest_log_line));
  for (const std::string_view tag : {"<stdout>:", "<stderr>:"}) {
    for (std::size_t at = 0; (at = line.find(tag)) != none;) {
      const std::size_t open = std::min(line.rfind('[', at), at);
      line.replace(open, at + tag.size() - open, " ");
    }
  }
  for (std::size_t at = 0; (at = line.find("\033[")) != none;) {
    line.replace(at, std::min(line.find_first_not_of("0123456789;", at + 2), line.size()) + 1 - at, " ");
  }
  for (std::size_t at = 0; (at = line.find("\xC2\xA0", at)) != none;) line.replace(at, 2, " ");
  return line;
}

void for_each_log_line(const TableSource& source, std::size_t most_bytes,
                       const std::function<void(std::string_view line, int number)>& visit) {
  int number = 0;
  // Gives what follows the last whole line.
  const auto visit_whole_lines = [&](std::string_view text) {
    for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1))
      visit(without_tags(text.substr(0, end)), ++number);
    return std::string(text.substr(0, longest_log_line));
  };
  std::string rest;
  if (!source.text) {
    for (TextStream stream(source.path, most_bytes); stream.append_to(rest);) rest = visit_whole_lines(rest);
  } else if (source.text->size() <= most_bytes) {
    rest = visit_whole_lines(*source.text);
  } else {
    throw InputError("",
                     fmt::format("the text is over {}, the limit for its kind. Check that it is the right one.",
                                 readable(static_cast<double>(most_bytes) * units::byte)),
                     file_origin(source.path));
  }
  visit(without_tags(rest), ++number);
}

Origin line_origin(const std::string& path, int line) {
  Origin origin = file_origin(path);
  origin.line = line;
  return origin;
}

}  // namespace flopcast::core
