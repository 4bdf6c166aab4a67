#pragma once
#include "engine/present/page.hpp"

namespace flopcast::core {

struct GrowthPlan;
struct Resolved;

// The rows are data.designs, in the order of GrowthPlan::options.
Answer present(const Resolved& resolved, const GrowthPlan& plan);
// "Buy 64 B200 in month 6; sell \"old\" in month 18", for the option at that place.
std::string option_text(const GrowthPlan& plan, std::size_t option);

}  // namespace flopcast::core
