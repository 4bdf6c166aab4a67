#include "engine/io/readers/nccl_test.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "engine/io/readers/nccl_words.hpp"
#include "models/base/numbers.hpp"
#include "models/base/spelling.hpp"

namespace flopcast::core::nccl {
namespace {

constexpr std::size_t most_gpu_names = 8, most_settings = 1000, longest_setting = 400;

void note_setting(std::string_view name, std::string_view value, NcclSettings& settings) {
  // The shell's quotes, and the full stop that NCCL puts after a number.
  value.remove_prefix(std::min(value.find_first_not_of("\"' "), value.size()));
  value = value.substr(0, value.find_last_not_of("\"'. \r") + 1);
  if (value.empty() || value.starts_with('$')) {
    settings.erase(std::string(name));
  } else if (settings.size() < most_settings) {
    settings[std::string(clipped(name))] = clipped(value, longest_setting);
  }
}

// "NCCL INFO NCCL_ALGO set by environment to Ring", or "NCCL INFO NCCL_IB_HCA set to mlx5_0".
void note_reported_setting(std::string_view message, NcclSettings& settings) {
  for (const std::string_view phrase : {" set by environment to ", " set to "}) {
    const std::size_t at = message.find(phrase);
    if (at == std::string_view::npos) continue;
    const std::string_view name = message.substr(0, at).substr(message.rfind(' ', at - 1) + 1);
    if (name.starts_with("NCCL_")) note_setting(name, message.substr(at + phrase.size()), settings);
    return;
  }
}

// "NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1+mlx5_2:1/IB [RO]; OOB ...", where + joins the NICs of a fused device.
int nics_listed_in(std::string_view message) {
  int count = 0;
  for (const std::string_view word : words_of(message)) {
    if (word.size() > 3 && word[0] == '[' && is_digit(word[1]) && has(word, "/"))
      count += 1 + static_cast<int>(std::ranges::count(word, '+'));
  }
  return count;
}

}  // namespace

bool note_assignment(std::string_view word, NcclSettings& settings) {
  const std::size_t equals = word.find('=');
  if (!word.starts_with("NCCL_") || equals == std::string_view::npos) return false;
  note_setting(word.substr(0, equals), word.substr(equals + 1), settings);
  return true;
}

void LoggedTest::add_row(const NcclRow& row, int line) {
  if (row.point.bytes <= Bytes{} || row.point.time <= Seconds{}) return;
  if (rows_.empty()) sweep.line = line;
  rows_.push_back(row);
}

void LoggedTest::add_device(const Device& device) {
  listed_ranks_ = std::max(listed_ranks_, device.rank + 1);
  rank_zeros_ += device.rank == 0;
  ++devices_;
  groups_[device.group].ranks.insert(device.rank);
  groups_[device.group].hosts.emplace(clipped(device.host));
  const std::string name = fmt::format("{}", fmt::join(words_of(clipped(device.name)), " "));
  if (!name.empty() && sweep.gpus.size() < most_gpu_names && std::ranges::count(sweep.gpus, name) == 0)
    sweep.gpus.emplace_back(name);
}

void LoggedTest::add_message(std::string_view host, std::string_view message) {
  note_reported_setting(message, sweep.settings);
  note_transports(host, message);
  note_communicator(host, message);
}

// A process may see only its own GPU's NICs, so a host has at least the most that any of its processes lists.
void LoggedTest::note_nics(std::string_view host, int count) {
  if (count == 0) return;
  int& known = nics_of_host_[std::string(clipped(host))];
  known = std::max(known, count);
}

void LoggedTest::note_transports(std::string_view host, std::string_view message) {
  NetworkHints& hints = sweep.hints;
  constexpr std::string_view using_network = "Using network ";
  if (has(message, using_network))
    hints.network = clipped(trimmed(message.substr(message.find(using_network) + using_network.size())));
  sockets_found_ |= has(message, "NET/Socket : Using");
  hints.sockets |= has(message, "via NET/Socket") || has(message, "Using network Socket");
  if (has(message, "via NET/")) (has(message, "GDRDMA") ? hints.with_gpudirect : hints.without_gpudirect) = true;
  hints.gpudirect_disabled |= has(message, "GPU Direct RDMA Disabled");
  if (has(message, "NET/IB : Using")) {
    note_nics(host, nics_listed_in(message));
    hints.mixed_link_layers |= has(message, "/RoCE") && std::ranges::any_of(words_of(message), [](auto word) {
                                 return word.starts_with('[') && has(word, "/IB");
                               });
  }
  if (has(message, "NET/OFI Selected ")) note_nics(host, count_after(words_of(message), "(found").value_or(0));
  hints.through_host_memory |= has(message, "via SHM") || has(message, "via direct shared memory");
  if (has(message, "NVLS multicast support is "))
    hints.nvls = hints.nvls.value_or(true) && !has(message, "not available");
  hints.collnet |= has(message, "via COLLNET/");
}

void LoggedTest::note_communicator(std::string_view host, std::string_view message) {
  if (!has(message, "nranks") && !has(message, "nRanks") && !has(message, "cliqueSize")) return;
  const Words words = words_of(message);
  if (const auto ranks = count_after(words, has(message, "nranks") ? "nranks" : "nRanks"); ranks > 0)
    sweep.ranks = ranks;
  if (const auto on = count_after(words, "MNNVL")) sweep.hints.multi_node_nvlink = *on > 0;
  sweep.hints.clique = std::max(sweep.hints.clique, count_after(words, "cliqueSize"));
  // With multi-node NVLink, NCCL's "nodes" are domains.
  if (const auto nodes = count_after(words, "nNodes"); nodes > 0 && sweep.hints.multi_node_nvlink != true)
    sweep.nodes = nodes;
  if (const auto rank = count_after(words, "rank")) host_of_rank_[*rank] = clipped(host);
}

void LoggedTest::count_ranks_and_nodes() {
  if (listed_ranks_ == 0) {
    if (sweep.ranks != count_of(host_of_rank_)) return;
    for (const auto& [rank, host] : host_of_rank_) sweep.hosts.insert(host);
    if (!sweep.nodes) sweep.nodes = count_of(sweep.hosts);
    return;
  }
  sweep.jobs = std::max(rank_zeros_, 1);
  sweep.groups = count_of(groups_);
  if (devices_ < listed_ranks_) {
    sweep.ranks = std::max(listed_ranks_ / sweep.groups, 1);
    return;
  }
  const Group& first = groups_.begin()->second;  // the one that prints
  sweep.ranks = count_of(first.ranks);
  sweep.nodes = std::min(ceil_div(count_of(first.hosts), sweep.jobs), *sweep.ranks);
  sweep.groups_per_node = 0;
  for (const auto& [id, group] : groups_) {
    sweep.hosts.insert(group.hosts.begin(), group.hosts.end());
    sweep.groups_per_node += group.hosts.contains(*first.hosts.begin());
  }
}

MeasuredSweep LoggedTest::finished() {
  count_ranks_and_nodes();
  infer_collective(rows_, sweep);
  if (!sweep.nodes) sweep.hosts.clear();

  NetworkHints& hints = sweep.hints;
  hints.sockets |= sockets_found_ && hints.network.empty();
  if (!nics_of_host_.empty()) {
    const auto [fewest, most] =
        std::ranges::minmax_element(nics_of_host_, {}, [](const auto& of) { return of.second; });
    hints.nics = fewest->second;
    if (most->second > fewest->second) hints.nics_host = fewest->first;
  }

  double wrong_in_rows = 0;
  for (const NcclRow& row : rows_) {
    sweep.points.push_back(row.point);
    wrong_in_rows += row.wrong_values;
  }
  sweep.wrong_values = std::max(sweep.wrong_values, wrong_in_rows);
  std::ranges::stable_sort(sweep.points, {}, [](const MeasuredPoint& point) { return point.bytes.base(); });
  return sweep;
}

}  // namespace flopcast::core::nccl
