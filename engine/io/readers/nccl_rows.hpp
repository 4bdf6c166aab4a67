#pragma once
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "models/collectives/measured_sweep.hpp"

// The rows of nccl-tests' table, and what they give away when the log names neither the collective nor its ranks.
namespace flopcast::core {

inline constexpr int most_logged_ranks = 1 << 24;

struct NcclRow {
  MeasuredPoint point;
  Bandwidth algorithm_bandwidth;
  double shards = 1;  // the size over that of `count` elements: the ranks, for collectives that split their data
  bool reduces = false, rooted = false;
  bool checked = false, checked_in_place = false;
  double wrong_values = 0;
};

// Where a row's size, count and type stand among a line's words.
std::optional<std::size_t> nccl_row_start(std::span<const std::string_view> words);
// `words` begin with those three.
std::optional<NcclRow> nccl_row(std::span<const std::string_view> words);

// Fills in the op and the ranks. `sweep` comes with what the log says of them, which the rows may overrule.
void infer_collective(const std::vector<NcclRow>& rows, MeasuredSweep& sweep);

}  // namespace flopcast::core
