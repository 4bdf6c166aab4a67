#include "engine/io/readers/nccl_json.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <span>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "engine/io/readers/nccl_test.hpp"
#include "engine/io/readers/nccl_words.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core::nccl {
namespace {

constexpr int most_gpus_in_a_process = 128;

std::span<const Value> items_at(const Value& object, std::string_view path) {
  const Value* list = object.at_path(path);
  return list != nullptr ? std::span(list->items()) : std::span<const Value>();
}

std::string_view text_at(const Value& object, std::string_view path) {
  const Value* text = object.at_path(path);
  return text != nullptr ? trimmed(text->text()) : std::string_view();
}

std::optional<double> figure_at(const Value& object, std::string_view path) {
  const Value* figure = object.at_path(path);
  if (figure == nullptr || !figure->is(Value::Type::number) || figure->number() < 0) return std::nullopt;
  return figure->number();
}

int count_at(const Value& object, std::string_view path) {
  return static_cast<int>(std::min<double>(figure_at(object, path).value_or(0), most_logged_ranks - 1));
}

// The four columns that the text has for it. None if the test did not run it.
std::optional<std::string> columns_of(const Value& result, std::string_view placement) {
  const Value* run = result.find(placement);
  if (run == nullptr) return std::nullopt;
  const auto time = figure_at(*run, run->find("time") != nullptr ? "time" : "cpu_time");
  const auto algorithm = figure_at(*run, "alg_bw"), bus = figure_at(*run, "bus_bw"), wrong = figure_at(*run, "nwrong");
  if (!time || !algorithm || !bus) return std::nullopt;
  return fmt::format("{:f} {:f} {:f} {}", *time, *algorithm, *bus, wrong ? fmt::format("{:.0f}", *wrong) : "N/A");
}

// By way of the text's row, so that both forms are read by the same rules.
void add_result(const Value& result, LoggedTest& test) {
  const auto out_of_place = columns_of(result, "out_of_place"), in_place = columns_of(result, "in_place");
  const auto size = figure_at(result, "size"), count = figure_at(result, "count");
  if (size && (*size == 0 || (!out_of_place && !in_place && result.find("actual_iterations") == nullptr))) return;
  const std::string_view redop = text_at(result, "redop"), root = text_at(result, "root");
  const std::string text = fmt::format("{:.0f} {:.0f} {} {} {} {} {}", size.value_or(-1), count.value_or(-1),
                                       text_at(result, "type"), redop.empty() ? "none" : redop,
                                       root.empty() ? "-1" : root, out_of_place.value_or(""), in_place.value_or(""));
  const Words words = words_of(text);
  const std::optional<NcclRow> row = nccl_row_start(words) == 0U ? nccl_row(words) : std::nullopt;
  if (!row) {
    throw InputError("results",
                     "has an entry that lacks its size, count, type, time, alg_bw or bus_bw. Give the file as "
                     "nccl-tests wrote it.",
                     result.origin);
  }
  test.add_row(*row, result.origin.line);
}

void add_report(const Value& report, std::vector<MeasuredSweep>& sweeps) {
  LoggedTest test;
  test.sweep.op = op_named_in(text_at(report, "args.0"));
  for (const Value& variable : items_at(report, "env")) note_assignment(variable.text(), test.sweep.settings);
  // The list has only the first GPU of each process.
  const auto in_process = static_cast<int>(
      std::clamp(1.0 * std::max(1, count_at(report, "config.nthreads")) * count_at(report, "config.ngpus"), 1.0,
                 1.0 * most_gpus_in_a_process));
  for (const Value& device : items_at(report, "config.devices")) {
    for (int gpu = 0; gpu < in_process; ++gpu) {
      test.add_device({count_at(device, "rank") + gpu, count_at(device, "group"), text_at(device, "hostname"),
                       text_at(device, "device_info")});
    }
  }
  for (const Value& result : items_at(report, "results")) add_result(result, test);
  test.sweep.wrong_values = count_at(report, "out_of_bounds.count");
  // A test that fails closes its brackets, but writes no summary.
  if (report.find("config") != nullptr && report.find("out_of_bounds") == nullptr && report.find("end_time") == nullptr)
    test.sweep.failure = "its report has no summary";
  if (test.has_rows()) sweeps.push_back(test.finished());
}

}  // namespace

bool starts_as_json(std::string_view text) {
  // The parser allows a comment, and points at a Markdown fence.
  while ((text.starts_with("//") || text.starts_with("```")) && has(text, "\n"))
    text.remove_prefix(text.find('\n') + 1);
  const std::size_t first = text.find_first_not_of(" \t\r\n[");
  return first != std::string_view::npos && text[first] == '{' && trimmed(text.substr(first + 1)).starts_with('"');
}

std::vector<MeasuredSweep> parse_json_report(std::string_view text, const std::string& path) {
  const Value root = parse_json(text, shown_path(path));
  std::vector<MeasuredSweep> sweeps;
  for (const Value& report : root.is(Value::Type::list) ? std::span(root.items()) : std::span(&root, 1))
    add_report(report, sweeps);
  if (!sweeps.empty()) return sweeps;
  throw InputError("", "no results of nccl-tests are in this JSON. Give what all_reduce_perf -J FILE.json writes.",
                   file_origin(path));
}

}  // namespace flopcast::core::nccl
