#include "models/fabric/fault.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Fault::record() {
  static const Record record =
      Declare<Fault>()
          .field("kind", &Fault::kind,
                 "What is faulty. A cable is a switch's uplink; a node's own cable counts as its NIC.",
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
  if (fields.find("speed") == nullptr && fields.find("loss") == nullptr) fields.set("speed", 0);
}

}  // namespace flopcast::core
