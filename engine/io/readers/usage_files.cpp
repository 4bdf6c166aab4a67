#include "engine/io/readers/usage_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/io/readers/focus_bill.hpp"
#include "engine/io/readers/nvidia_smi_log.hpp"
#include "engine/io/readers/prometheus_range.hpp"
#include "engine/io/table/table_heading.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

constexpr std::size_t most_usage_table_bytes = std::size_t{16} << 30, usage_bytes_looked_at = std::size_t{1} << 16;

std::string start_of_usage(const TableSource& source) {
  if (source.text) return source.text->substr(0, usage_bytes_looked_at);
  std::string text;
  TextStream(source.path, most_usage_table_bytes).append_to(text);
  return text.substr(0, usage_bytes_looked_at);
}

UsageFormat usage_format_of(const TableSource& source) {
  const std::string text = start_of_usage(source), words = heading_key(text);
  const auto has = [&](std::initializer_list<std::string_view> any) {
    return std::ranges::any_of(any, [&](std::string_view word) { return words.find(word) != words.npos; });
  };
  const auto refusal = [&](const char* why) { return InputError("", why, file_origin(source.path)); };
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first == text.npos) throw refusal("the file is empty. Check the command that wrote it.");
  if (text[first] == '{' || text.find("\"resultType\"") != text.npos) return UsageFormat::prometheus;
  if (has({"chargeperiodstart", "effectivecost"}) && !has({"lineitemusage"})) return UsageFormat::focus;
  if (has({"lineitemusage"}))
    throw refusal("is an AWS Cost and Usage Report. Export the bill in FOCUS columns, as AWS Data Exports can.");
  if (text.find("# TYPE ") != text.npos || text.find("DCGM_FI_") != text.npos) {
    throw refusal(
        "is an exporter's metrics at one moment, or a list of them. Ask Prometheus for a period with "
        "/api/v1/query_range.");
  }
  if (has({"utilizationgpu", "memoryused", "powerdraw"})) return UsageFormat::nvidia_smi;
  if (text.find("#Entity") != text.npos)
    throw refusal("is from dcgmi dmon, which writes no times. Use Prometheus' query_range or nvidia-smi --query-gpu.");
  throw refusal(
      "is none of Prometheus' answer to query_range, CSV from nvidia-smi --query-gpu with its header (leave out "
      "noheader), and a bill in FOCUS columns. A history of jobs goes in demand.trace.");
}

void check_usage_files(const std::vector<FilePath>& files) {
  if (files.size() > most_usage_files) {
    throw InputError("", fmt::format("has {} files, and the limit is {}. Join the logs, with uuid among their columns.",
                                     with_commas(static_cast<double>(files.size())), with_commas(most_usage_files)));
  }
  std::set<std::filesystem::path> named;
  for (const FilePath& file : files) {
    if (!named.insert(std::filesystem::path(file.path).lexically_normal()).second)
      throw InputError("", fmt::format("lists {} twice. Keep one.", file.path));
  }
}

}  // namespace

MeasuredUsage read_usage(const std::vector<FilePath>& files, const FilePath& price_list) {
  check_usage_files(files);
  MeasuredUsage usage;
  GpuReadings readings;
  FocusBill bill(price_list);
  std::set<UsageFormat> formats;
  for (const FilePath& file : files) {
    const TableSource source = rereadable({file.path});
    const UsageFormat format = usage_format_of(source);
    formats.insert(format);
    if (format == UsageFormat::prometheus) read_prometheus_range(source, readings, usage.skipped);
    if (format == UsageFormat::nvidia_smi) read_nvidia_smi_log(source, readings, usage.skipped);
    if (format == UsageFormat::focus) bill.read(source, usage.skipped);
  }
  usage.formats.assign(formats.begin(), formats.end());
  if (formats.contains(UsageFormat::focus)) bill.finish(usage);
  if (formats != std::set{UsageFormat::focus}) usage.curve = readings.curve();
  if (std::ranges::none_of(usage.curve.models, [](const ModelUsage& model) { return model.mean_in_use() > 0; }))
    throw InputError("", "no GPU is ever in use, so there is nothing to buy or rent. Export a period with work in it.");
  return usage;
}

}  // namespace flopcast::core
