#pragma once
#include <string>

#include "models/base/bill.hpp"
#include "models/floor/labels.hpp"

namespace flopcast::core {

// With the prices left for a vendor to fill in. It then reads as a quote.
std::string bom_csv(const Bill& order);
// A line for each device.
std::string racks_csv(const InstalledPool& installed);
// Of every network, or of the compute fabric alone. Ports count from 0, and labels are as the devices are marked.
std::string cables_csv(const InstalledPool& installed, bool compute_only);

}  // namespace flopcast::core
