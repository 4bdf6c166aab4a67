#pragma once
#include <string>
#include <vector>

#include "models/base/units.hpp"
#include "models/collectives/collective.hpp"

namespace flopcast::core {

// Healthy clusters of one design differ by up to a fifth.
inline constexpr double least_healthy_share = 0.8;

struct CheckedPoint {
  Bytes size;
  Seconds measured, predicted;
  Bandwidth measured_bus, predicted_bus;

  double share() const { return predicted / measured; }
};

// How far under its prediction a test may fall, given the model's own error.
struct Allowance {
  double least_share = least_healthy_share;
  std::string reason;  // a sentence, where it is below the usual share
};

enum class CauseKind {
  other_gpu,
  sockets,
  few_nics,
  mixed_nics,
  gpudirect_off,
  gpudirect_throttled,
  slow_link,
  uplinks,
  packet_loss,
  sharp_off,
  nvls_off,
  p2p_off,
  mnnvl_off,
  few_channels,
  peer_channels,
  scale_up_link,
  pcie_acs,
  pcie_link,
  throttled_gpu,
  algorithm,
  late_rank,
  warm_up,
  passing_load,
  socket_threads
};
constexpr auto names_of(CauseKind) {
  return names("other_gpu", "sockets", "few_nics", "mixed_nics", "gpudirect_off", "gpudirect_throttled", "slow_link",
               "uplinks", "packet_loss", "sharp_off", "nvls_off", "p2p_off", "mnnvl_off", "few_channels",
               "peer_channels", "scale_up_link", "pcie_acs", "pcie_link", "throttled_gpu", "algorithm", "late_rank",
               "warm_up", "passing_load", "socket_threads");
}

struct Cause {
  CauseKind kind = CauseKind::slow_link;
  std::string text;     // a clause
  std::string command;  // that would confirm it
  bool stated = false;  // by the log, rather than inferred
};

struct CheckedTest {
  Collective collective = Collective::all_reduce;
  int ranks = 0, nodes = 0, per_node = 0, groups = 1;
  std::vector<CheckedPoint> points;
  Algorithm algorithm = Algorithm::ring;  // predicted, at the largest size
  double share = 1;                       // measured over predicted speed: the median at large sizes
  bool large = true;                      // false if the test stops short of the sizes that show bandwidth
  Allowance allowance;
  std::vector<Cause> causes;  // of a slow test, the likeliest first
};

}  // namespace flopcast::core
