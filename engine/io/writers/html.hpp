#pragma once
#include <string>

#include "engine/present/page.hpp"

namespace flopcast::core {

struct Resolved;

// One printable page that needs no other file and no script: the answer with its charts, then the scenario's
// assumptions and their sources. For a comparison or a plan, pass the scenario that it started from.
std::string html_report(const Answer& answer, const Resolved& resolved);

}  // namespace flopcast::core
