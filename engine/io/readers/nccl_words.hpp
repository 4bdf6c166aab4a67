#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Taking a line of an nccl-tests log apart.
namespace flopcast::core::nccl {

using Words = std::vector<std::string_view>;

inline bool has(std::string_view line, std::string_view part) { return line.find(part) != std::string_view::npos; }

Words words_of(std::string_view line);
std::string_view word_after(const Words& words, std::string_view label);
std::optional<int> count_after(const Words& words, std::string_view label);
// The op of a program that the line names, such as ./build/alltoall_perf. Empty if it names none.
std::string op_named_in(std::string_view line);

}  // namespace flopcast::core::nccl
