#pragma once
#include "engine/present/page.hpp"
#include "engine/study/fabric/collective_study.hpp"

namespace flopcast::core {

Answer collective_answer(const Resolved& resolved, const CollectiveResult& result);

// Axes for bus bandwidth against message size, and a result's line on them.
Chart bus_bandwidth_chart(std::string title);
Series bus_bandwidth_series(std::string name, const CollectiveResult& result);

}  // namespace flopcast::core
