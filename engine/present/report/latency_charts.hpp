#pragma once
#include "engine/present/page.hpp"

namespace flopcast::core {

struct Serving;
struct ServingResult;

// TTFT and TPOT against throughput, each with its target and the service's own point. None without the curve.
void add_latency_charts(const Serving& serving, const ServingResult& result, Page& page);

}  // namespace flopcast::core
