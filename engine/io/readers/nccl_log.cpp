#include "engine/io/readers/nccl_log.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <set>
#include <utility>

#include "engine/io/files/text_file.hpp"
#include "engine/io/readers/nccl_rows.hpp"
#include "models/base/numbers.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::size_t npos = std::string::npos, most_log_bytes = std::size_t{1} << 30, longest_line = 8192;

bool has(std::string_view line, std::string_view part) { return line.find(part) != npos; }

// mpirun puts [1,0]<stdout>: wherever output was flushed, even inside a row; terminals add colours.
std::string without_tags(std::string_view text) {
  std::string line(text.substr(0, longest_line));
  for (const std::string_view tag : {"<stdout>:", "<stderr>:"}) {
    for (std::size_t at = 0; (at = line.find(tag)) != npos;) {
      const std::size_t open = std::min(line.rfind('[', at), at);
      line.replace(open, at + tag.size() - open, " ");
    }
  }
  for (std::size_t at = 0; (at = line.find("\033[")) != npos;) {
    line.replace(at, std::min(line.find_first_not_of("0123456789;", at + 2), line.size()) + 1 - at, " ");
  }
  return line;
}

Words words_of(std::string_view line) {
  constexpr std::string_view blanks = " \t\r|\xC2\xA0";
  Words words;
  for (std::size_t at = line.find_first_not_of(blanks); at != npos;) {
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

// The op of a program that the line names, such as ./build/alltoall_perf.
std::string op_named_in(std::string_view line) {
  constexpr std::array<std::string_view, 10> ops = {"all_reduce", "all_gather", "reduce_scatter", "all_to_all",
                                                    "send_recv",  "broadcast",  "hypercube",      "reduce",
                                                    "gather",     "scatter"};
  const std::size_t suffix = line.find("_perf");
  if (suffix == npos) return "";
  const std::string before = normalized(line.substr(0, suffix));
  const auto* found = std::ranges::find_if(ops, [&](std::string_view op) { return before.ends_with(normalized(op)); });
  return found == ops.end() ? "" : std::string(*found);
}

void note_hints(std::string_view message, NetworkHints& hints) {
  constexpr std::string_view using_network = "Using network ";
  if (has(message, using_network))
    hints.network = trimmed(message.substr(message.find(using_network) + using_network.size()));
  hints.sockets |=
      has(message, "via NET/Socket") || has(message, "Using network Socket") || has(message, "NET/Socket : Using");
  if (has(message, "via NET/")) (has(message, "GDRDMA") ? hints.with_gpudirect : hints.without_gpudirect) = true;
  hints.gpudirect_disabled |= has(message, "GPU Direct RDMA Disabled");
}

// What has been read of one test.
struct Test {
  MeasuredSweep sweep;
  std::vector<NcclRow> rows;
  std::set<std::string> listed_hosts;
  std::map<int, std::string> host_of_rank;  // from NCCL's messages
  int listed_ranks = 0, rank_zeros = 0, devices = 0;

  void add_device(std::string_view line, const Words& words) {
    const int rank = *count_after(words, "Rank");
    listed_ranks = std::max(listed_ranks, rank + 1);
    rank_zeros += rank == 0;
    ++devices;
    listed_hosts.emplace(word_after(words, "on"));
    sweep.groups = std::max(sweep.groups, count_after(words, "Group").value_or(0) + 1);
    const std::size_t bus_id_end = line.find(']', line.find(" device "));
    if (sweep.gpu.empty() && bus_id_end != npos) sweep.gpu = clipped(trimmed(line.substr(bus_id_end + 1)));
  }

  void add_message(std::string_view host, std::string_view message) {
    note_hints(message, sweep.hints);
    if (!has(message, "nranks") && !has(message, "nRanks")) return;
    const Words words = words_of(message);
    if (const auto ranks = count_after(words, has(message, "nranks") ? "nranks" : "nRanks"); ranks > 0)
      sweep.ranks = ranks;
    if (const auto nodes = count_after(words, "nNodes"); nodes > 0) sweep.nodes = nodes;
    if (const auto rank = count_after(words, "rank")) host_of_rank[*rank] = host;
  }

  void count_ranks_and_nodes() {
    if (listed_ranks > 0) {
      sweep.jobs = std::max(rank_zeros, 1);
      sweep.ranks = std::max(listed_ranks / sweep.groups, 1);
      if (devices >= listed_ranks) sweep.nodes = std::min(ceil_div(count_of(listed_hosts), sweep.jobs), *sweep.ranks);
    } else if (!sweep.nodes && sweep.ranks == count_of(host_of_rank)) {
      std::set<std::string> hosts;
      for (const auto& [rank, host] : host_of_rank) hosts.insert(host);
      sweep.nodes = count_of(hosts);
    }
  }

  MeasuredSweep finished() {
    count_ranks_and_nodes();
    infer_collective(rows, sweep);
    double wrong_in_rows = 0;
    for (const NcclRow& row : rows) {
      sweep.points.push_back(row.point);
      wrong_in_rows += row.wrong_values;
    }
    sweep.wrong_values = std::max(sweep.wrong_values, wrong_in_rows);
    std::ranges::stable_sort(sweep.points, {}, [](const MeasuredPoint& point) { return point.bytes.base(); });
    return sweep;
  }
};

class LogReader {
 public:
  // Takes the whole lines of `text`, and gives how many bytes they hold.
  std::size_t take_lines(std::string_view text) {
    const std::size_t taken = text.rfind('\n') + 1;
    if (taken == 0) return 0;
    for (const std::string_view line : split(text.substr(0, taken - 1), '\n')) take_line(without_tags(line));
    return taken;
  }

  std::vector<MeasuredSweep> finish(std::string_view last_line, const std::string& path) {
    take_line(without_tags(last_line));
    start_test();
    if (!sweeps_.empty()) return sweeps_;
    const std::string remedy = first_warning_.empty() ? "Give what a test such as all_reduce_perf prints."
                                                      : "The test seems to have failed: " + first_warning_;
    throw InputError("", "no rows of nccl-tests (size, count, type, time, algbw, busbw) are here. " + remedy,
                     file_origin(path));
  }

 private:
  void start_test() {
    if (test_.rows.empty()) return;
    sweeps_.push_back(test_.finished());
    test_ = {};
    row_begun_.clear();
  }

  void take_line(std::string_view line) {
    ++line_;
    const std::size_t message = std::min(line.find("NCCL INFO"), line.find("NCCL WARN"));
    if (message != npos) return take_message(line.substr(0, message), line.substr(message));
    const Words words = words_of(line);
    if (const std::optional<std::size_t> start = nccl_row_start(words))
      return take_row(line.substr(words[*start].data() - line.data()));
    if (!row_begun_.empty() && std::ranges::any_of(line, is_digit) &&
        line.find_first_not_of(" 0123456789.:e+-N/A") == npos) {
      return take_row(row_begun_.append(" ").append(line.substr(line.rfind(':') + 1)));
    }
    take_remark(line, words);
  }

  // `lead` ends with host:pid:tid [gpu], and may begin with the start of a row that the message broke into.
  void take_message(std::string_view lead, std::string_view message) {
    const Words words = words_of(lead);
    const auto sender = std::ranges::find_if(words.rbegin(), words.rend(),
                                             [](std::string_view word) { return std::ranges::count(word, ':') == 2; });
    test_.add_message(sender == words.rend() ? "" : sender->substr(0, sender->find(':')), message);
    if (first_warning_.empty() && has(message, "WARN")) first_warning_ = clipped(message, 160);
    const std::optional<std::size_t> start = nccl_row_start(words);
    if (!start || sender == words.rend() || sender->data() <= words[*start + 2].data()) return;
    take_row({words[*start].begin(), sender->begin()});
  }

  void take_row(std::string_view text) {
    const std::optional<NcclRow> row = nccl_row(words_of(text));
    row_begun_ = row ? "" : std::string(clipped(text, 200));
    if (!row || row->point.bytes <= Bytes{} || row->point.time <= Seconds{}) return;
    if (test_.rows.empty()) test_.sweep.line = line_;
    test_.rows.push_back(*row);
  }

  void take_remark(std::string_view line, const Words& words) {
    const bool banner = has(line, "Collective test starting");
    const bool device = count_after(words, "Rank") && has(line, " Pid ");
    if (banner || device || has(line, "nThread") || (has(line, "algbw") && has(line, "busbw"))) start_test();
    if (device) return test_.add_device(line, words);
    if (has(line, "Out of bounds values")) {
      test_.sweep.wrong_values += count_after(words_of(line.substr(line.find("values"))), ":").value_or(0);
    }
    if (const std::string op = op_named_in(line); !op.empty() && !has(line, "concluded")) {
      mentioned_ = op;
      in_banner_ = banner;
    }
    if (test_.rows.empty() && !mentioned_.empty()) {
      test_.sweep.op = std::exchange(mentioned_, {});
      test_.sweep.op_guessed = !in_banner_;
    }
  }

  std::vector<MeasuredSweep> sweeps_;
  Test test_;
  std::string row_begun_, mentioned_, first_warning_;
  bool in_banner_ = false;
  int line_ = 0;
};

}  // namespace

std::vector<MeasuredSweep> read_nccl_log(const std::string& path) {
  TextStream stream(path, most_log_bytes);
  LogReader reader;
  std::string text;
  while (stream.append_to(text)) {
    text.erase(0, reader.take_lines(text));
    text.resize(std::min(text.size(), longest_line));
  }
  return reader.finish(text, path);
}

std::vector<MeasuredSweep> parse_nccl_log(std::string_view text, const std::string& path) {
  LogReader reader;
  text.remove_prefix(reader.take_lines(text));
  return reader.finish(text, path);
}

}  // namespace flopcast::core
