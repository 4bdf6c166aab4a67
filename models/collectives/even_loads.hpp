#pragma once
#include "models/collectives/device_mesh.hpp"
#include "models/collectives/footprint.hpp"

namespace flopcast::core {

// A mesh's link loads from its strides alone, at a cost that does not grow with its size. Groups are taken to line up
// with domains and leaves, and to spread evenly over their links, so routing them finds as much or more.
class EvenLoads {
 public:
  EvenLoads(const TopologySpec& spec, const SwitchNetwork& switches, const DeviceMesh& mesh);

  Bottlenecks shape(Communicator communicator) const;
  // Its `even_uplink` is for all the stages under one block sending at once.
  Bottlenecks bottlenecks(Communicator communicator, Pattern pattern) const;
  // Whether a stage's sends along the pipeline leave their domain.
  bool leaves_domain(Communicator direction, int stage) const;
  // A stage's part of those loads, on a few links that stand for all: one of each kind.
  Path path(Communicator communicator, const Bottlenecks& loads, int stage) const;
  int link_count() const { return static_cast<int>(link_kinds + communicator_count) * mesh_.pp; }

 private:
  // With rails, a block is all the leaves that its nodes share.
  struct Tier {
    int gpus = 1;    // under one block
    int cables = 1;  // that leave it
  };

  int places_among(int ranks) const;
  int members_among(Communicator communicator, int ranks) const;
  double sent_out(Communicator communicator, Pattern pattern, int ranks) const;
  double scale_up_load(Pattern pattern, const Bottlenecks& shape) const;
  void load_uplinks(Communicator communicator, Pattern pattern, Bottlenecks& loads) const;

  const TopologySpec& spec_;
  const DeviceMesh& mesh_;
  std::vector<Tier> tiers_;
};

}  // namespace flopcast::core
