#pragma once
#include <map>
#include <string>

#include "engine/io/readers/gpu_readings.hpp"
#include "engine/io/table/table_rows.hpp"

namespace flopcast::core {

// What nvidia-smi --query-gpu writes as CSV, with or without units. Throws InputError.
void read_nvidia_smi_log(const TableSource& source, GpuReadings& readings, std::map<std::string, int>& skipped);

}  // namespace flopcast::core
