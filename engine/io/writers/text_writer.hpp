#pragma once
#include <string>
#include <string_view>

#include "engine/present/page.hpp"

// Text for a terminal. The width is fixed, so that the same input gives the same bytes.
namespace flopcast::core {

std::string answer_text(const Answer& answer);
// Indented by two spaces, without its title. A table with no column titles has no header.
std::string table_text(const Table& table);
// Lines of at most 100 characters: the first begins with `lead`, and the others are indented as far.
std::string wrapped(std::string_view text, const std::string& lead = "");
// With a space for each control character, so that a file cannot drive the terminal.
std::string printable(std::string_view text);

}  // namespace flopcast::core
