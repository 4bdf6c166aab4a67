#pragma once
#include <initializer_list>
#include <string>
#include <string_view>

#include "models/scenario/resolved.hpp"

namespace flopcast::core {

const Library& test_library();
// A scenario from its JSON, with settings as --set takes them: {"cluster.gpus=64"}.
Resolved resolved_of(std::string_view json, std::initializer_list<std::string> settings = {});
Scenario scenario_of(std::string_view json, std::initializer_list<std::string> settings = {});

}  // namespace flopcast::core
