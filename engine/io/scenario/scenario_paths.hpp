#pragma once
#include <functional>
#include <string>
#include <vector>

#include "models/schema/document.hpp"

namespace flopcast::core {

using PathRewrite = std::function<std::string(const Value& path)>;
// Replaces each value of a scenario that names a file.
void rewrite_paths(Value& scenario, const PathRewrite& rewrite);

// Every file that resolving the document reads: those that it extends, its catalogs, its trace and so on.
std::vector<std::string> files_named(const Document& document);
// Those that one setting names.
std::vector<std::string> files_named(std::string_view key, const Value& value);

}  // namespace flopcast::core
