#include "engine/io/readers/nccl_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "engine/io/table/cell_number.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core {
namespace {

using namespace units;
using namespace std::string_view_literals;

double element_bytes(std::string_view type) {
  if (type.starts_with("f8") || type.starts_with("fp8") || type == "char") return 1;
  constexpr std::array<std::pair<std::string_view, double>, 12> types = {{{"int8", 1},
                                                                          {"uint8", 1},
                                                                          {"half", 2},
                                                                          {"bfloat16", 2},
                                                                          {"bf16", 2},
                                                                          {"int", 4},
                                                                          {"int32", 4},
                                                                          {"uint32", 4},
                                                                          {"float", 4},
                                                                          {"int64", 8},
                                                                          {"uint64", 8},
                                                                          {"double", 8}}};
  const auto* found = std::ranges::find(types, type, &std::pair<std::string_view, double>::first);
  return found == types.end() ? 0 : found->second;
}

bool is_whole(std::string_view word) { return word.size() < 19 && std::ranges::all_of(word, is_digit); }
bool has_decimals(std::string_view word) { return word.find_first_of(".,") != word.npos; }

// The tests print no thousands separators, so a comma is a decimal mark.
std::optional<double> figure(std::span<const std::string_view> words, std::size_t at) {
  if (at >= words.size() || !is_digit(words[at][0])) return std::nullopt;
  const CellNumber number = cell_number(words[at]).value_or(CellNumber{});
  const std::optional<double> read =
      words[at].find(',') != std::string_view::npos ? number.with_comma : number.with_point;
  return read < 1e19 ? read : std::nullopt;
}

// A count of a million or more is printed as 2.09715e+06. Old versions print the largest error there, as 2e-07.
double wrong_count(std::span<const std::string_view> words, std::size_t at) {
  const double count = figure(words, at).value_or(0);
  return count >= 1e6 || (count > 0 && is_whole(words[at])) ? count : 0;
}

// The bounds that the rows put on busbw over algbw, given that each bandwidth is rounded.
std::pair<double, double> factor_bounds(const std::vector<NcclRow>& rows) {
  double low = 0, high = 2;
  for (const NcclRow& row : rows) {
    const double bus = row.point.bus_bandwidth / gb_s, algorithm = row.algorithm_bandwidth / gb_s;
    const double rounding = std::max(bus, algorithm) >= 1000 ? 0.051 : 0.0051;
    low = std::max(low, (bus - rounding) / (algorithm + rounding));
    if (algorithm > rounding) high = std::min(high, (bus + rounding) / (algorithm - rounding));
  }
  return std::minmax(low, high);
}

// The collectives that print such rows, the likeliest first. all_to_all and send_recv never check in place.
std::vector<std::string_view> possible_ops(const NcclRow& row, double low, double high, const MeasuredSweep& sweep) {
  const bool factor_is_one = low <= 1 && high >= 1;
  const bool exchange = row.checked && !row.checked_in_place;
  if (row.shards > 1) {
    if (row.rooted) return {"gather", "scatter"};
    // It alone splits its data and yet prints the same figure for both bandwidths.
    if (factor_is_one && low > (row.shards - 1) / row.shards) return {"hypercube"};
    if (row.reduces && !exchange) return {"reduce_scatter"};
    if (exchange) return {"all_to_all"};
    return row.checked ? std::vector{"all_gather"sv} : std::vector{"all_gather"sv, "all_to_all"sv};
  }
  if (row.rooted) return {row.reduces ? "reduce" : "broadcast"};
  if (!factor_is_one) return {"all_reduce"};
  if (exchange || !row.reduces || sweep.ranks > 2) return {"send_recv"};
  return row.checked ? std::vector{"all_reduce"sv} : std::vector{"all_reduce"sv, "send_recv"sv};
}

std::pair<int, int> possible_ranks(const NcclRow& row, std::string_view op, double low, double high) {
  if (row.shards > 1) return {static_cast<int>(row.shards), static_cast<int>(row.shards)};
  if (op != "all_reduce") return {1, most_logged_ranks};
  // nccl-tests defines the ratio as 2 (n - 1) / n.
  const auto ranks_at = [](double factor) { return 2 / std::max(2 - factor, 2.0 / most_logged_ranks); };
  const auto fewest = static_cast<int>(std::ceil(ranks_at(low))), most = static_cast<int>(ranks_at(high));
  return most >= fewest ? std::pair(fewest, most) : std::pair(1, most_logged_ranks);
}

}  // namespace

