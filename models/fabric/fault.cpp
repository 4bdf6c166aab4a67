#include "models/fabric/fault.hpp"

#include <fmt/core.h>

#include "models/base/spelling.hpp"
#include "models/schema/declare.hpp"

namespace flopcast::core {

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
  constexpr auto keys =
      names("node and nic", "tier, switch and uplink, or node and nic", "tier and switch", "node and gpu");
  for (const auto& [key, misplaced] : {std::pair{"node", node != 0 && !in_node},
                                       {"nic", nic != 0 && kind != FaultKind::nic},
                                       {"gpu", gpu != 0 && kind != FaultKind::gpu},
                                       {"tier", tier != 0 && in_node},
                                       {"switch", switch_index != 0 && in_node},
                                       {"uplink", uplink != 0 && kind != FaultKind::cable}}) {
    if (misplaced)
      reading.refuse(key, fmt::format("does not locate a {}. Give {}.", name_of(kind), keys[index_of(kind)]));
  }
  if (loss > 0 && kind == FaultKind::gpu)
    reading.refuse("loss", "is for links, and a GPU loses no packets. Give speed.");
}

}  // namespace flopcast::core
