#pragma once
#include <string>
#include <vector>

#include "models/hardware/machine.hpp"

namespace flopcast::core {

struct NcclAssumption {
  std::string name;
  std::string value;  // empty where only the site can know it
  std::string reason;
};

// The settings under which NCCL does on this machine what the simulation takes it to do.
std::vector<NcclAssumption> nccl_assumptions(const Machine& machine);

}  // namespace flopcast::core
