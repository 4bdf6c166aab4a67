#include "engine/study/fleet/modelled_work.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "engine/study/fleet/fleet_speed.hpp"
#include "models/base/format.hpp"
#include "models/demand/job_stream.hpp"

namespace flopcast::core {
namespace {

// With the spare room in its last replica, which decides how soon it can give one up and when growth needs another.
ServiceSize size_of_service(const Service& service, const ServingJob& job, const TriedDeployment& tried,
                            Context& context) {
  constexpr double just_over = 1e-3;
  const double replicas = tried.deployment.replicas, each = tried.deployment.gpus() / replicas;
  const Frequency highest = highest_rate(job, tried, context).value_or(service.peak_rate);
  const double needed = std::clamp(replicas * (service.peak_rate / highest), replicas - 1 + just_over, replicas);
  return {needed * each, each};
}

void note_service(const ServingJob& job, bool meets_targets, SizedService& sized) {
  const std::string where = fmt::format("The service \"{}\" on the {}", sized.name, job.machine.gpu.name);
  if (!sized.outcome.fits) {
    sized.findings.push_back({Severity::error, "service_cannot_run",
                              where + " cannot be served by any number of replicas, so the fleet's figures leave it "
                                      "out. Free its layout, shorten its requests, or give it smaller weights."});
    return;
  }
  if (!meets_targets) {
    sized.findings.push_back({Severity::error, "service_misses_targets",
                              where + " misses its latency targets with any number of replicas, so it is sized only "
                                      "to keep up. Loosen them, or give it smaller weights or speculation."});
  } else if (!job.serving.has_targets()) {
    sized.findings.push_back(
        {Severity::note, "service_has_no_targets",
         fmt::format("{} is sized only to keep up, which gives a mean TTFT of {} and TPOT of {} at "
                     "its peak. Give it serving.max_ttft_ms and serving.max_tpot_ms.",
                     where, readable(sized.outcome.ttft.mean), readable(sized.outcome.tpot.mean))});
  }
  const ServingRanges ranges = serving_ranges(job, sized.deployment);
  sized.range = ranges.throughput;
  if (!ranges.unmeasured.empty()) {
    sized.findings.push_back({Severity::warning, "service_uncalibrated",
                              fmt::format("{} rests on no measured test of {}, so its GPUs may be {} off. Fit a "
                                          "benchmark of your own with calibrate.",
                                          where, joined(ranges.unmeasured), percent(sized.range, 0))});
  }
  if (job.serving.trace == nullptr) return;
  for (const std::string& note : job.serving.trace->notes)
    sized.findings.push_back({Severity::note, "request_trace", fmt::format("{}: {}", sized.name, note)});
}

double mean_service_gpus(const Service& service, const ServiceSize& size, Seconds horizon) {
  const ServiceLoad load{service};
  constexpr int moments = 7 * 24, stretches = 12;
  double sum = 0;
  for (int stretch = 0; stretch < stretches; ++stretch) {
    for (int moment = 0; moment < moments; ++moment)
      sum += size.gpus_for(load.load_at(moment * units::hour, (stretch + 0.5) / stretches * horizon));
  }
  return sum / (moments * stretches);
}

// Mean GPUs in use, of the same work on two machines.
struct GpusOnBoth {
  double here = 0, there = 0;
};

void add_class_on_both(const FleetInput& here, const FleetInput& there, const JobClass& job_class, GpusOnBoth& gpus,
                       Context& context) {
  const std::vector<RunAsJob> jobs = class_jobs(here, job_class, context);
  const Frequency rate = expected_jobs(job_class, here.horizon) / count_of(jobs) / here.horizon;
  for (const RunAsJob& job : jobs) {
    const RunAsJob moved = smallest_job(there, job_class, job_class.gpus.empty() ? 1 : job.gpus, context);
    gpus.here += rate * job.duration * job.gpus;
    gpus.there += rate * moved.duration * moved.gpus;
  }
}

}  // namespace

SizedService size_service(const FleetInput& input, const Service& service, Context& context) try {
  Machine machine = input.pool;
  machine.faults.clear();  // its replicas may land anywhere
  Serving serving = *service.serving;
  serving.request_rate = service.peak_rate;
  const ServingJob job{machine, *service.model, serving, input.seed};

  std::optional<TriedDeployment> fewest = fewest_replicas(job, context);
  const bool meets_targets = fewest.has_value();
  if (!fewest && serving.has_targets()) {
    serving.max_ttft = serving.max_tpot = std::nullopt;
    fewest = fewest_replicas(job, context);
  }
  SizedService sized{fewest.value_or(TriedDeployment{}),
                     service.name.empty() ? service.model->name : service.name,
                     service.model->name,
                     0,
                     service.peak_rate,
                     serving.percentile};
  if (fewest) sized.size = size_of_service(service, job, *fewest, context);
  sized.outcome.meets_targets = meets_targets;
  note_service(job, meets_targets, sized);
  return sized;
} catch (const InputError& error) {
  throw error.nested("serving", fmt::format("demand.services.{}", &service - input.demand.services.data()));
}

double demand_speed(const FleetInput& input, double mean_gpus, const Machine& other,
                    const std::function<double()>& speed_of_rest, Context& context) {
  const Demand& demand = input.demand;
  const FleetInput there = input.on(other);
  bool has_rest = demand.trace || input.run;
  GpusOnBoth gpus;
  for (const JobClass& job_class : demand.jobs) {
    has_rest = has_rest || !job_class.model;
    if (job_class.model) add_class_on_both(input, there, job_class, gpus, context);
  }
  for (const Service& service : demand.services) {
    has_rest = has_rest || !service.model;
    if (!service.model) continue;
    const SizedService own = size_service(input, service, context), moved = size_service(there, service, context);
    if (own.works() && !moved.works()) {
      throw InputError("finance.rented_gpu",
                       fmt::format("{} cannot serve \"{}\" within its targets. Rent another GPU, or give "
                                   "finance.rented_gpu_speed.",
                                   other.gpu.name, own.name));
    }
    gpus.here += mean_service_gpus(service, own.size, input.horizon);
    gpus.there += mean_service_gpus(service, moved.size, input.horizon);
  }
  if (gpus.here == 0 || gpus.there == 0) return speed_of_rest();
  const double rest = has_rest ? mean_gpus - gpus.here : 0;
  return rest > 0 ? mean_gpus / (gpus.there + rest / speed_of_rest()) : gpus.here / gpus.there;
}

}  // namespace flopcast::core
