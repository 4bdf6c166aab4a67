#pragma once
#include <string>

#include "models/fabric/cable_list.hpp"

namespace flopcast::core {

std::string graphml(const Machine& machine, const CableList& list);
std::string graphviz_dot(const CableList& list);

}  // namespace flopcast::core
