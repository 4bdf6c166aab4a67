#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/demand/diurnal_profile.hpp"
#include "models/demand/job_traffic.hpp"
#include "models/demand/reinforcement_learning.hpp"
#include "models/demand/trace_layout.hpp"
#include "models/hardware/gpu.hpp"
#include "models/hardware/pool.hpp"
#include "models/llm/transformer.hpp"
#include "models/serving/serving.hpp"
#include "models/training/training.hpp"

namespace flopcast::core {

struct JobTrace;
struct MeasuredDemand;

enum class SchedulerKind { backfill, fifo };
constexpr auto names_of(SchedulerKind) { return names("backfill", "fifo"); }

enum class Arrivals { poisson, regular };
constexpr auto names_of(Arrivals) { return names("poisson", "regular"); }

enum class Distribution { lognormal, exponential, fixed };
constexpr auto names_of(Distribution) { return names("lognormal", "exponential", "fixed"); }

// Jobs that arrive alike and ask for the same kind of thing.
struct JobClass : DiurnalProfile {
  std::string name, team;
  Frequency rate;
  Arrivals arrivals = Arrivals::poisson;
  std::vector<int> gpus;  // empty only with a model, for the fewest that hold it
  int mig_slices = 0;
  Seconds duration;
  Distribution distribution = Distribution::lognormal;
  double duration_spread = 1;
  std::optional<Gpu> measured_on;
  std::optional<Transformer> model;
  double tokens = 0;
  std::optional<Training> training;
  std::optional<ReinforcementLearning> rl;
  std::optional<NetworkProfile> network;
  std::vector<std::string> pools;  // empty for any
  Seconds time_limit;
  int priority = 0;
  bool preemptible = true, may_burst = true;

  static const Record& record();
  void finish(Reading& reading);
  auto operator<=>(const JobClass&) const = default;
};

// Inference, which holds GPUs on a daily curve.
struct Service : DiurnalProfile {
  std::string name, team;
  double peak_gpus = 0;  // or else the next three
  std::optional<Transformer> model;
  Frequency peak_rate;
  std::optional<Serving> serving;
  std::vector<std::string> pools;  // empty for any
  bool may_burst = false;

  static const Record& record();
  void finish(Reading& reading);
};

struct Team {
  std::string name;
  std::optional<int> quota_gpus, borrow_gpus;
  int priority = 0;

  static const Record& record();
  void finish(Reading& reading);
  auto operator<=>(const Team&) const = default;
};

struct Maintenance {
  Seconds start, duration, period;
  int nodes = 0;  // zero for all

  static const Record& record();
  void finish(Reading& reading);
  auto operator<=>(const Maintenance&) const = default;
};

struct Demand {
  // What Meta reports of its two research clusters (arXiv 2410.21680).
  static constexpr double assumed_utilization = 0.8;

  std::optional<double> utilization;
  std::optional<double> daily_swing, weekend;  // of the scenario's own service
  std::vector<JobClass> jobs;
  FilePath trace_file;
  std::string trace_columns;
  TraceLayout trace_layout;
  std::string trace_start, trace_end;
  double trace_scale = 1;
  int trace_repeat = 1;
  std::optional<double> trace_growth;
  std::vector<FilePath> usage_files;
  double usage_scale = 1, usage_growth = 0;
  std::vector<Service> services;
  std::optional<Watts> measured_power_cap;
  std::optional<Gpu> measured_on;
  std::optional<Transformer> reference_model;
  std::optional<double> mfu;

  SchedulerKind scheduler = SchedulerKind::backfill;
  bool preemption = true;
  std::optional<Placement> placement;
  NetworkProfile network;
  std::optional<FabricSpec> measured_fabric;
  std::vector<Team> teams;
  std::optional<Seconds> burst_after;
  std::optional<bool> failures;
  Seconds checkpoint_interval = units::hour;
  std::vector<Maintenance> maintenance;
  std::vector<int> cluster_sizes;
  Seconds target_wait = units::hour;

  std::shared_ptr<const JobTrace> trace;  // what `trace_file` holds
  bool trace_fills_horizon = false;       // it grows, or pools come and go, so no one stretch can stand for the rest
  std::shared_ptr<const MeasuredDemand> measured;  // what `usage_files` hold

  // Out of line, since every file that copies one would otherwise compile them again.
  Demand();
  Demand(const Demand&);
  Demand(Demand&&) noexcept;
  Demand& operator=(const Demand&);
  Demand& operator=(Demand&&) noexcept;
  ~Demand();

  // Whether jobs or services decide the utilization, and not a plain figure.
  bool simulated() const { return !trace_file.empty() || !jobs.empty() || !services.empty(); }
  // Whether any job is given by its duration, and not by a model.
  bool has_stated_durations() const {
    return trace || std::ranges::any_of(jobs, [](const JobClass& each) { return !each.model; });
  }
  // Whether a trace is played to its last job, and stands for the horizon.
  bool replays() const { return trace && !trace_fills_horizon; }

  static const Record& record();
  void finish(Reading& reading);
  void fit_to(const Pools& pools, Seconds horizon, Reading& reading);
};

// Whether a job class or a service with this list of pools may use one.
bool allows(const std::vector<std::string>& names, const Pool& pool);

}  // namespace flopcast::core
