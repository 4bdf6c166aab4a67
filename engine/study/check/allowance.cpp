#include "engine/study/check/allowance.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <optional>

#include "engine/study/check/curve_shape.hpp"
#include "models/base/format.hpp"

namespace flopcast::core {
namespace {

constexpr double same_scale = 1.5;      // in ranks, either way
constexpr double repeatability = 0.97;  // of one cluster, from run to run
constexpr double most_asked = 0.9;      // of a prediction, which is itself some percent off
// As a step's range is: by half, beyond twice the largest measurement.
constexpr double farthest_extrapolation = 2, widening = 1.5;

using References = std::vector<const Reference*>;

double apart(double a, double b) { return std::max(a / b, b / a); }

// The reference's share at the sizes nearest to the test's own, since the model's error varies with the size.
double share_at_sizes(const Reference& reference, const CheckedTest& test) {
  std::vector<double> shares;
  for (const CheckedPoint& point : large_sizes(test.points)) {
    const auto distance = [&](const CheckedPoint& other) { return apart(other.size.base(), point.size.base()); };
    shares.push_back(std::ranges::min(reference.test.points, {}, distance).share());
  }
  std::ranges::sort(shares);
  return shares[shares.size() / 2];
}

// The best published cluster shows what can be had, and none that was published is failed.
Allowance allowance_near(int ranks, const References& like, const CheckedTest& test) {
  double best = 0, worst = 1;
  const Reference* slowest = nullptr;
  for (const Reference* reference : like) {
    if (apart(reference->test.ranks, ranks) > same_scale) continue;
    const double share = share_at_sizes(*reference, test);
    best = std::max(best, share);
    if (share < worst) {
      worst = share;
      slowest = reference;
    }
  }
  const double least = std::min(least_healthy_share * std::min(best, 1.0), repeatability * worst);
  if (slowest == nullptr || least >= least_healthy_share) return {};
  return {least, fmt::format("A published cluster of {} GPUs ({}) reaches {} of its own prediction.",
                             with_commas(slowest->test.ranks), slowest->id, percent(worst, 0))};
}

Allowance widened(const Allowance& allowance, std::string reason) {
  // In the ratio of the times, so that it stays above zero.
  return {std::pow(allowance.least_share, widening), std::move(reason)};
}

}  // namespace

ModelError::ModelError(const Library& library, Context& context) : library_(library), context_(context) {}

ModelError::Kind ModelError::kind_of(const Cluster& cluster, Collective collective) {
  if (cluster.gpus <= cluster.scale_up_domain) return {.scale_up = cluster.gpu.scale_up};
  return {.crosses_network = true,
          .rack_domains = cluster.scale_up_domain > cluster.gpus_per_node,
          .in_network = cluster.fabric.in_network_reduction && collective == Collective::all_reduce,
          .through_hosts = cluster.fabric.transport.host_limit > Bandwidth{} || cluster.gpu.scale_up == ScaleUp::pcie};
}

const std::vector<Reference>& ModelError::references_for(Kind kind) {
  if (!published_) {
    published_ = library_.read_published_sweeps();
    for (const PublishedSweep& sweep : published_->all) {
      try {
        clusters_.emplace_back(&sweep, resolve(sweep.scenario, library_));
      } catch (const InputError&) {
        continue;  // the user's catalog has changed a part so that this cluster cannot be built
      }
    }
  }
  const auto [known, added] = by_kind_.try_emplace(kind);
  for (const auto& [sweep, resolved] : clusters_) {
    if (!added || kind_of(resolved.scenario.cluster, sweep->collective) != kind) continue;
    Tuning tuning;
    if (sweep->algorithm != Algorithm::automatic) tuning.algorithms = {sweep->algorithm};
    known->second.push_back(
        {sweep->id, TestModel(resolved, sweep->collective, tuning, sweep->points, context_).checked()});
  }
  return known->second;
}

Allowance ModelError::allowance(const TestModel& model, const CheckedTest& test) {
  Allowance measured = measured_allowance(model, test);
  if (test.algorithm != Algorithm::in_network) return measured;
  // SHARP is off unless asked for, so the limit must tell a cluster that has it from one that has not.
  const double without = test.share / model.checked(model.tuning().without(Algorithm::in_network)).share;
  const double least = without / (repeatability * repeatability);
  return least > measured.least_share && least < most_asked ? Allowance{least} : measured;
}

Allowance ModelError::measured_allowance(const TestModel& model, const CheckedTest& test) {
  References like, same_algorithm;
  for (const Reference& reference : references_for(kind_of(model.cluster(), test.collective))) {
    if (!reference.test.large) continue;
    const bool direct = test.algorithm == Algorithm::direct || reference.test.algorithm == Algorithm::direct;
    if (direct && reference.test.collective != test.collective) continue;
    like.push_back(&reference);
    if (reference.test.algorithm == test.algorithm) same_algorithm.push_back(&reference);
  }
  if (!same_algorithm.empty()) like = same_algorithm;
  if (like.empty()) return widened({}, "No published measurement covers this test on this kind of cluster.");

  std::optional<int> below, above;
  for (const Reference* reference : like) {
    const int ranks = reference->test.ranks;
    if (apart(ranks, test.ranks) <= same_scale) return allowance_near(test.ranks, like, test);
    if (ranks < test.ranks) below = std::max(below.value_or(ranks), ranks);
    if (ranks > test.ranks) above = std::min(above.value_or(ranks), ranks);
  }
  if (!below) return allowance_near(*above, like, test);
  Allowance smaller = allowance_near(*below, like, test);
  if (!above) {
    if (test.ranks <= farthest_extrapolation * *below) return smaller;
    return widened(smaller, fmt::format("The largest published test like it has {} GPUs. {}", with_commas(*below),
                                        smaller.reason));
  }
  const Allowance larger = allowance_near(*above, like, test);
  const double along = std::log(1.0 * test.ranks / *below) / std::log(1.0 * *above / *below);
  return {std::lerp(smaller.least_share, larger.least_share, along),
          larger.least_share < smaller.least_share ? larger.reason : smaller.reason};
}

}  // namespace flopcast::core
