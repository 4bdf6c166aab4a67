#pragma once
#include <string>
#include <vector>

#include "engine/io/readers/trace_builder.hpp"

// What a trace's rows mean beside one another. Each step takes them in order of submission.
namespace flopcast::core {

// A small number counts from the trace's own start, and a large one from 1970.
constexpr bool is_date(Seconds clock) { return clock > 3 * units::year; }
// As demand.trace_start takes it.
std::string clock_text(Seconds clock);

void sort_rows(std::vector<TraceRow>& rows);
// Leaves only what lies in the window, and returns its start.
Seconds clip_to_window(std::vector<TraceRow>& rows, TraceWindow window, bool has_starts, TraceBuilder& builder);
// Among rows with one id: drops repeats, joins requeues, and keeps resizes and later jobs apart.
void join_attempts(std::vector<TraceRow>& rows, bool has_starts, TraceBuilder& builder);
// Warns of one row that decides the GPU-hours or the span.
void name_outliers(const std::vector<TraceRow>& rows, TraceBuilder& builder);

}  // namespace flopcast::core
