#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/fleet/fleet_input.hpp"
#include "engine/study/fleet/pool_fits.hpp"
#include "models/base/finding.hpp"
#include "models/demand/job_stream.hpp"

namespace flopcast::core {

// All that one simulation of the fleet depends on, short of the jobs themselves, which may be millions.
struct FleetCase {
  FleetRules rules;
  FleetLoad load;  // without its jobs
  std::shared_ptr<const JobTrace> trace;
  Replay replay;
  std::vector<JobClass> classes;
  std::vector<std::vector<FleetJob>> shapes;  // by class
  std::optional<FleetJob> training_run;
  auto operator<=>(const FleetCase&) const = default;
};

// The demand as work for the pools: who the teams are and how fast each kind of job runs.
class FleetWork {
 public:
  // What the input refers to must outlive this.
  FleetWork(const FleetInput& input, Context& context);

  // The work with this many GPUs in the first pool. Threads may call it together.
  std::shared_ptr<const FleetSummary> summary_on(int gpus, Context& context) const;
  double time_factor() const { return time_factor_; }
  bool nodes_fail() const { return case_.rules.node_failure_rate > Frequency{}; }
  const ModelledWork& modelled() const { return fits_.modelled; }
  const Findings& findings() const { return fits_.findings; }
  const std::vector<double>& speeds() const { return fits_.speeds(); }

 private:
  int team_named(const std::string& name);
  int add_kind(const JobKind& kind);
  void add_trace(const JobTrace& trace);
  void add_class(const JobClass& job_class, Context& context);
  void add_service(const Service& service, Context& context);
  void add_training_run(const RunAsJob& run, Context& context);
  void note_unused_teams();

  FleetInput input_;
  FleetCase case_;  // without its pools
  double time_factor_;
  std::map<std::string, int> team_ids_;  // by normalized name
  PoolFits fits_;
};

}  // namespace flopcast::core
