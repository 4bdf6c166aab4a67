#pragma once
#include <span>
#include <vector>

namespace flopcast::core {

// The demand curve within a term, busiest first, as the mean of every term's over its own mean. Growth from one term to
// the next is so left out. `history` holds evenly spaced moments, and `terms` is how many terms it lasts.
std::vector<double> term_curve(std::span<const double> history, double terms);

}  // namespace flopcast::core
