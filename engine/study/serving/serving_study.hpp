#pragma once
#include <optional>
#include <vector>

#include "engine/study/options.hpp"
#include "engine/study/performance.hpp"
#include "engine/study/serving/deployment_search.hpp"
#include "models/base/finding.hpp"
#include "models/serving/replica_memory.hpp"

namespace flopcast::core {

struct ServingWorkload {
  Transformer model;
  Serving serving;
};

struct ServingInput {
  Machine machine;  // with the GPUs that the service may use
  ServingWorkload work;
  std::uint64_t seed = 1;

  ServingJob job() const { return {machine, work.model, work.serving, seed}; }
};

// With so many clients for each replica.
struct InteractivityPoint {
  int clients = 0;
  Frequency per_user, per_gpu;  // output tokens
};

using InteractivityCurve = std::vector<InteractivityPoint>;

// The whole deployment under another load of the service's own kind: a rate of arrivals, or else clients.
struct LatencyPoint {
  std::optional<Frequency> offered;
  int clients = 0;
  Frequency output_token_rate;
  Seconds ttft, tpot;  // at the service's percentile
};

// The outcome is empty if the model does not fit, and the deployment is then the one that comes nearest.
struct ServingResult : TriedDeployment {
  ReplicaMemory memory;
  bool sized = false;                     // these are the fewest replicas that meet the targets
  int gpus_held = 0;                      // with any that the packing strands
  std::optional<Frequency> highest_rate;  // of open arrivals, that it serves within the targets
  double replicas_needed = 0;             // the load, over what one replica can take
  ServingRanges ranges;
  Errors errors;                                 // the throughput's range, by cause
  InteractivityCurve curve;                      // beyond the depth of figures
  std::vector<TriedDeployment> runners_up;       // likewise
  std::vector<InteractivityCurve> their_curves;  // at the depth of charts
  std::vector<LatencyPoint> latency_curve;       // likewise, lightest load first
  Findings findings;

  bool serves() const { return outcome.output_token_rate > Frequency{}; }
  // The rate is of output tokens, on one GPU that is as full as the targets allow.
  Performance performance() const;
};

// Searches for whatever the layout and the replicas leave open, and simulates the load. Throws InputError and
// Cancelled.
ServingResult study_serving(const ServingInput& input, const Options& options, Context& context);

struct ServiceNeeds {
  int gpus = 0;
  bool uses_fabric = false;
};

// The whole nodes that the service would be given, if the machine had any number. With no load to size it by, or
// targets that no number meets, they hold the smallest replica that fits.
ServiceNeeds needs_of_service(const ServingInput& input, Context& context);

}  // namespace flopcast::core
