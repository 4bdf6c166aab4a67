#include "models/demand/fleet_job.hpp"

#include <fmt/core.h>

#include "models/base/format.hpp"

namespace flopcast::core {

std::string described(const std::vector<SkippedRows>& skipped) {
  std::vector<std::string> reasons;
  reasons.reserve(skipped.size());
  for (const SkippedRows& rows : skipped) {
    reasons.push_back(fmt::format("{} {} (first on line {})", with_commas(rows.count), rows.reason, rows.first_line));
  }
  return joined(reasons, "; ");
}

}  // namespace flopcast::core