std::optional<std::size_t> nccl_row_start(std::span<const std::string_view> words) {
  for (std::size_t at = 0; at + 2 < words.size(); ++at) {
    if (is_whole(words[at]) && is_whole(words[at + 1]) && element_bytes(words[at + 2]) > 0) return at;
  }
  return std::nullopt;
}

std::optional<NcclRow> nccl_row(std::span<const std::string_view> words) {
  NcclRow row;
  std::size_t at = 3;
  if (at < words.size() && is_letter(words[at][0])) row.reduces = words[at++] != "none";
  // A root comes before the time only if the two bandwidths then follow.
  if (at + 3 < words.size() && !has_decimals(words[at]) && has_decimals(words[at + 2]) && has_decimals(words[at + 3])) {
    row.rooted = is_whole(words[at++]);
  }
  const std::optional<double> time = figure(words, at), algorithm = figure(words, at + 1), bus = figure(words, at + 2);
  if (!time || !algorithm || !bus || !has_decimals(words[at + 1]) || !has_decimals(words[at + 2])) return std::nullopt;
  row.point = {*figure(words, 0) * byte, *time * microsecond, *bus * gb_s};
  row.algorithm_bandwidth = *algorithm * gb_s;
  // The column may hold the CPU's time instead, or a long time with two digits.
  if (*algorithm >= 1 && std::abs(row.algorithm_bandwidth * row.point.time / row.point.bytes - 1) > 0.02) {
    row.point.time = row.point.bytes / row.algorithm_bandwidth;
  }
  const double shard_bytes = *figure(words, 1) * element_bytes(words[2]);
  if (shard_bytes > 0)
    row.shards = std::min<double>(std::round(row.point.bytes / byte / shard_bytes), most_logged_ranks);
  row.checked = figure(words, at + 3).has_value();
  // Timing each iteration adds four columns to each half.
  const bool per_iteration = at + 15 < words.size() && figure(words, at + 15) && has_decimals(words[at + 10]);
  const std::size_t in_place = at + (per_iteration ? 11 : 7);
  row.checked_in_place = in_place >= words.size() || figure(words, in_place).has_value();
  row.wrong_values = wrong_count(words, at + 3) + wrong_count(words, in_place);
  return row;
}

void infer_collective(const std::vector<NcclRow>& rows, MeasuredSweep& sweep) {
  const NcclRow& largest = *std::ranges::max_element(rows, {}, [](const NcclRow& row) { return row.point.bytes; });
  const auto [low, high] = factor_bounds(rows);
  const std::vector<std::string_view> ops = possible_ops(largest, low, high, sweep);
  const bool variant = (sweep.op == "hypercube" && largest.shards > 1 && high >= 1) ||
                       (sweep.op == "all_to_allv" && largest.shards > 1) ||
                       (sweep.op == "all_reduce_bias" && ops.front() == "all_reduce");
  // A name that was only mentioned may belong to another test.
  if (sweep.op.empty() || (sweep.op_guessed && !variant && std::ranges::count(ops, sweep.op) == 0)) {
    sweep.op = ops.front();
    sweep.op_guessed = ops.size() > 1;
  } else {
    sweep.op_guessed = false;
  }
  const auto [fewest, most] = possible_ranks(largest, sweep.op, low, high);
  // A device list may have been cut short.
  if (sweep.ranks < fewest || sweep.ranks > most) {
    if (sweep.ranks) sweep.nodes.reset();
    sweep.ranks = fewest == most ? std::optional(fewest) : std::nullopt;
  }
  sweep.fewest_ranks = sweep.ranks.value_or(fewest);
  sweep.most_ranks = sweep.ranks.value_or(most);
}

}  // namespace flopcast::core
