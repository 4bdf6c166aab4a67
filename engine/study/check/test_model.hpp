#pragma once
#include <memory>
#include <span>

#include "engine/sim/network/collective_run.hpp"
#include "engine/study/check/checked_test.hpp"
#include "engine/study/check/nccl_settings.hpp"
#include "models/scenario/resolved.hpp"

namespace flopcast::core {

// Predicts one test on one cluster, as it was run or under a supposed fault.
class TestModel {
 public:
  // `nic_share` is what the test has of each NIC that it uses. Throws Partitioned.
  TestModel(Resolved tested, Collective collective, Tuning tuning, std::span<const MeasuredPoint> points,
            Context& context, double nic_share = 1);

  const Cluster& cluster() const { return tested_->scenario.cluster; }
  const Tuning& tuning() const { return tuning_; }
  bool crosses_network() const { return cluster().gpus > cluster().scale_up_domain; }

  CheckedTest checked() const { return checked(tuning_); }
  // `network` scales the rate of every NIC.
  CheckedTest checked(const Tuning& tuning, double network = 1) const;
  // The least share of the NICs' rate that would give the measured speed; 1 if none would.
  double network_share() const;

  TestModel with(Tuning tuning) const;
  // The same test on a cluster with one key changed, and no faults.
  TestModel with(std::string_view key, Value value) const;

 private:
  Transfer fastest(Bytes size, const Tuning& tuning, double network) const;

  std::shared_ptr<const Resolved> tested_;  // `run_` refers to it
  std::shared_ptr<CollectiveRun> run_;
  Collective collective_;
  Tuning tuning_;
  std::vector<MeasuredPoint> points_;
  Context* context_;
  double nic_share_;
};

}  // namespace flopcast::core
