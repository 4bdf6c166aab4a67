#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <numeric>

#include "models/base/choice.hpp"

namespace flopcast::core {

enum class Placement { packed, random };
constexpr auto names_of(Placement) { return names("packed", "random"); }

enum class Neighbours { none, all_reduce, all_to_all };
constexpr auto names_of(Neighbours) { return names("none", "all_reduce", "all_to_all"); }

enum class Axis { tp, cp, dp, pp };
constexpr auto names_of(Axis) { return names("tp", "cp", "dp", "pp"); }

// How a job's ranks are arranged along its axes of parallelism.
struct DeviceMesh {
  int tp = 1, cp = 1, dp = 1, pp = 1;
  int ep = 1, etp = 1;  // the experts' own axes, over the ranks of a stage
  int shard = 1;        // of the dp x cp ranks that hold the same weights, those that share one copy
  std::array<Axis, 4> order = {Axis::tp, Axis::cp, Axis::dp, Axis::pp};  // the innermost first
  Placement placement = Placement::packed;

  int ranks() const { return tp * cp * dp * pp; }
  // The ranks that hold the same experts, and of those the ones that share a copy: as many as fit in a shard group.
  int expert_holders() const { return tp * cp * dp / (ep * etp); }
  int expert_shard() const { return std::gcd(expert_holders(), std::max(1, tp * shard / (ep * etp))); }
  int degree(Axis axis) const { return axis == Axis::tp ? tp : axis == Axis::cp ? cp : axis == Axis::dp ? dp : pp; }
  // Ranks from one to the next along the axis.
  int stride(Axis axis) const {
    int product = 1;
    for (const auto* inner = order.begin(); *inner != axis; ++inner) product *= degree(*inner);
    return product;
  }
  auto operator<=>(const DeviceMesh&) const = default;
};

enum class Communicator { tp, cp, ep, etp, shard, replica, expert_shard, pp_forward, pp_backward, expert_replica };
inline constexpr std::size_t communicator_count = 10;

constexpr bool is_pipeline(Communicator communicator) {
  return communicator == Communicator::pp_forward || communicator == Communicator::pp_backward;
}

// These carry activations within a layer.
constexpr bool is_within_layer(Communicator communicator) {
  return communicator == Communicator::tp || communicator == Communicator::cp || communicator == Communicator::ep ||
         communicator == Communicator::etp;
}

inline int group_size(const DeviceMesh& mesh, Communicator communicator) {
  switch (communicator) {
    case Communicator::tp:
      return mesh.tp;
    case Communicator::cp:
      return mesh.cp;
    case Communicator::ep:
      return mesh.ep;
    case Communicator::etp:
      return mesh.etp;
    case Communicator::shard:
      return mesh.shard;
    case Communicator::replica:
      return mesh.dp * mesh.cp / mesh.shard;
    case Communicator::expert_shard:
      return mesh.expert_shard();
    case Communicator::expert_replica:
      return mesh.expert_holders() / mesh.expert_shard();
    default:
      return mesh.pp > 1 ? 2 : 1;
  }
}

// The stage to which `stage` sends on a pipeline's communicator.
constexpr int receiving_stage(Communicator communicator, int stage, int stages) {
  return (stage + (communicator == Communicator::pp_forward ? 1 : stages - 1)) % stages;
}

}  // namespace flopcast::core
