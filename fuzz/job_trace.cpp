#include <algorithm>
#include <cmath>

#include "engine/io/readers/trace_readers.hpp"
#include "fuzz/memory_file.hpp"
#include "models/demand/fleet_job.hpp"

using namespace flopcast::core;

namespace {

// The input's length picks them, so that an input is still a plain trace.
Value options_for(std::size_t size) {
  const Value mapped = Value::object({{"submit", "a"},
                                      {"end", Value::object({{"unit", "ms"}})},
                                      {"gpus", Value::object({{"unit", "percent"}})},
                                      {"id", "name"},
                                      {"date_order", "day-first"}});
  switch (size % 6) {
    case 0:
      return Value::object({{"layout", Value::object({{"gpu_tres", "1002"}, {"shards_per_gpu", 8}})}});
    case 1:
      return Value::object({{"start", "10"}, {"end", "2026-01-05 01:00"}});
    case 2:
      return Value::object({{"layout", mapped}});
    default:
      return Value::object();
  }
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz(data, size, [](std::string_view bytes) {
    Library library;
    add_trace_readers(library);
    const auto trace = library.read_job_trace(memory_file(bytes), options_for(bytes.size()));
    insist(!trace->jobs.empty() && std::ranges::is_sorted(trace->jobs, {}, &FleetJob::submit));
    insist(std::isfinite(trace->span.base()) && std::isfinite(trace->start_in_week.base()));
    for (const FleetJob& job : trace->jobs) {
      insist(job.submit >= Seconds{} && job.submit <= longest_job && job.gpus > 0);
      insist(job.duration >= Seconds{} && job.duration <= longest_job);
    }
  });
}
