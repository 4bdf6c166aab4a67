#pragma once
#include <string>
#include <string_view>

#include "engine/present/page.hpp"
#include "models/schema/document.hpp"

namespace flopcast::core {

// The text to save the document as at `path`. `original` is the text that it was read from, or empty: only what has
// changed is rewritten, so comments and layout survive. Relative paths are made to lead to the same files from `path`.
std::string scenario_text(const Document& document, std::string_view original, const std::string& path);

// For a scenario that leaves its folder: the files that it names get their whole paths.
Value portable(Value scenario);
// The same for each design of a plan.
Answer with_portable_scenarios(Answer plan);

}  // namespace flopcast::core
