#include "models/site/reliability.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Reliability::record() {
  using R = Reliability;
  constexpr FieldRules delay{.max = 1e7, .from_catalog = true};
  static const Record record =
      Declare<R>()
          .field("failures_per_1000_node_days", &R::failures_per_1000_node_days,
                 "Failures that stop a job; the catalog's by default. Meta's research clusters saw 2.3 and 6.5.",
                 {.max = 1e6, .from_catalog = true})
          .field("restart_s", &R::restart,
                 "From a failure until the job is ready to load its checkpoint; the catalog's by default.", delay)
          .field("detection_s", &R::detection, "How long a failed job hangs unnoticed, on top of restart_s.",
                 {.max = 1e7})
          .field("hardware_share", &R::hardware_share,
                 "Share of failures that take the node away for repair; the catalog's by default.",
                 {.max = 1, .from_catalog = true})
          .field("repair_hours", &R::repair, "Until such a node is back; the catalog's by default.",
                 {.max = 8760, .from_catalog = true})
          .field("spare_nodes", &R::spare_nodes,
                 "Nodes bought on top of the cluster, which with those that the job leaves idle replace failed ones. "
                 "By default a replacement is always at hand, and none is priced; a plan buys those that pay.",
                 {.max = 1e5})
          .field("checkpoint_interval_s", &R::checkpoint_interval,
                 "Training time between checkpoints; by default the one that keeps the most work.",
                 {.max = 3e7, .positive = true})
          .field("async_checkpoint", &R::async_checkpoint,
                 "Training goes on while a copy in host memory is written out.")
          .field("checkpoint_bytes_per_parameter", &R::checkpoint_bytes_per_parameter,
                 "12 for fp32 weights and Adam's two moments, 14 with a bf16 copy, 2 for bare weights; the "
                 "catalog's by default.",
                 {.min = 0.1, .max = 100, .from_catalog = true})
          .field("checkpoints_kept", &R::checkpoints_kept, "Checkpoints that storage must hold.",
                 {.min = 1, .max = 1e6})
          .field("preemptions_per_node_hour", &R::preemptions_per_node_hour,
                 "Puts the run on spot instances that are taken away at this rate, such as \"5%\". Left out, the run "
                 "is never preempted, and the spot price is judged at 1%.",
                 {.max = 100})
          .field("preemption_notice_s", &R::preemption_notice,
                 "Warning of a preemption: 120 on AWS, 30 on Google. A checkpoint that fits in it loses no work.",
                 delay)
          .field("reacquire_s", &R::reacquire,
                 "The wait for another spot instance, on top of restart_s; the catalog's by default.", delay)
          .field("replicas", &R::replicas,
                 "Runs to simulate. By default up to 1,000, and fewer where many interruptions make them all alike.",
                 {.min = 1, .max = 1e5});
  return record;
}

void Reliability::expand(Value& fields, Reading& reading) { reading.fill_from_catalog(fields, "reliability"); }

}  // namespace flopcast::core
