#include "engine/io/readers/nccl_words.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "engine/io/readers/nccl_rows.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core::nccl {

Words words_of(std::string_view line) {
  constexpr std::string_view blanks = " \t\r|\xC2\xA0";
  Words words;
  for (std::size_t at = line.find_first_not_of(blanks); at != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(blanks, at);
    words.push_back(line.substr(at, end - at));
    at = line.find_first_not_of(blanks, end);
  }
  return words;
}

std::string_view word_after(const Words& words, std::string_view label) {
  const auto found = std::ranges::find(words, label);
  return words.end() - found > 1 ? found[1] : std::string_view();
}

std::optional<int> count_after(const Words& words, std::string_view label) {
  const std::string_view word = word_after(words, label);
  int count = -1;
  std::from_chars(word.data(), word.data() + word.size(), count);
  return count >= 0 && count < most_logged_ranks ? std::optional(count) : std::nullopt;
}

std::string op_named_in(std::string_view line) {
  // A name comes before any that it ends with.
  constexpr std::array<std::string_view, 12> ops = {"all_reduce",      "all_gather", "reduce_scatter", "all_to_all",
                                                    "all_to_allv",     "send_recv",  "broadcast",      "hypercube",
                                                    "all_reduce_bias", "reduce",     "gather",         "scatter"};
  constexpr std::size_t longest_name = 24;
  for (std::size_t at = 0; (at = line.find("_perf", at + 1)) != std::string_view::npos;) {
    const std::string before = normalized(line.substr(at - std::min(at, longest_name), std::min(at, longest_name)));
    const auto* found =
        std::ranges::find_if(ops, [&](std::string_view op) { return before.ends_with(normalized(op)); });
    if (found != ops.end()) return std::string(*found);
  }
  return "";
}

}  // namespace flopcast::core::nccl
