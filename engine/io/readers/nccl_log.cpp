#include "engine/io/readers/nccl_log.hpp"

#include <algorithm>
#include <utility>

#include "engine/io/files/text_file.hpp"
#include "engine/io/json/json.hpp"
#include "engine/io/readers/log_lines.hpp"
#include "engine/io/readers/nccl_json.hpp"
#include "engine/io/readers/nccl_test.hpp"
#include "engine/io/readers/nccl_words.hpp"
#include "models/base/spelling.hpp"
#include "models/schema/input_error.hpp"

namespace flopcast::core {
namespace nccl {
namespace {

constexpr std::size_t npos = std::string::npos, most_log_bytes = std::size_t{1} << 30;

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
    const std::string remedy = first_warning_.empty()
                                   ? "Give what a test such as all_reduce_perf prints, or the output of ibnetdiscover, "
                                     "Megatron-LM, torchtitan or a serving benchmark."
                                   : "The test seems to have failed: " + first_warning_;
    throw InputError("", "no rows of nccl-tests (size, count, type, time, algbw, busbw) are here. " + remedy,
                     file_origin(path));
  }

 private:
  void start_test() {
    if (!test_.has_rows()) return;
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
    if (!row) return;
    if (!test_.has_rows()) {
      // What NCCL itself reports counts first, and then the test's own command line.
      test_.sweep.settings.merge(std::exchange(launched_with_, {}));
      test_.sweep.settings.insert(exported_.begin(), exported_.end());
    }
    test_.add_row(*row, line_);
  }

  void take_device(std::string_view line, const Words& words) {
    const std::size_t bus_id_end = line.find(']', line.find(" device "));
    test_.add_device({*count_after(words, "Rank"), count_after(words, "Group").value_or(0), word_after(words, "on"),
                      bus_id_end == npos ? "" : line.substr(bus_id_end + 1)});
  }

  // A variable on a command line holds for the next test. One that a script exports or lists holds for all that follow.
  void take_shell_line(std::string_view line, const Words& words) {
    if (!has(line, "NCCL_")) return;
    const bool launch = has(line, "mpirun") || has(line, "srun") || has(line, "_perf") || has(line, "-x ");
    const auto first = std::ranges::find_if(words, [](std::string_view word) { return is_letter(word[0]); });
    if (first == words.end() || (!launch && *first != "export" && *first != "unset" && !first->starts_with("NCCL_")))
      return;
    for (const std::string_view word : words) {
      if (*first == "unset") exported_.erase(std::string(word));
      note_assignment(word, launch ? launched_with_ : exported_);
    }
  }

  void take_remark(std::string_view line, const Words& words) {
    const bool banner = has(line, "Collective test starting");
    const bool device = count_after(words, "Rank") && has(line, " Pid ");
    if (banner || device || has(line, "nThread") || (has(line, "algbw") && has(line, "busbw"))) start_test();
    if (device) return take_device(line, words);
    take_shell_line(line, words);
    if (has(line, "Out of bounds values")) {
      test_.sweep.wrong_values += count_after(words_of(line.substr(line.find("values"))), ":").value_or(0);
    }
    for (const std::string_view failure :
         {"Test NCCL failure", "Test CUDA failure", "Test HIP failure", "Test timeout"}) {
      if (test_.has_rows() && test_.sweep.failure.empty() && has(line, failure))
        test_.sweep.failure = clipped(trimmed(line.substr(line.find(failure))), 160);
    }
    std::string op = op_named_in(line);
    if (op.empty() && banner && words.back().ends_with("_perf")) op = clipped(words.back());
    if (!op.empty() && !has(line, "concluded")) {
      mentioned_ = op;
      in_banner_ = banner;
    }
    if (!test_.has_rows() && !mentioned_.empty()) {
      test_.sweep.op = std::exchange(mentioned_, {});
      test_.sweep.op_guessed = !in_banner_;
    }
  }

  std::vector<MeasuredSweep> sweeps_;
  LoggedTest test_;
  NcclSettings launched_with_, exported_;
  std::string row_begun_, mentioned_, first_warning_;
  bool in_banner_ = false;
  int line_ = 0;
};

}  // namespace
}  // namespace nccl

std::vector<MeasuredSweep> read_nccl_log(const std::string& path) {
  TextStream stream(path, nccl::most_log_bytes);
  std::string text;
  stream.append_to(text);
  if (nccl::starts_as_json(text)) {
    while (stream.append_to(text)) {
      if (text.size() > most_json_bytes)
        throw InputError("", "is too large for a JSON report. Give the test's text output.", file_origin(path));
    }
    return nccl::parse_json_report(text, path);
  }
  nccl::LogReader reader;
  do {
    text.erase(0, reader.take_lines(text));
    text.resize(std::min(text.size(), longest_log_line));
  } while (stream.append_to(text));
  return reader.finish(text, path);
}

std::vector<MeasuredSweep> parse_nccl_log(std::string_view text, const std::string& path) {
  if (nccl::starts_as_json(text)) return nccl::parse_json_report(text, path);
  nccl::LogReader reader;
  text.remove_prefix(reader.take_lines(text));
  return reader.finish(text, path);
}

}  // namespace flopcast::core
