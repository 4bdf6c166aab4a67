#pragma once
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/study/fleet/fleet_detail.hpp"
#include "engine/study/fleet/fleet_study.hpp"

namespace flopcast::core {

struct RunAsJob;

// A scenario's demand as work for its cluster: who the teams are and how long each kind of job takes. The jobs
// themselves, which may be millions, are drawn only if the context has no result for them.
class FleetWork {
 public:
  // Needs the report's training and run if there is a model. The scenario must outlive the plan.
  FleetWork(const Scenario& scenario, const Report& report, Context& context);

  // The work on this many of the cluster's GPUs. Threads may call it together.
  std::shared_ptr<const FleetSummary> summary_on(int gpus, Context& context) const;

  double time_factor() const { return time_factor_; }
  bool nodes_fail() const { return setup_.node_failure_rate > Frequency{}; }
  const std::optional<FleetJob>& training_run() const { return training_run_; }
  const Findings& findings() const { return findings_; }

 private:
  int team_named(const std::string& name);
  int add_kind(const JobKind& kind);
  void add_trace(const JobTrace& trace);
  void add_class(const JobClass& job_class, Context& context);
  void add_training_run(const RunAsJob& run);
  void note_unused_teams();
  FleetLoad workload() const;
  std::string work_key() const;

  const Scenario& scenario_;
  FleetSetup setup_;  // without its layout
  double time_factor_;
  FleetLoad frame_;                            // without its jobs
  std::map<std::string, int> team_ids_;        // by normalized name
  std::vector<std::vector<FleetJob>> shapes_;  // by class
  std::optional<FleetJob> training_run_;
  std::string key_;
  Findings findings_;
};

}  // namespace flopcast::core
