#include "engine/io/readers/trace_sacct.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "models/base/format.hpp"
#include "models/base/spelling.hpp"
#include "models/demand/job_stream.hpp"

namespace flopcast::core {
namespace {

// A MIG type ends in the like of 2g.20gb.
double share_of_type(std::string_view type) {
  const std::size_t at = type.rfind("g.");
  const bool is_slice = at != type.npos && at > 0 && type[at - 1] >= '1' && type[at - 1] <= '7';
  return is_slice ? share_of_gpu(type[at - 1] - '0') : 1;
}

std::string_view without_gres(std::string_view name) { return name.starts_with("gres/") ? name.substr(5) : name; }

// One resource, from "gres/gpu=2,gres/gpu:a100=2" or the older "gpu:a100:2". The typed counts repeat the plain one.
class TresCount {
 public:
  explicit TresCount(std::string_view name) : name_(name) {}

  // False if the item is of this resource and its count cannot be read.
  bool add(std::string_view item) {
    if (item.size() <= name_.size() || (item[name_.size()] != '=' && item[name_.size()] != ':')) return true;
    if (!item.starts_with(name_)) return true;
    const std::size_t last = item.find_last_of("=:");
    double count = 0;
    const auto [end, error] = std::from_chars(item.begin() + last + 1, item.end(), count, std::chars_format::fixed);
    if (error != std::errc() || end != item.end() || !(count >= 0)) return false;
    const std::string_view type = item.substr(name_.size(), last - name_.size());
    (type.empty() ? plain_ : typed_) += count;
    if (!type.empty()) typed_share_ += count * share_of_type(type);
    return true;
  }

  double total() const { return std::max(plain_ - typed_, 0.0) + typed_share_; }

