#pragma once
#include <string>
#include <string_view>

#include "models/schema/document.hpp"

namespace flopcast::core {

// The text to save the document as at `path`. `original` is the text that it was read from, or empty: only what has
// changed is rewritten, so comments and layout survive. Relative paths are made to lead to the same files from `path`.
std::string scenario_text(const Document& document, std::string_view original, const std::string& path);

// What the document itself sets, with every path absolute, so that it means the same from any folder or a pipe.
Value portable_scenario(const Document& document);

}  // namespace flopcast::core
