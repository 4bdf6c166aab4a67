#pragma once
#include <set>
#include <string>
#include <vector>

#include "engine/study/check/cabling_plan.hpp"

namespace flopcast::core {

// A connected port of an HCA, and what its description says of its place in the plan.
struct HostPort {
  int link = 0, side = 0;  // of the discovered fabric
  std::string host;        // empty where the description is the factory's, or a default such as localhost
  std::string adapter;     // "mlx5_3"
  int node = -1;           // of the plan
  // The NICs of that node that it may be: one, unless the host lacks some and no other host shows which.
  int first_nic = 0, last_nic = -1;
};

// The HCAs on the `further` links are none of the plan's NICs.
std::vector<HostPort> host_ports(const CablingPlan& plan, const DiscoveredFabric& fabric, const std::set<int>& further);

// In lower case, as names are compared.
std::string lower_case_name(std::string_view name);

}  // namespace flopcast::core
