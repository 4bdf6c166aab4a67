#pragma once
#include <optional>
#include <vector>

#include "models/base/choice.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

struct FabricSpec;

enum class FaultKind { nic, cable, network_switch, gpu, plane };
constexpr auto names_of(FaultKind) { return names("nic", "cable", "switch", "gpu", "plane"); }

struct Fault {
  FaultKind kind = FaultKind::nic;
  int node = 0, nic = 0, gpu = 0;
  int tier = 0, switch_index = 0, uplink = 0;
  std::optional<int> plane;
  double speed = 1;
  double loss = 0;

  static const Record& record();
  static void expand(Value& fields, Reading& reading);
  void finish(Reading& reading);
  auto operator<=>(const Fault&) const = default;
};

// The mean over the planes of the speed that each has left as a whole.
double share_of_planes_left(const std::vector<Fault>& faults, const FabricSpec& fabric);
// The same of the part that a fault strikes, after its lost packets and the other faults that name it.
double share_of_part_left(const Fault& part, const std::vector<Fault>& faults, const FabricSpec& fabric);

}  // namespace flopcast::core
