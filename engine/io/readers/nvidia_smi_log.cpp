#include "engine/io/readers/nvidia_smi_log.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/io/table/table_reader.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

struct SmiColumn {
  enum { time, utilization, memory, power, uuid, index, host, name };
};

struct SmiReading {
  int column;
  GpuMetric metric;
  std::string_view unit;
};
constexpr std::array smi_readings = {SmiReading{SmiColumn::utilization, GpuMetric::utilization, "%"},
                                     SmiReading{SmiColumn::memory, GpuMetric::memory, "MiB"},
                                     SmiReading{SmiColumn::power, GpuMetric::power, "W"}};
using SmiValues = std::array<std::optional<double>, smi_readings.size()>;

// [N/A], [Not Supported], [GPU is lost] and the like.
bool is_smi_gap(const TableReader& table, int column) {
  return table.blank(column) || table.text(column).starts_with('[') || table.text(column) == "ERR!";
}

std::optional<double> smi_value(TableReader& table, const SmiReading& reading) {
  if (is_smi_gap(table, reading.column)) return std::nullopt;
  const std::string_view cell = table.text(reading.column);
  const std::size_t digits = cell.find_last_of("0123456789") + 1;
  const std::optional<CellNumber> number = cell_number(cell.substr(0, digits));
  const std::string unit = normalized(cell.substr(digits));
  if (!number || !(unit.empty() || unit.ends_with(normalized(reading.unit)))) {
    table.refuse(reading.column, fmt::format("is no reading. Give a number, in {}.", reading.unit));
    return std::nullopt;
  }
  if (!number->ambiguous()) return number->with_point ? number->with_point : number->with_comma;
  if (unit.empty() && reading.metric != GpuMetric::memory) return table.number(reading.column);
  // Memory is in whole MiB, so 48,083 has a thousands separator.
  return reading.metric == GpuMetric::memory ? std::max(number->with_point, number->with_comma) : number->with_point;
}

// Tells when the rows of one index come from several hosts: they go through one period again, or differ at one moment.
class IndexHistory {
 public:
  void add(Seconds time, const SmiValues& values) {
    if (rows_++ == 0)
      period_ = {time, time};
    else if (time > last_)
      forward_ += time - last_;
    else if (time < last_)
      ++steps_back_;
    else if (values != last_values_)
      ++clashes_;
    period_ = period_.with(TimeSpan{time, time});
    last_ = time;
    last_values_ = values;
  }

  // Rows in no order go back at every other step.
  bool has_several_hosts() const {
    return (4 * steps_back_ <= rows_ && forward_ > 1.5 * period_.length()) || 4 * clashes_ > rows_;
  }

 private:
  TimeSpan period_;
  Seconds last_, forward_;
  SmiValues last_values_;
  int rows_ = 0, steps_back_ = 0, clashes_ = 0;
};

// A logger that is started again writes its header again, perhaps for other columns.
bool is_smi_header(TableReader& table) {
  const std::string_view time = table.text(SmiColumn::time);
  if (time.empty() || is_digit(time[0]) || heading_key(time) != heading_key(table.heading(SmiColumn::time)))
    return false;
  if (!std::ranges::equal(table.cells(), table.headings(), {}, heading_key, heading_key))
    table.refuse_row("this header has other columns than the first. Put the rows from here on in a file of their own.");
  table.throw_problems();
  return true;
}

void check_smi_columns(const TableReader& table) {
  if (!table.has(SmiColumn::uuid) && !table.has(SmiColumn::index))
    throw InputError(
        "uuid", "this column is missing, and so is index, so the GPUs cannot be told apart. Add it to --query-gpu.",
        table.header_origin());
  for (const SmiReading& reading : smi_readings) {
    if (!table.has(reading.column)) continue;
    const std::string& heading = table.heading(reading.column);
    const std::string unit = heading_key(heading.substr(without_note(heading).size()));
    if (reading.metric != GpuMetric::utilization && !unit.empty() && unit != heading_key(reading.unit))
      throw InputError(heading, fmt::format("has another unit. Give {}, as nvidia-smi does.", reading.unit),
                       table.header_origin());
  }
}

}  // namespace

void read_nvidia_smi_log(const TableSource& source, GpuReadings& readings, std::map<std::string, int>& skipped) {
  TableReader table(source, {{{"timestamp", "time"}, true},
                             {{"utilization.gpu"}},
                             {{"memory.used"}},
                             {{"power.draw", "power.draw.average", "power.draw.instant"}},
                             {{"uuid", "gpu_uuid"}},
                             {{"index", "pci.bus_id", "gpu_bus_id", "serial", "gpu_serial"}},
                             {{"hostname", "host", "node"}},
                             {{"name", "gpu_name"}}});
  check_smi_columns(table);
  const auto text = [&](int column) { return is_smi_gap(table, column) ? "" : std::string(table.text(column)); };
  readings.begin_file(file_origin(source.path));
  std::map<int, IndexHistory> known_by_index;
  while (table.next()) {
    if (is_smi_header(table)) continue;
    const std::string uuid = text(SmiColumn::uuid), index = text(SmiColumn::index), host = text(SmiColumn::host);
    // The driver's complaints go to the same output, and a logger that is stopped leaves half a line.
    if (table.cells().size() < table.headings().size() || (uuid.empty() && index.empty())) {
      ++skipped["lines that are cut short or name no GPU"];
      continue;
    }
    const std::optional<Seconds> time = table.time(SmiColumn::time);
    if (!table.row_refused() && !(time && is_usage_time(*time)))
      table.refuse(SmiColumn::time, "is no time of a reading. Write one such as 2026/03/04 14:05:00.");
    SmiValues values;
    std::ranges::transform(smi_readings, values.begin(),
                           [&](const SmiReading& each) { return smi_value(table, each); });
    if (table.row_refused()) continue;
    const std::string id =
        uuid.empty() ? fmt::format("{}/{}", host.empty() ? source.path : host, index) : normalized(uuid);
    const int gpu = readings.gpu_called(id, text(SmiColumn::name));
    if (uuid.empty() && host.empty()) known_by_index[gpu].add(*time, values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (table.has(smi_readings[i].column)) readings.add(gpu, smi_readings[i].metric, *time, values[i]);
    }
  }
  if (std::ranges::any_of(known_by_index, [](const auto& each) { return each.second.has_several_hosts(); })) {
    throw InputError("",
                     "one index has several readings for the same times, as if from several hosts. Give each host a "
                     "file of its own, or add uuid to --query-gpu.",
                     file_origin(source.path));
  }
  readings.end_file();
}

}  // namespace flopcast::core
