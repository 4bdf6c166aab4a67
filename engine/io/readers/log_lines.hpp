#pragma once
#include <functional>
#include <string>
#include <string_view>

#include "engine/io/table/table_rows.hpp"

namespace flopcast::core {

// The rest of a longer line is passed over.
inline constexpr std::size_t longest_log_line = 8192;

// mpirun puts [1,0]<stdout>: wherever output was flushed, even inside a row; terminals add colours, and web pages
// no-break spaces.
std::string without_tags(std::string_view text);

// Visits each line, without tags and with its number from 1. Throws InputError for a file of over `most_bytes`.
void for_each_log_line(const TableSource& source, std::size_t most_bytes,
                       const std::function<void(std::string_view line, int number)>& visit);

// The origin of one line.
Origin line_origin(const std::string& path, int line);

}  // namespace flopcast::core
