#pragma once
#include <map>
#include <string>

#include "engine/io/readers/gpu_readings.hpp"
#include "engine/io/table/table_rows.hpp"

namespace flopcast::core {

inline constexpr std::size_t most_prometheus_bytes = std::size_t{1} << 30;

// dcgm-exporter's metrics, as /api/v1/query_range answers. Throws InputError.
void read_prometheus_range(const TableSource& source, GpuReadings& readings, std::map<std::string, int>& skipped);

}  // namespace flopcast::core
