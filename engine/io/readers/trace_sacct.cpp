#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <utility>

#include "engine/io/readers/trace_table.hpp"
#include "models/base/random.hpp"
#include "models/base/spelling.hpp"
#include "models/demand/job_stream.hpp"

namespace flopcast::core {
namespace {

std::uint64_t hash_text(std::uint64_t seed, std::string_view text) { return RandomStream(seed, text).next(); }

// A MIG type ends in the like of 2g.20gb.
double share_of_type(std::string_view type) {
  const std::size_t at = type.rfind("g.");
  const bool is_slice = at != type.npos && at > 0 && type[at - 1] >= '1' && type[at - 1] <= '7';
  return is_slice ? share_of_gpu(type[at - 1] - '0') : 1;
}

// From "cpu=8,gres/gpu=2,gres/gpu:a100=2", or the older "gpu:a100:2". The typed counts repeat the plain one. None if
// the count cannot be read.
std::optional<double> gpus_in(std::string_view resources) {
  double plain = 0, typed = 0, typed_share = 0;
  for (std::string_view item : split(resources, ',')) {
    if (item.starts_with("gres/")) item.remove_prefix(5);
    if (!item.starts_with("gpu=") && !item.starts_with("gpu:")) continue;
    const std::size_t last = item.find_last_of("=:");
    double count = 0;
    const auto [end, error] =
        std::from_chars(item.data() + last + 1, item.data() + item.size(), count, std::chars_format::fixed);
    if (error != std::errc() || end != item.data() + item.size() || !(count >= 0)) return std::nullopt;
    const std::string_view type = item.substr(3, last - 3);
    (type.empty() ? plain : typed) += count;
    if (!type.empty()) typed_share += count * share_of_type(type);
  }
  return std::max(plain - typed, 0.0) + typed_share;
}

class SacctReader {
 public:
  SacctReader(JobTable& table, TraceBuilder& builder) : table_(table), rows_(table.rows()), builder_(builder) {}

  void read_row() {
    if (is_step()) return skip("of job steps, whose GPUs are their job's");
    last_id_ = rows_.text(JobTable::id);
    if (rows_.has(JobTable::start) && rows_.blank(JobTable::start)) return skip("that never started");
    const std::optional<double> gpus = gpus_of_row();
    if (!gpus) return;
    if (*gpus == 0) return skip("with no GPUs");
    std::optional<FleetJob> job = table_.timed_job();
    if (!job) return;
    job->gpus = *gpus;
    add_attempt(*job);
  }

 private:
  void skip(std::string_view words) { builder_.skip({words, true}, rows_.row_origin()); }

  bool is_step() {
    const std::string_view id = rows_.text(JobTable::id), name = rows_.text(JobTable::name);
    if (id.find('.') != id.npos) return true;
    // An id cut short may have lost its dot. Steps follow their job, and have no time limit or partition.
    if (!id.ends_with('+') || !last_id_.starts_with(id.substr(0, id.size() - 1))) return false;
    for (const JobTable::Column column : {JobTable::limit, JobTable::partition}) {
      if (rows_.has(column)) return rows_.text(column).empty();
    }
    if (!last_id_.ends_with('+') || name == "batch" || name == "extern") return true;
    rows_.refuse(JobTable::id, "is cut short, so a job cannot be told from a step. Run sacct with --parsable2.");
    return true;
  }

  std::optional<double> gpus_of_row() {
    const std::string_view resources = rows_.text(JobTable::resources);
    const bool cut_short = resources.ends_with('+');
    const std::optional<double> gpus = gpus_in(cut_short ? resources.substr(0, resources.rfind(',') + 1) : resources);
    if (gpus && (*gpus > 0 || !cut_short)) return gpus;
    rows_.refuse(JobTable::resources, cut_short ? "is cut short before its GPUs. Run sacct with --parsable2."
                                                : "has no count of GPUs that can be read. Write it like gres/gpu=8.");
    return std::nullopt;
  }

  // A requeued job is one job, as long as its attempts together. A row may also simply be listed again.
  void add_attempt(const FleetJob& job) {
    const std::string_view team = rows_.text(JobTable::team);
    if (last_id_.empty() || last_id_.ends_with('+')) {
      builder_.add(job, team, rows_.row_origin());
      return;
    }
    const std::uint64_t id = hash_text(hash_text(0, rows_.text(JobTable::cluster)), last_id_);
    const std::string_view began = rows_.text(rows_.has(JobTable::start) ? JobTable::start : JobTable::submit);
    const auto [attempt, is_new] = attempts_.try_emplace(hash_text(id, began));
    const Seconds counted = std::exchange(attempt->second, std::max(attempt->second, job.duration));
    if (const auto known = jobs_.find(id); known != jobs_.end()) {
      FleetJob& whole = builder_.job(known->second);
      whole.submit = std::min(whole.submit, job.submit);
      whole.duration = std::min(whole.duration + attempt->second - counted, longest_job);
      skip(is_new ? "of requeues, whose time is added to their job's" : "that repeat another row");
    } else if (const std::optional<int> index = builder_.add(job, team, rows_.row_origin())) {
      jobs_.emplace(id, *index);
    }
  }

  JobTable& table_;
  TableReader& rows_;
  TraceBuilder& builder_;
  std::string last_id_;  // of a job, not a step
  std::unordered_map<std::uint64_t, int> jobs_;
  std::unordered_map<std::uint64_t, Seconds> attempts_;
};

}  // namespace

void read_sacct_jobs(JobTable& table, TraceBuilder& builder) {
  if (!table.rows().has(JobTable::id)) {
    builder.assume(
        "The trace has no JobID column, so every row counts as a job, though it may be a step or a requeue.");
  }
  SacctReader reader(table, builder);
  while (table.rows().next()) reader.read_row();
}

}  // namespace flopcast::core
