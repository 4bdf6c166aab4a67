#include "engine/io/readers/test_log.hpp"

#include "engine/io/readers/ibnetdiscover.hpp"
#include "engine/io/readers/log_lines.hpp"
#include "engine/io/readers/nccl_log.hpp"
#include "engine/io/readers/serving_benchmarks.hpp"
#include "engine/io/readers/training_log.hpp"
#include "engine/io/table/table_rows.hpp"

namespace flopcast::core {
namespace {

std::optional<LogKind> log_kind_in(std::string_view text) {
  if (text.find("busbw") != text.npos || text.find("\"bus_bw\"") != text.npos) return LogKind::collectives;
  if (mentions_serving_benchmark(text)) return LogKind::serving;
  if (mentions_training_log(text)) return LogKind::training;
  if (mentions_ibnetdiscover(text)) return LogKind::fabric;
  return std::nullopt;
}

}  // namespace

std::optional<LogKind> log_kind_of(const std::string& path) {
  TextStream stream(path, most_table_bytes);
  std::string text;
  for (std::size_t seen = 0; seen < most_text_bytes && stream.append_to(text);) {
    if (const std::optional<LogKind> kind = log_kind_in(text)) return kind;
    seen += text.size();
    text.erase(0, text.size() - std::min(text.size(), longest_log_line));
  }
  return std::nullopt;
}

TestLog read_test_log(const std::string& path) {
  const TableSource source = rereadable({path});
  const std::optional<LogKind> kind = source.text ? log_kind_in(*source.text) : log_kind_of(path);
  if (kind == LogKind::training) return {.training = read_training_log(source)};
  if (kind == LogKind::fabric) return {.fabric = read_ibnetdiscover(source)};
  if (kind == LogKind::serving)
    return {.serving = parse_serving_benchmarks(source.text ? *source.text : read_text(path), path)};
  return {source.text ? parse_nccl_log(*source.text, path) : read_nccl_log(path)};
}

}  // namespace flopcast::core
