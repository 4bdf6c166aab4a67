#pragma once
#include "engine/present/page.hpp"
#include "engine/search/design.hpp"

namespace flopcast::core {

// The keys of `design_data`, in its order.
std::vector<std::string> design_keys();
// A design's headline figures, under the same flat keys in compare, sweep, plan and advise. What does not apply is
// null.
Value design_data(const Design& design);

// The share of the present cost of owning that pays for hours lost to the network. Jobs must have been simulated.
Usd network_cost(const Report& report);

// Like `blank_answer`, for one that covers many designs: a name made up for one of them gives way to `title`.
Answer answer_about(const Resolved& resolved, std::string title);

// "RoCE 2:1"
std::string fabric_summary(const FabricSpec& fabric);
// "512 H100 on RoCE 2:1"
std::string cluster_summary(const Cluster& cluster);
// "+$1.20M", "-3.5 days", "+2.1%"; "none" for no change.
std::string signed_text(Usd change);
std::string signed_text(Seconds change);
std::string signed_percent(double change);

}  // namespace flopcast::core
