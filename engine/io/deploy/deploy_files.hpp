#pragma once
#include <string>
#include <vector>

#include "engine/present/deploy_answer.hpp"

namespace flopcast::core {

// Every file of an order. The reference scenario names its own files by their whole paths.
std::vector<DeployFile> deploy_files(const Resolved& resolved, const Installation& installation);

}  // namespace flopcast::core
