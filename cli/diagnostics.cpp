#include "cli/diagnostics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "engine/io/files/text_file.hpp"
#include "engine/io/writers/text_writer.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t most_bytes_reread = std::size_t{16} << 20, shown_bytes = 110, most_before_caret = 70;

// Empty when the file is too large to be worth reading again, or cannot be.
std::string source_text(const std::string& file, const Invocation& invocation) {
  if (const std::string* text = invocation.scenario_text(file)) return *text;
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(file, unknown)) return "";
  try {
    return read_text(file, most_bytes_reread);
  } catch (const InputError&) {
    return "";
  }
}

std::string_view line_of(std::string_view text, int number) {
  for (; number > 1; --number) {
    const std::size_t newline = text.find('\n');
    if (newline == text.npos) return {};
    text.remove_prefix(newline + 1);
  }
  return text.substr(0, text.find('\n'));
}

std::string excerpt(std::string_view text, const Origin& origin) {
  std::string_view line = line_of(text, origin.line);
  if (trimmed(line).empty()) return "";
  std::size_t before_caret = std::max(origin.column - 1, 0);
  const bool cut = before_caret > most_before_caret;
  for (; before_caret > most_before_caret && !line.empty(); --before_caret) {
    line.remove_prefix(std::max<std::size_t>(utf8_length(line), 1));
  }
  const std::string_view shown = clipped(line, shown_bytes);
  const std::string_view lead = cut ? "..." : "";
  std::string out = fmt::format("{:5} | {}{}{}\n", origin.line, lead, printable(shown), shown == line ? "" : "...");
  if (origin.column > 0) out += fmt::format("      | {}^\n", std::string(lead.size() + before_caret, ' '));
  return out;
}

}  // namespace

std::string diagnostics(const InputError& error, const Invocation& invocation) {
  std::map<std::string, std::string> sources;
  std::string out;
  for (const Problem& problem : error.problems()) {
    out += "error: " + printable(problem.text()) + "\n";
    if (!problem.origin.file || problem.origin.line == 0) continue;
    const auto [source, is_new] = sources.try_emplace(*problem.origin.file);
    if (is_new) source->second = source_text(source->first, invocation);
    out += excerpt(source->second, problem.origin);
  }
  return out;
}

}  // namespace flopcast::core
