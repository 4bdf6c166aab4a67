#pragma once
#include <optional>
#include <string>

#include "models/base/date_order.hpp"

namespace flopcast::core {

struct Record;

// Each is empty where the reader is left to tell.
struct TraceColumn {
  std::string column, unit;

  static const Record& record();
};

// What a trace's own headings do not say.
struct TraceLayout {
  TraceColumn submit, start, end, duration, time_limit, gpus, instances, tres, team, priority, id, state;
  DateOrder date_order = DateOrder::automatic;
  std::string gpu_tres;
  std::optional<int> shards_per_gpu;
  int mps_per_gpu = 100;

  static const Record& record();
};

}  // namespace flopcast::core
