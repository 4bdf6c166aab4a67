#include "engine/io/readers/trace_readers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/io/readers/trace_table.hpp"
#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/reading.hpp"

namespace flopcast::core {
namespace {

constexpr std::string_view swf_columns =
    "job,submit,wait,run,processors,cpu time,memory,requested processors,requested time,requested memory,status,user,"
    "group,program,queue,partition,preceding job,think time";

// Layouts that sacct --noheader is known to be run with: our manual's, and Open XDMoD's.
constexpr std::array<std::string_view, 2> usual_sacct_columns = {
    "JobIDRaw,Account,Submit,Start,Elapsed,Timelimit,AllocTRES",
    "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,Elapsed,ExitCode,State,"
    "NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,JobName"};

std::vector<std::string> headings_in(std::string_view list) {
  std::vector<std::string> headings;
  if (trimmed(list).empty()) return headings;
  // sacct's --format may give a width after each.
  for (const std::string_view heading : split(list, ','))
    headings.emplace_back(trimmed(heading.substr(0, heading.find('%'))));
  return headings;
}

std::string first_line_of(const TableSource& source) {
  std::string head;
  if (!source.text) TextStream(source.path, most_table_bytes).append_to(head);
  const std::string_view text = source.text ? *source.text : head;
  for (const std::string_view line : split(text.substr(0, most_row_bytes), '\n')) {
    if (!trimmed(line).empty() && !trimmed(line).starts_with(';')) return std::string(trimmed(line));
  }
  return "";
}

bool is_swf_row(std::string line) {
  std::ranges::replace(line, '\t', ' ');
  const auto fields = std::ranges::count_if(split(line, ' '), [](std::string_view field) { return !field.empty(); });
  return fields == std::ssize(headings_in(swf_columns)) && line.find_first_not_of("0123456789.-+e ") == line.npos;
}

// The Standard Workload Format writes -1 for what is unknown.
void read_swf(const TableSource& source, TraceBuilder& builder) {
  enum { submit, run, processors, requested_processors, requested_time, status, group };
  TableReader rows(source,
                   {{{"submit"}},
                    {{"run"}},
                    {{"processors"}},
                    {{"requested processors"}},
                    {{"requested time"}},
                    {{"status"}},
                    {{"group"}}},
                   {.headings = headings_in(swf_columns), .comment = ";", .decimal_mark = DecimalMark::point});
  builder.assume("The trace is in the Standard Workload Format, and each of its processors counts as one GPU.");
  const auto field = [&rows](int column) { return rows.number(column).value_or(-1); };
  while (rows.next()) {
    const double held = field(processors), state = field(status);
    const Seconds submitted = field(submit) * units::second, ran = field(run) * units::second;
    const TraceRow row{.submit = submitted,
                       .start = submitted,
                       .end = submitted + ran,
                       .duration = ran,
                       .limit = field(requested_time) * units::second,
                       .gpus = held > 0 ? held : field(requested_processors),
                       .line = rows.line()};
    if (rows.row_refused()) continue;
    if (state >= 2 && state <= 4) {
      builder.skip({"of parts of a job that has its own row", true}, row.line);
    } else if (submitted < Seconds{} || ran < Seconds{} || row.gpus < 0) {
      builder.skip({"with an unknown submit time, run time or size"}, row.line);
    } else {
      builder.add(row, rows.text(group) == "-1" ? "" : fmt::format("group {}", rows.text(group)));
    }
  }
}

std::vector<std::string> usual_headings_for(std::string_view first_line, TraceBuilder& builder) {
  if (first_line.empty() || !is_digit(first_line.front())) return {};
  for (const std::string_view columns : usual_sacct_columns) {
    if (std::ranges::count(columns, ',') != std::ranges::count(first_line, '|')) continue;
    builder.assume(
        fmt::format("The trace has no header, so its columns are taken to be {}. If they are not, list them "
                    "in demand.trace_columns.",
                    columns));
    return headings_in(columns);
  }
  return {};
}

std::string option_text(const Value& options, std::string_view key) {
  const Value* given = options.find(key);
  return given != nullptr ? given->text() : "";
}

std::optional<Seconds> window_edge(const Value& options, const std::string& key) {
  const std::string text = option_text(options, key);
  if (text.empty()) return std::nullopt;
  if (const auto date = DateReader()(text); date && date->day_first == date->month_first) return date->day_first;
  const std::optional<double> number = cell_number(text).value_or(CellNumber{}).with_point;
  const std::optional<Seconds> time = number ? *number * units::second : cell_duration(text);
  if (time && std::max(*time, -*time) < 1e12 * units::second) return time;
  throw InputError("demand.trace_" + key,
                   fmt::format("\"{}\" is not a time. Write one such as 2026-03-04 14:05:00, or seconds "
                               "on the trace's own clock.",
                               clipped(text)));
}

JobTrace read_job_trace(const std::string& path, const Value& options) {
  const std::string columns = option_text(options, "columns");
  const Value* given = options.find("layout");
  const TraceLayout layout = given != nullptr ? read_as<TraceLayout>(*given, {}) : TraceLayout{};
  const TraceWindow window{window_edge(options, "start"), window_edge(options, "end")};
  if (window.end && window.start >= window.end) {
    throw InputError("demand.trace_end", "is not after trace_start. Give a later time.");
  }
  const TableSource source = rereadable({path});
  const std::string first_line = first_line_of(source);
  TraceBuilder builder(file_origin(path));
  if (columns.empty() && is_swf_row(first_line)) {
    read_swf(source, builder);
    return std::move(builder).finish(window, false);
  }
  TableReader table =
      open_job_table(source, columns.empty() ? usual_headings_for(first_line, builder) : headings_in(columns), layout);
  read_job_rows(table, layout, builder);
  return std::move(builder).finish(window, table.has(job_column::start));
}

}  // namespace

void add_trace_readers(Library& library) {
  library.read_job_trace = [](const FilePath& file, const Value& options) {
    return std::make_shared<const JobTrace>(read_job_trace(file.path, options));
  };
}

}  // namespace flopcast::core
