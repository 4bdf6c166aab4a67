#pragma once
#include "models/base/choice.hpp"
#include "models/schema/part.hpp"

namespace flopcast::core {

enum class FaultKind { nic, cable, network_switch, gpu };
constexpr auto names_of(FaultKind) { return names("nic", "cable", "switch", "gpu"); }

struct Fault {
  FaultKind kind = FaultKind::nic;
  int node = 0, nic = 0, gpu = 0;
  int tier = 0, switch_index = 0, uplink = 0;
  double speed = 1;
  double loss = 0;

  static const Record& record();
  static void expand(Value& fields, Reading& reading);
  void finish(Reading& reading);
  auto operator<=>(const Fault&) const = default;
};

}  // namespace flopcast::core
