#include "models/fabric/fault.hpp"

#include <fmt/core.h>
#include <tuple>

#include "models/base/spelling.hpp"
#include "models/fabric/fabric_spec.hpp"
#include "models/schema/declare.hpp"

namespace flopcast::core {
namespace {

// Below this a link is as good as dead, and times would leave the clock's range.
constexpr double least_speed = 1e-6;

// Each lost packet stalls the link, so its speed falls with the packets that it would otherwise send in a stall.
double speed_left(const Fault& fault, const FabricSpec& fabric) {
  const double packets_per_stall = fabric.transport.loss_stall * fabric.link_speed() / fabric.transport.packet;
  const double speed = fault.speed * (1 - fault.loss) / (1 + fault.loss * packets_per_stall);
  return speed < least_speed ? 0 : speed;
}

// A NIC that fails takes all of its ports. A switch or a cable is in one plane.
bool strikes(const Fault& fault, int plane) {
  return fault.plane ? *fault.plane == plane : fault.kind == FaultKind::nic || plane == 0;
}

bool same_part(const Fault& one, const Fault& other) {
  const auto place = [](const Fault& f) { return std::tie(f.kind, f.node, f.nic, f.tier, f.switch_index, f.uplink); };
  return place(one) == place(other);
}

}  // namespace

// A NIC weighs its planes by what each can carry, so their speeds add.
double share_of_part_left(const Fault& part, const std::vector<Fault>& faults, const FabricSpec& fabric) {
  double sum = 0;
  for (int plane = 0; plane < fabric.planes; ++plane) {
    double speed = 1;
    for (const Fault& fault : faults) {
      if ((fault.kind == FaultKind::plane || same_part(fault, part)) && strikes(fault, plane))
        speed = std::min(speed, speed_left(fault, fabric));
    }
    sum += speed;
  }
  return sum / fabric.planes;
}

double share_of_planes_left(const std::vector<Fault>& faults, const FabricSpec& fabric) {
  return share_of_part_left({.kind = FaultKind::plane}, faults, fabric);
}

const Record& Fault::record() {
  static const Record record =
      Declare<Fault>()
          .field("kind", &Fault::kind,
                 "What is faulty. A cable is a switch's uplink or, given by node and nic, a node's own.",
                 {.required = true})
          .field("node", &Fault::node, "For a NIC or a GPU: its node, from 0.")
          .field("nic", &Fault::nic, "Which of the node's NICs, from 0.")
          .field("gpu", &Fault::gpu, "Which of the node's GPUs, from 0.")
          .field("tier", &Fault::tier, "For a switch or a cable: the switch's tier, with leaves at 0.")
          .field("switch", &Fault::switch_index, "Which switch of that tier, from 0.")
          .field("uplink", &Fault::uplink, "Which of that switch's uplinks, from 0.")
          .field("plane", &Fault::plane, "Which plane, from 0. By default the first, or for a NIC all of them.",
                 {.max = 7})
          .field("speed", &Fault::speed, "The share of its speed that is left. With neither this nor loss, it is dead.",
                 {.max = 1})
          .field("loss", &Fault::loss, "The share of packets lost.", {.max = 1});
  return record;
}

void Fault::expand(Value& fields, Reading& /*reading*/) {
  const auto has = [&fields](const char* key) { return fields.find(key) != nullptr; };
  if (!has("speed") && !has("loss")) fields.set("speed", 0);
  const bool at_a_node = has("node") && !has("tier") && !has("switch") && !has("uplink");
  if (at_a_node && has("kind") && normalized(fields.find("kind")->text()) == "cable") fields.set("kind", "nic");
}

// A key of another kind would be passed over, and the fault would strike part 0.
void Fault::finish(Reading& reading) {
  const bool in_node = kind == FaultKind::nic || kind == FaultKind::gpu;
  const bool at_switch = !in_node && kind != FaultKind::plane;
  constexpr auto keys =
      names("node and nic", "tier, switch and uplink, or node and nic", "tier and switch", "node and gpu", "plane");
  for (const auto& [key, misplaced] : {std::pair{"node", node != 0 && !in_node},
                                       {"nic", nic != 0 && kind != FaultKind::nic},
                                       {"gpu", gpu != 0 && kind != FaultKind::gpu},
                                       {"tier", tier != 0 && !at_switch},
                                       {"switch", switch_index != 0 && !at_switch},
                                       {"plane", plane && kind == FaultKind::gpu},
                                       {"uplink", uplink != 0 && kind != FaultKind::cable}}) {
    if (misplaced)
      reading.refuse(key, fmt::format("does not locate a {}. Give {}.", name_of(kind), keys[index_of(kind)]));
  }
  if (loss > 0 && kind == FaultKind::gpu)
    reading.refuse("loss", "is for links, and a GPU loses no packets. Give speed.");
}

}  // namespace flopcast::core
