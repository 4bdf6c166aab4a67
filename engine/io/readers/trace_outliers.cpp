#include <fmt/core.h>

#include <algorithm>

#include "engine/io/readers/trace_rows.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

// Much of the total, and far more than a row's due, which in a short trace is much too.
bool stands_out(Seconds own, Seconds total, std::size_t rows) {
  constexpr double least_share = 0.2, least_times_the_mean = 8;
  return own > least_share * total && own * static_cast<double>(rows - 1) > least_times_the_mean * (total - own);
}

void name_largest(const std::vector<TraceRow>& rows, TraceBuilder& builder) {
  const TraceRow& largest = *std::ranges::max_element(rows, {}, &TraceRow::gpu_time);
  Seconds total;
  for (const TraceRow& row : rows) total += row.gpu_time();
  if (!stands_out(largest.gpu_time(), total, rows.size())) return;
  builder.warn(
      "trace_outlier",
      fmt::format("The job on line {} of the trace, {} GPU{} for {}, is {} of its GPU-hours. Check that it "
                  "really ran so, and delete the row if not.",
                  largest.line, with_commas(largest.gpus, largest.gpus < 1 ? 2 : 0), largest.gpus == 1 ? "" : "s",
                  readable(largest.duration), percent(largest.gpu_time() / total, 0)));
}

// Utilization is over the span, so a row that stretches it alone lowers it as much.
void name_extremes(const std::vector<TraceRow>& rows, TraceBuilder& builder) {
  const TraceRow& last = *std::ranges::max_element(rows, {}, &TraceRow::end);
  Seconds others_end = rows.front().submit;
  for (const TraceRow& row : rows) {
    if (&row != &last) others_end = std::max(others_end, row.end);
  }
  const Seconds span = last.end - rows.front().submit;
  const auto name = [&](int line, const std::string& what, Seconds stretch, std::string_view key, Seconds edge) {
    if (!stands_out(stretch, span, rows.size())) return;
    builder.warn("trace_outlier",
                 fmt::format("The job on line {} of the trace {} any other, which is {} of the span that utilization "
                             "is measured over. To leave that time out, set demand.{} to \"{}\".",
                             line, what, percent(stretch / span, 0), key, clock_text(edge)));
  };
  const Seconds lead = rows[1].submit - rows[0].submit, tail = last.end - others_end;
  name(rows[0].line, "is submitted " + readable(lead) + " before", lead, "trace_start", rows[1].submit);
  name(last.line, "ends " + readable(tail) + " after", tail, "trace_end", others_end);
}

}  // namespace

void name_outliers(const std::vector<TraceRow>& rows, TraceBuilder& builder) {
  name_largest(rows, builder);
  if (rows.size() > 2) name_extremes(rows, builder);  // of two, each is as far from the other
}

}  // namespace flopcast::core
