#include "models/demand/trace_layout.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& TraceColumn::record() {
  static const Record record =
      Declare<TraceColumn>()
          .field("column", &TraceColumn::column, "Its heading in the file, or \"none\" to leave it unread.")
          .field("unit", &TraceColumn::unit,
                 "What a bare 1 stands for: a time such as ms or \"10 min\", or for gpus percent, milli or a number.");
  return record;
}

const Record& TraceLayout::record() {
  using T = TraceLayout;
  constexpr FieldRules by_heading = {.shorthand = "column"};
  static const Record record =
      Declare<T>()
          .field("submit", &T::submit, "When the job was submitted.", by_heading)
          .field("start", &T::start, "When it started.", by_heading)
          .field("end", &T::end, "When it ended.", by_heading)
          .field("duration", &T::duration, "How long it ran.", by_heading)
          .field("time_limit", &T::time_limit, "How long it asked for.", by_heading)
          .field("gpus", &T::gpus, "The GPUs of each of its instances.", by_heading)
          .field("instances", &T::instances, "How many instances, workers or nodes it had.", by_heading)
          .field("tres", &T::tres, "Slurm's list of its resources, in place of gpus.", by_heading)
          .field("team", &T::team, "Whose it was.", by_heading)
          .field("priority", &T::priority, "A number, the higher first.", by_heading)
          .field("id", &T::id, "What its repeats, requeues and resizes have in common.", by_heading)
          .field("state", &T::state, "Whether it is pending, running or over.", by_heading)
          .field("date_order", &T::date_order, "How to read 03/04/2026 where no other date settles it.")
          .field("gpu_tres", &T::gpu_tres, "The TRES that counts GPUs, by number or name; gres/gpu by default.")
          .field("shards_per_gpu", &T::shards_per_gpu, "How many of Slurm's gres/shard make a GPU, as in gres.conf.",
                 {.min = 1, .max = 1e6})
          .field("mps_per_gpu", &T::mps_per_gpu, "The same for gres/mps.", {.min = 1, .max = 1e6});
  return record;
}

}  // namespace flopcast::core
