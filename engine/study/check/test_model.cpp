#include "engine/study/check/test_model.hpp"

#include <algorithm>
#include <cmath>

#include "engine/study/check/curve_shape.hpp"

namespace flopcast::core {

TestModel::TestModel(Resolved tested, Collective collective, Tuning tuning, std::span<const MeasuredPoint> points,
                     Context& context, double nic_share)
    : tested_(std::make_shared<const Resolved>(std::move(tested))),
      collective_(collective),
      tuning_(std::move(tuning)),
      points_(points.begin(), points.end()),
      context_(&context),
      nic_share_(nic_share) {
  const Scenario& scenario = tested_->scenario;
  run_ = std::make_shared<CollectiveRun>(scenario.cluster, scenario.training.placement, scenario.seed, context);
  run_->tune({collective, points_.back().bytes});  // routes it, so that a partition shows here
}

Transfer TestModel::fastest(Bytes size, const Tuning& tuning, double network) const {
  Call call{.collective = collective_, .size = size, .network_efficiency = nic_share_ * network};
  std::optional<Transfer> best;
  const auto consider = [&](Algorithm algorithm) {
    call.algorithm = algorithm;
    for (const Protocol protocol : tuning.protocols) {
      call.protocol = protocol;
      const std::optional<Transfer> transfer = run_->tune(call);
      if (transfer && (!best || transfer->time_alone < best->time_alone)) best = transfer;
    }
  };
  // Across domains the tuner takes nvls to mean nvls_tree, which a list of several has ruled on by name.
  for (const Algorithm algorithm : tuning.algorithms) {
    if (algorithm != Algorithm::nvls || !crosses_network() || tuning.algorithms.size() == 1) consider(algorithm);
  }
  // NCCL falls back on a ring when what is forced cannot run the collective.
  if (!best) consider(Algorithm::ring);
  call.protocol.reset();
  return best ? *best : run_->tune(call).value();
}

CheckedTest TestModel::checked(const Tuning& tuning, double network) const {
  context_->throw_if_cancelled();
  CheckedTest test{collective_, run_->ranks(), cluster().nodes(), std::min(run_->ranks(), cluster().gpus_per_node)};
  for (const MeasuredPoint& point : points_) {
    const Transfer transfer = fastest(point.bytes, tuning, network);
    const Seconds time = transfer.time_alone;
    test.algorithm = transfer.algorithm;
    test.points.push_back({point.bytes, point.time, time, point.bus_bandwidth,
                           time > Seconds{} ? point.bytes / time * bus_factor(collective_, test.ranks) : Bandwidth{}});
  }
  test.share = share_of(test.points);
  test.large = shows_bandwidth(test.points);
  return test;
}

double TestModel::network_share() const {
  constexpr int halvings = 12;
  double low = 1e-4, high = 1;
  for (int i = 0; i < halvings; ++i) {
    const double middle = std::sqrt(low * high);
    (checked(tuning_, middle).share > 1 ? low : high) = middle;
  }
  return high;
}

TestModel TestModel::with(Tuning tuning) const {
  TestModel retuned = *this;
  retuned.tuning_ = std::move(tuning);
  return retuned;
}

TestModel TestModel::with(std::string_view key, Value value) const {
  Document document = tested_->document;
  document.set("cluster.faults", {});
  if (key == "cluster.fabric.transport") {
    // These belong to one transport.
    for (const char* own : {"cluster.fabric.in_network_reduction", "cluster.fabric.switch"}) document.set(own, {});
  }
  document.set(key, std::move(value));
  return {resolve(document, *tested_->library), collective_, tuning_, points_, *context_, nic_share_};
}

}  // namespace flopcast::core
