#pragma once
#include <optional>
#include <string_view>

namespace flopcast::core {

// What follows the first `label` in a line; empty if there is none.
std::string_view text_after(std::string_view line, std::string_view label);
// The figure that `text` starts with, as Python prints it: commas only part thousands. It is finite and above zero.
std::optional<double> leading_figure(std::string_view text);
// The same, if it is a whole number of at most a billion.
std::optional<int> leading_count(std::string_view text);

}  // namespace flopcast::core
