#include "models/hardware/server.hpp"

#include "models/schema/declare.hpp"

namespace flopcast::core {

const Record& Server::record() {
  static const Record record =
      Declare<Server>()
          .field("gpus", &Server::gpus, "GPUs in the node.", {.min = 1, .max = 72})
          .field("scale_up_domain", &Server::scale_up_domain, "GPUs that share scale-up links.",
                 {.min = 1, .max = 1024})
          .field("nics", &Server::nics, "Compute-fabric NICs in the usual build.", {.min = 1, .max = 128})
          .field("nic_gbps", &Server::nic_speed, "Their speed.", {.min = 1, .max = 6400})
          .field("host_price_usd", &Server::host_price, "The node without its GPUs and compute-fabric NICs.",
                 {.max = 1e9});
  return record;
}

}  // namespace flopcast::core