 private:
  std::string_view name_;
  double plain_ = 0, typed_ = 0, typed_share_ = 0;
};

}  // namespace

bool is_slurm_table(const TableReader& table) {
  using namespace job_column;
  return table.has(tres) || (table.has(id) && table.heading(id).starts_with("JobID") && table.has(duration) &&
                             table.heading(duration).starts_with("Elapsed"));
}

bool has_limits_in_minutes(const TableReader& table) {
  using namespace job_column;
  const bool from_database = table.has(tres) && heading_key(table.heading(tres)).starts_with("tres");
  return table.has(limit) && (from_database || heading_key(table.heading(limit)) == "timelimitraw");
}

bool is_rounded_id(std::string_view id) {
  const std::size_t plus = id.find('+');
  return plus != id.npos && plus > 1 && is_digit(id[0]) && (id[plus - 1] == 'E' || id[plus - 1] == 'e') &&
         cell_number(id);
}

// Steps have no time limit or partition. Nothing if the table has neither column.
std::optional<bool> SacctRows::lacks_job_fields() const {
  for (const int column : {job_column::limit, job_column::partition}) {
    if (table_.has(column)) return table_.text(column).empty();
  }
  return std::nullopt;
}

bool SacctRows::is_step() {
  const std::string_view id = table_.text(job_column::id), name = table_.text(job_column::name);
  if (id.ends_with(".0")) {
    // pandas and spreadsheets write job 101 as 101.0, and then no id is a whole number.
    if (!ids_are_floats_) {
      ids_are_floats_ = table_.all_cells(job_column::id, [](std::string_view each) {
        return each.empty() || (each.find('.') != each.npos && is_digit(each.back()));
      });
    }
    return !*ids_are_floats_ || lacks_job_fields().value_or(false);
  }
  if (id.find('.') != id.npos) return !is_rounded_id(id);
  // An id cut short may have lost its dot. Steps follow their job.
  if (id.ends_with('+') && last_id_.starts_with(id.substr(0, id.size() - 1))) {
    const std::optional<bool> lacks = lacks_job_fields();
    if (!lacks && last_id_.ends_with('+') && name != "batch" && name != "extern") {
      table_.refuse(job_column::id, "is cut short, so a job cannot be told from a step. Run sacct with --parsable2.");
    }
    if (lacks.value_or(true)) return true;
  }
  last_id_ = id;
  return false;
}

std::optional<SlurmGpus> SacctRows::gpus_in(std::string_view tres) {
  constexpr std::size_t most_numbers_shown = 20;
  TresCount gpus(layout_.gpu_tres.empty() ? "gpu" : without_gres(layout_.gpu_tres)), shards("shard"), mps("mps");
  while (!tres.empty()) {
    const std::string_view whole = tres.substr(0, tres.find(',')), item = without_gres(whole);
    tres.remove_prefix(std::min(whole.size() + 1, tres.size()));
    if (!gpus.add(item) || !shards.add(item) || !mps.add(item)) return std::nullopt;
    // Slurm's own are numbered below 1000.
    if (!item.empty() && is_digit(item[0]) && numbered_.size() < most_numbers_shown) {
      const std::string_view number = item.substr(0, item.find_first_of("=:"));
      if (number.size() > 3 && !numbered_.contains(number)) numbered_.emplace(clipped(number, 12));
    }
  }
  if (gpus.total() > 0) return SlurmGpus{gpus.total()};
  if (mps.total() > 0) {
    if (!has_mps_) {
      builder_.assume(
          fmt::format("In the trace, {} of gres/mps count as one GPU. If gres.conf has another Count for "
                      "each GPU, set demand.trace_layout.mps_per_gpu.",
                      layout_.mps_per_gpu));
    }
    has_mps_ = true;
    return SlurmGpus{mps.total() / layout_.mps_per_gpu};
  }
  return layout_.shards_per_gpu ? SlurmGpus{shards.total() / *layout_.shards_per_gpu} : SlurmGpus{0, shards.total()};
}

SlurmGpus SacctRows::gpus() {
  const std::string_view tres = table_.text(job_column::tres);
  const bool cut_short = tres.ends_with('+');
  const std::optional<SlurmGpus> held = gpus_in(cut_short ? tres.substr(0, tres.rfind(',') + 1) : tres);
  const bool any = held && (held->gpus > 0 || held->unsized_shards > 0);
  has_tres_ = true;
  has_gpus_ = has_gpus_ || any;
  if (any || (held && !cut_short)) return *held;
  table_.refuse(job_column::tres, cut_short ? "is cut short before its GPUs. Run sacct with --parsable2."
                                            : "has no count of GPUs that can be read. Write it like gres/gpu=8.");
  return {};
}

void SacctRows::leave_out_shards(double shards, const TraceRow& row) {
  builder_.skip({"that held shards of a GPU", true}, row.line);
  ++shard_jobs_;
  shard_job_time_ += row.duration;
  shard_time_ += shards * row.duration;
}

void SacctRows::finish() {
  if (has_tres_ && !has_gpus_) {
    const std::string& heading = table_.heading(job_column::tres);
    if (!numbered_.empty()) {
      builder_.refuse(fmt::format(
          "{} names resources by number, and its jobs have {}. Set demand.trace_layout.gpu_tres to the one that "
          "`sacctmgr show tres` gives for gres/gpu.",
          heading, joined(std::vector(numbered_.begin(), numbered_.end()))));
    }
    builder_.refuse(fmt::format(
        "no job has {} in {}. Slurm records GPUs only while slurm.conf has AccountingStorageTRES=gres/gpu. If these "
        "jobs took whole GPU nodes, set demand.trace_layout.gpu_tres to node, and demand.trace_layout.gpus.unit to a "
        "node's GPUs. If another column lists their GRES, name it in demand.trace_layout.tres.",
        layout_.gpu_tres.empty() ? "gres/gpu" : clipped(layout_.gpu_tres), heading));
  }
  if (shard_jobs_ == 0) return;
  const std::string lost = fmt::format(
      "gres/shard is left out, which loses {} hours of {} job{}, or {} shard-hours. Set "
      "demand.trace_layout.shards_per_gpu to the shards that gres.conf gives each GPU.",
      rounded(shard_job_time_ / units::hour), with_commas(shard_jobs_), shard_jobs_ == 1 ? "" : "s",
      rounded(shard_time_ / units::hour));
  if (builder_.empty()) builder_.refuse("no job held a whole GPU, and " + lost);
  builder_.warn("trace_shards", "The trace's " + lost);
}

}  // namespace flopcast::core
