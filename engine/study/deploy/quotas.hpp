#pragma once
#include <optional>
#include <string>
#include <vector>

#include "models/base/finding.hpp"
#include "models/demand/demand.hpp"

namespace flopcast::core {

// A team's GPUs in each pool.
struct TeamQueue {
  std::string team;  // empty for the queue that has what no team does
  std::string name;  // as Kubernetes allows, and unlike any other's
  std::vector<int> nominal;
  std::optional<std::vector<int>> borrowing_limit;
};

// Quotas are for the whole site, so each is shared among the pools by their sizes. The last queue takes the rest.
std::vector<TeamQueue> team_queues(const std::vector<Team>& teams, const std::vector<int>& gpus_by_pool,
                                   Findings& findings);

}  // namespace flopcast::core
