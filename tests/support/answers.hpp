#pragma once

#include <string>

#include "engine/present/page.hpp"

namespace flopcast::core {

// A number of the JSON, which must be there.
double number_in(const Answer& answer, const std::string& key);
// The first paragraph of the first page.
std::string headline_of(const Answer& answer);
// The message of the first finding with this code; empty if there is none.
std::string finding_in(const Answer& answer, std::string_view code);

}  // namespace flopcast::core
